import { useLayoutEffect, useRef } from "preact/hooks";

/** Enter submits, unless Shift is down or an input method is composing. */
export function isSubmit(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing;
}

interface Props {
  label: string;
  value: string;
  /** For a box that the user has just asked for. */
  focus?: boolean;
  /** In code, Enter is a new line and Ctrl+Enter submits. */
  code?: boolean;
  onInput(value: string): void;
  onSubmit(): unknown;
  onCancel?(): void;
}

export function TextArea({ label, value, focus, code, onInput, onSubmit, onCancel }: Props) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // A box that comes back after a reload must not pull the focus from the editor.
    if (focus && document.hasFocus()) box.current?.focus();
  }, [focus]);
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onCancel?.();
    if (!isSubmit(event) || (code && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    onSubmit();
  };
  return (
    <textarea
      ref={box}
      class={code ? "field mono" : "field"}
      rows={1}
      aria-label={label}
      placeholder={focus ? label : undefined}
      spellcheck={!code}
      value={value}
      onInput={(event) => onInput(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
