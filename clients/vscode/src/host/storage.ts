// What the user has typed but not sent. The editor's own state store is written only every few
// seconds, and is not meant for pasted images, so this uses one private file for each key.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import type * as vscode from "vscode";
import { messageOf } from "../shared/text";
import type { Server } from "./server/server";

export class Storage {
  private readonly folder: string;
  private readonly values = new Map<string, unknown>();
  private readonly unwritten = new Set<string>();
  private timer?: NodeJS.Timeout;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.folder = path.join(context.globalStorageUri.fsPath, "drafts");
  }

  get<T>(key: string): T | undefined {
    const file = this.file(key);
    try {
      if (!this.values.has(file) && existsSync(file))
        this.values.set(file, JSON.parse(readFileSync(file, "utf8")));
    } catch (error) {
      this.server.log.error(`Could not read ${file}: ${messageOf(error)}`);
    }
    return this.values.get(file) as T | undefined;
  }

  /** `undefined` removes the key. */
  set(key: string, value: unknown): void {
    const file = this.file(key);
    if (this.values.has(file) && this.values.get(file) === value) return;
    this.values.set(file, value);
    this.unwritten.add(file);
    this.timer ??= setTimeout(() => this.flush(), 100);
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      for (const file of this.unwritten) {
        const value = this.values.get(file);
        if (value === undefined) {
          rmSync(file, { force: true });
        } else {
          writeFileSync(`${file}.new`, JSON.stringify(value), { mode: 0o600 });
          renameSync(`${file}.new`, file);
        }
        this.unwritten.delete(file);
      }
    } catch (error) {
      this.server.log.error(`Could not save a draft: ${messageOf(error)}`);
    }
  }

  private file(key: string): string {
    const name = createHash("sha256").update(`${this.server.project.root}\0${key}`).digest("hex");
    return path.join(this.folder, `${name}.json`);
  }
}
