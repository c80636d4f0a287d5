// Lists the always-allow rules, and revokes them.
import * as vscode from "vscode";
import { plural } from "../../shared/text";
import type { Conversations } from "../conversations";
import type { Server } from "../server/server";

export function ruleCommands(server: Server, conversations: Conversations) {
  return {
    async manageRules() {
      const { rules } = await server.request("langstage/rules", {});
      if (!rules.length) {
        void vscode.window.showInformationMessage("No action is always allowed in this workspace.");
        return;
      }
      const items = rules.map(({ id, description, conversationId }) => ({
        id,
        label: description,
        description: conversationId
          ? `in “${conversations.find(conversationId)?.title ?? conversationId}”`
          : "in this workspace",
      }));
      const chosen = await vscode.window.showQuickPick(items, {
        title: "Always-allow rules",
        placeHolder: "Tick the rules to revoke",
        canPickMany: true,
      });
      if (!chosen?.length) return;
      for (const { id } of chosen) await server.request("langstage/revokeRule", { id });
      void vscode.window.showInformationMessage(`Revoked ${plural(chosen.length, "rule")}.`);
    },
  };
}
