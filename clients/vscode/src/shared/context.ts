import type { ContextKind } from "./bridge";

/** What can be attached besides a named file. The `@` menu and the picker both list these. */
export const CONTEXT_CHOICES: { kind: ContextKind; label: string; icon: string }[] = [
  { kind: "file", label: "Current file", icon: "file" },
  { kind: "selection", label: "Selection", icon: "selection" },
  { kind: "diagnostics", label: "Problems in the current file", icon: "warning" },
  { kind: "diff", label: "Diff of the working tree", icon: "git-compare" },
  { kind: "image", label: "Image…", icon: "file-media" },
];
