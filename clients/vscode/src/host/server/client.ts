// One run of the server's process, as a standard language client.
import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
} from "vscode-languageclient/node";
import { type ClientSettings, PROTOCOL } from "../../protocol";
import { applyAndSave } from "../editor/requests";

interface Launch {
  python: string;
  root: string;
  settings: ClientSettings;
  log: vscode.LogOutputChannel;
  onStderr(text: string): void;
  onClosed(): void;
}

export class Client extends LanguageClient {
  constructor({ python, root, settings, log, onStderr, onClosed }: Launch) {
    const uri = vscode.Uri.file(root);
    // -P keeps a workspace file such as types.py from standing in for a module of the server's.
    const program = {
      command: python,
      args: ["-P", "-m", "langstage_lsp"],
      options: { cwd: root },
    };
    const record = (stream: NodeJS.ReadableStream) =>
      stream.setEncoding("utf8").on("data", (text: string) => {
        log.info(text.trimEnd());
        onStderr(text);
      });
    super("langstage", "LangStage", program, {
      workspaceFolder: { uri, name: root, index: 0 },
      documentSelector: [{ scheme: "file", pattern: { baseUri: uri.toString(), pattern: "**/*" } }],
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      outputChannel: log,
      middleware: { workspace: { handleApplyEdit: applyAndSave } },
      stdioOptions: { stdout: record, stderr: record },
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    });
  }

  get protocol(): unknown {
    return this.initializeResult?.capabilities.experimental?.langstage?.protocol;
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { langstage: { protocol: PROTOCOL, editor: true } };
  }

  /** The panel explains failures, so the library only logs them. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
