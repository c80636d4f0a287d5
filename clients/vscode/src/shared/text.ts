// Wording that the panel and the chat participant share.
import type { Attachment, Usage } from "../protocol";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function pretty(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function oneLine(text: string, limit: number): string {
  const line = text
    .slice(0, limit * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

/** Arguments or other data at a glance: the values alone. */
export function gist(args: unknown): string {
  const values = isRecord(args) ? Object.values(args) : [args];
  const brief = (value: unknown) =>
    Array.isArray(value) && value.some(isRecord)
      ? plural(value.length, "item")
      : oneLine(pretty(value), 80);
  return oneLine(values.map(brief).filter(Boolean).join(", "), 120);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function tokens({ input_tokens, output_tokens }: Usage): string {
  return `${input_tokens.toLocaleString("en")} in · ${output_tokens.toLocaleString("en")} out`;
}

export const DEMO_SPEC = "langstage_lsp.demo.tools:graph";

/** The end of a path or spec. A URL stays whole. */
export function agentName(spec: string): string {
  if (spec === DEMO_SPEC) return "Demo";
  return spec.includes("://") ? spec : (spec.split(/[\\/]/).at(-1) ?? spec);
}

export function attachmentLabel({ kind, uri, range, diagnostics = [] }: Attachment): string {
  if (kind === "diff") return "Working tree diff";
  if (!uri) return kind === "image" ? "Pasted image" : kind;
  const name = decodeURIComponent(uri.split(/[/:]/).at(-1) ?? uri);
  if (kind === "diagnostics") return `${plural(diagnostics.length, "problem")} in ${name}`;
  if (!range) return name;
  const first = range.start.line + 1;
  // A selection of whole lines ends at the start of the next one.
  const last = range.end.line + (range.end.character ? 1 : 0);
  return last > first ? `${name}:${first}-${last}` : `${name}:${first}`;
}
