// Guided commands. The server lists the workflows and builds their command lines; this asks the
// questions and opens the terminal.
import * as vscode from "vscode";
import type { CommandParams, FormQuestion } from "../../protocol";
import type { Conversations } from "../conversations";
import { currentSelection } from "../editor/documents";
import { plain, showError } from "../notices";
import type { Panel } from "../pages/panel";
import type { Server } from "../server/server";

const DISMISSED = Symbol("dismissed");
const CONNECT_MS = 60_000;

async function ask(title: string, question: FormQuestion, prefill?: string): Promise<unknown> {
  const { kind, required, default: preset } = question;
  const label = plain(question.label ?? question.id);
  const common = { title, ignoreFocusOut: true };
  if (kind === "text" || kind === "number") {
    const text = await vscode.window.showInputBox({
      ...common,
      prompt: required ? label : `${label} (optional)`,
      value: prefill ?? String(preset ?? ""),
      validateInput: (value) => {
        if (!value.trim()) return required ? "This needs an answer." : undefined;
        return kind === "number" && !Number.isFinite(Number(value)) ? "Enter a number." : undefined;
      },
    });
    if (text === undefined) return DISMISSED;
    if (!text.trim()) return undefined;
    return kind === "number" ? Number(text) : text;
  }
  const options = { ...common, placeHolder: label };
  if (kind === "multi_choice") {
    const items = (question.options ?? []).map((label) => ({
      label,
      picked: Array.isArray(preset) && preset.includes(label),
    }));
    const picked = await vscode.window.showQuickPick(items, { ...options, canPickMany: true });
    return picked?.map(({ label }) => label) ?? DISMISSED;
  }
  const items: { label: string; value: unknown }[] =
    kind === "boolean"
      ? [
          { label: "No", value: false },
          { label: "Yes", value: true },
        ]
      : (question.options ?? []).map((label) => ({ label, value: label }));
  items.sort((a, b) => Number(b.value === preset) - Number(a.value === preset));
  return (await vscode.window.showQuickPick(items, options))?.value ?? DISMISSED;
}

export class Workflows {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly conversations: Conversations,
    private readonly panel: Panel,
  ) {
    const variables = context.environmentVariableCollection;
    variables.description =
      "Lets LangStage watch, approve and steer runs that start in a terminal.";
    server.onChange(() => {
      const socket = server.link?.socket;
      if (socket && variables.get("LANGSTAGE_SOCKET")?.value !== socket)
        variables.replace("LANGSTAGE_SOCKET", socket);
    });
  }

  commands() {
    const start = async (params: CommandParams) => {
      const id = await this.launch(params);
      if (id) await this.panel.reveal(id);
    };
    const guide = async (
      name?: string,
      prefill: Record<string, string | undefined> = {},
      folder?: vscode.Uri,
    ) => {
      const params = await this.interview(name, prefill);
      if (params) void start({ ...params, folder: folder?.toString() }).catch(showError);
    };
    return {
      runWorkflow: () => guide(),
      reviewChanges: (repository?: vscode.SourceControl) =>
        guide("code-review", {}, repository?.rootUri),
      reviewPullRequest: () => guide("pr-review"),
      reviewTicket: () => guide("ticket-review", { ticket: currentSelection()?.text.trim() }),
      reviewPlan: () => guide("plan-review"),
      checkEnvironment: () => guide("env-check"),
      initialize: () => guide("init"),
      runInTerminal: async () => {
        const raw = await vscode.window.showInputBox({
          title: "Run langstage-lsp in a terminal",
          prompt: "Its arguments. No shell reads them.",
          placeHolder: "run code-review --staged",
        });
        if (raw) void start({ raw }).catch(showError);
      },
      // The link can connect before the list has its run.
      openLatestRun: async () => {
        await this.conversations.refresh();
        const run = this.conversations.latestRun;
        if (run) await this.panel.commands.openConversation(run.id);
      },
      connect: () => this.server.request("langstage/connect", {}),
      disconnect: () => this.server.request("langstage/disconnect", {}),
    };
  }

  /** Starts a command in a terminal. Resolves to its run's conversation, if it ever has one. */
  async launch(params: CommandParams): Promise<string | undefined> {
    const { server, conversations } = this;
    const model = server.project.configuration.get("defaultModel", "") || undefined;
    const { argv, cwd } = await server.request("langstage/command", { ...params, model });
    const before = new Set(conversations.list.map(({ id }) => id));
    // The editor expands ${…} in a terminal's arguments, and one may be a ticket's text.
    const quoted = argv.map((word) => word.replace(/[$%]/g, encodeURIComponent));
    const terminal = vscode.window.createTerminal({
      name: `${params.name ?? "run"} (LangStage)`,
      shellPath: server.python,
      shellArgs: ["-P", this.context.asAbsolutePath("media/hold.py"), ...quoted],
      cwd,
      isTransient: true,
    });
    terminal.show(true);

    const listeners: vscode.Disposable[] = [];
    return new Promise<string | undefined>((resolve) => {
      listeners.push(
        vscode.window.onDidCloseTerminal((closed) => closed === terminal && resolve(undefined)),
        conversations.onChange(() => {
          const run = conversations.list.find(({ id, kind }) => kind === "run" && !before.has(id));
          if (run) resolve(run.id);
        }),
      );
      // A command such as `init` never connects. A later run must not be taken for it.
      setTimeout(resolve, CONNECT_MS);
    }).finally(() => vscode.Disposable.from(...listeners).dispose());
  }

  private async interview(
    name: string | undefined,
    prefill: Record<string, string | undefined>,
  ): Promise<CommandParams | undefined> {
    const listed = this.server.request("langstage/workflows", {}).then(({ workflows }) =>
      workflows.map((each) => ({
        ...each,
        label: each.title,
        description: each.name,
        detail: each.description,
      })),
    );
    const options = { placeHolder: "The workflow to run", matchOnDescription: true };
    const workflow = name
      ? (await listed).find((each) => each.name === name)
      : await vscode.window.showQuickPick(listed, options);
    if (!workflow) return undefined;
    const answers: Record<string, unknown> = {};
    for (const [index, question] of workflow.parameters.entries()) {
      const title = `${workflow.title} (${index + 1}/${workflow.parameters.length})`;
      const given = prefill[question.id];
      // An input box holds one line, so a longer selection goes as it is.
      const answer = given?.includes("\n") ? given : await ask(title, question, given);
      if (answer === DISMISSED) return undefined;
      answers[question.id] = answer;
    }
    return { name: workflow.name, answers };
  }
}
