import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../shared/text";

/** With a `label` it is announced. Without one it is decoration. */
export function Icon({ name, label }: { name: string; label?: string }) {
  const classes = `codicon codicon-${name}${name === "loading" ? " codicon-modifier-spin" : ""}`;
  return label ? (
    <span class={classes} role="img" aria-label={label} title={label} />
  ) : (
    <span class={classes} aria-hidden="true" />
  );
}

interface Pressable {
  onClick(): unknown;
  disabled?: boolean;
}

export function IconButton({ icon, label, ...rest }: Pressable & { icon: string; label: string }) {
  return (
    <button type="button" class="icon-button" title={label} aria-label={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}

export function Button({
  kind = "secondary",
  ...rest
}: Pressable & {
  kind?: "primary" | "secondary" | "link";
  title?: string;
  children: ComponentChildren;
}) {
  return <button type="button" class={`button ${kind}`} {...rest} />;
}

/** How many of `total` things to draw, and a button for more while some are left. */
export function usePaging(total: number, first: number, noun: string) {
  const [limit, setLimit] = useState(first);
  const more = total > limit && (
    <Button kind="link" onClick={() => setLimit(limit * 5)}>
      Show more ({plural(total - limit, noun)} left)
    </Button>
  );
  return [limit, more] as const;
}

interface DisclosureProps {
  summary: ComponentChildren;
  class?: string;
  /** Whether it is open until the user says otherwise. */
  open?: boolean;
  /** Called only while it is open, so that a closed one costs nothing. */
  children: () => ComponentChildren;
}

export function Disclosure({ summary, open: preset = false, children, ...rest }: DisclosureProps) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? preset;
  return (
    <div {...rest}>
      <button type="button" class="summary" aria-expanded={open} onClick={() => choose(!open)}>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        {summary}
      </button>
      {open && <div class="disclosed">{children()}</div>}
    </div>
  );
}
