// A page's end of the bridge to the extension.
import type { PageEvent, Reply } from "../../shared/bridge";

export const vscode = acquireVsCodeApi<Record<string, unknown>>();

type Remote<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Result>
    : never;
};

const waiting = new Map<number, (reply: Reply) => void>();
let lastId = 0;

export function remote<Calls>(): Remote<Calls> {
  const call = (name: string, args: unknown[]) =>
    new Promise((resolve, reject) => {
      const id = ++lastId;
      waiting.set(id, ({ result, error }) =>
        error === undefined ? resolve(result) : reject(new Error(error)),
      );
      vscode.postMessage({ id, name, args });
    });
  return new Proxy({} as Remote<Calls>, {
    get:
      (_, name: string) =>
      (...args: unknown[]) =>
        call(name, args),
  });
}

/** Starts the flow of events. */
export function listen<Events>(
  handlers: { [Name in keyof Events]: (data: Events[Name]) => void },
): void {
  window.addEventListener("message", ({ data: message }: MessageEvent<Reply | PageEvent>) => {
    if ("id" in message) {
      waiting.get(message.id)?.(message);
      waiting.delete(message.id);
    } else {
      handlers[message.name as keyof Events]?.(message.data as never);
    }
  });
  vscode.postMessage({ name: "ready" });
}
