import type { Attachment } from "../protocol";
import type { ContextKind } from "./bridge";

/** What can be attached besides a named file. The `@` menu and the picker both list these. */
export const CONTEXT_CHOICES: { kind: ContextKind; label: string; icon: string }[] = [
  { kind: "file", label: "Current file", icon: "file" },
  { kind: "selection", label: "Selection", icon: "selection" },
  { kind: "diagnostics", label: "Problems in the current file", icon: "warning" },
  { kind: "diff", label: "Diff of the working tree", icon: "git-compare" },
  { kind: "image", label: "Image…", icon: "file-media" },
];

export const IMAGES = ["png", "jpg", "jpeg", "gif", "webp"];

export function fileAttachment(uri: string): Attachment {
  const isImage = IMAGES.some((suffix) => uri.toLowerCase().endsWith(`.${suffix}`));
  return { kind: isImage ? "image" : "file", uri };
}
