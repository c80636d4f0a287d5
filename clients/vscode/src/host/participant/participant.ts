// `@langstage` in the editor's own chat view, where it has one.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { messageOf } from "../../shared/text";
import { type Chat, Exchange, pendingIn, type Services } from "./exchange";
import { literal } from "./markdown";
import type { Click } from "./reply";

export function registerParticipant(context: vscode.ExtensionContext, services: Services) {
  const handler: vscode.ChatRequestHandler = async (request, { history }, out, cancel) => {
    const earlier = history.map((turn) =>
      "result" in turn ? turn.result.metadata?.langstage : undefined,
    );
    const chat: Chat = { conversationId: randomUUID(), shown: [], ...earlier.findLast(Boolean) };
    try {
      await new Exchange(services, chat, out, cancel).handle(request);
    } catch (error) {
      out.markdown(literal(messageOf(error)));
      out.button({ title: "Open the Panel", command: "langstage.openPanel" });
    }
    return { metadata: { langstage: chat } };
  };

  // Cursor and some other editors have no chat API.
  const participant = vscode.chat?.createChatParticipant?.("langstage.participant", handler);
  if (participant) {
    participant.iconPath = vscode.Uri.joinPath(context.extensionUri, "media/icon.png");
    context.subscriptions.push(participant);
  }

  return {
    /** Old responses keep their buttons, and one of those must not answer a newer question. */
    async chatClick({ conversationId, interruptIds, query, partial }: Click) {
      const pending = (await pendingIn(services.server, conversationId)).map(({ id }) => id);
      if (!interruptIds.every((id) => pending.includes(id)))
        throw new Error("That has already been answered.");
      await vscode.commands.executeCommand("workbench.action.chat.open", {
        query: `@langstage ${query}`,
        isPartialQuery: partial,
      });
    },
  };
}
