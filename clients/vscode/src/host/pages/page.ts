// Loads one of our pages into a webview, and carries its calls and events.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Call } from "../../shared/bridge";
import { messageOf } from "../../shared/text";

export type Handlers<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => undefined extends Result ? unknown : Result | Promise<Result>
    : never;
};

export class Page<Calls, Events> implements vscode.Disposable {
  private readonly listener: vscode.Disposable;
  private session?: vscode.Disposable;
  private early: unknown[] | undefined = [];

  /** `onReady` runs each time that the page loads, and what it returns lasts until the next. */
  constructor(
    context: vscode.ExtensionContext,
    private readonly webview: vscode.Webview,
    name: "chat" | "graph",
    handlers: Handlers<Calls>,
    onReady: () => vscode.Disposable,
  ) {
    const dist = vscode.Uri.joinPath(context.extensionUri, "dist");
    const url = (suffix: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name + suffix));
    const nonce = randomUUID();
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${url(".css")}">
</head>
<body><div id="root"></div><script nonce="${nonce}" src="${url(".js")}"></script></body>
</html>`;

    this.listener = webview.onDidReceiveMessage(async (call: Call) => {
      if (call.id === undefined) {
        const early = this.early ?? [];
        this.early = undefined;
        this.session?.dispose();
        this.session = onReady();
        for (const message of early) this.send(message);
        return;
      }
      try {
        const handler = handlers[call.name as keyof Calls] as (...args: unknown[]) => unknown;
        this.send({ id: call.id, result: await handler(...call.args) });
      } catch (error) {
        this.send({ id: call.id, error: messageOf(error) });
      }
    });
  }

  post<Name extends keyof Events>(name: Name, data: Events[Name]): void {
    this.send({ name, data });
  }

  dispose(): void {
    this.listener.dispose();
    this.session?.dispose();
  }

  private send(message: unknown): void {
    if (this.early) this.early.push(message);
    else void this.webview.postMessage(message);
  }
}
