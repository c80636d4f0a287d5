// The chat view takes only markdown, so text has to be made safe as markdown. It already refuses
// HTML and `command:` links, but some versions of it load images from trusted domains.

/** Markdown that reads as exactly `text`, on one paragraph. */
export function literal(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, "\\$&").replace(/\s*[\r\n]\s*/g, " ");
}

export function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language.replace(/\W/g, "")}\n${text}\n${fence}`;
}

/** Passes streamed markdown through, breaking `![` everywhere but in fenced code. */
export class ImageGuard {
  private line = "";
  private previous = "";
  private fence = "";
  private indent = 0;

  pass(text: string): string {
    let safe = "";
    for (const character of text) {
      if (character === "[" && this.previous === "!" && !this.inCode()) safe += "\u200b";
      safe += character;
      this.previous = character;
      if (character === "\n" || character === "\r") this.endLine();
      else this.line += character;
    }
    return safe;
  }

  /** Ends a fence that the message left open, so that what follows is not taken for code. */
  close(): string {
    this.endLine();
    const closing = this.fence && `\n${" ".repeat(this.indent)}${this.fence}`;
    this.fence = this.previous = "";
    return closing;
  }

  /** A fence in a list ends with the list, at the first line that is indented less. */
  private inCode(): boolean {
    if (this.line.trim() && this.line.search(/\S/) < this.indent) this.fence = "";
    return this.fence !== "";
  }

  private endLine(): void {
    const [, indent = "", marks, rest = ""] = /^( *)(`{3,}|~{3,})(.*)$/.exec(this.line) ?? [];
    if (this.inCode()) {
      if (marks?.startsWith(this.fence) && !rest.trim()) this.fence = "";
    } else if (marks && indent.length < 4 && !rest.includes("`")) {
      this.fence = marks;
      this.indent = indent.length;
    }
    this.line = "";
  }
}
