import * as vscode from "vscode";
import { messageOf, oneLine } from "../shared/text";
import type { Conversations } from "./conversations";
import type { Panel } from "./pages/panel";

/** The editor turns `[text](command:…)` in a notice or prompt into a live link. This stays text. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(plain(messageOf(error)));
}

/** Says so, without a modal, when a conversation that is out of sight starts to wait. */
export function announceDecisions(conversations: Conversations, panel: Panel): void {
  let known = new Set<string>();
  conversations.onChange(() => {
    const { waiting, inChat } = conversations;
    for (const { id, title } of waiting) {
      if (known.has(id) || panel.shows(id) || inChat.has(id)) continue;
      const text = plain(`“${oneLine(title, 60)}” needs your decision.`);
      void vscode.window.showInformationMessage(text, "Show").then((choice) => {
        if (choice) void vscode.commands.executeCommand("langstage.openConversation", id);
      });
    }
    known = new Set(waiting.map(({ id }) => id));
  });
}
