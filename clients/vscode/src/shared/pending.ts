import type { Frame, Interrupt } from "../protocol";

/** The questions that still stand once `frame` has arrived. They can be answered between turns. */
export function pendingAfter(pending: Interrupt[], frame: Frame): Interrupt[] {
  switch (frame.type) {
    case "interrupt":
      return [...pending.filter(({ id }) => id !== frame.id), frame];
    case "abandoned":
      return pending.filter(({ id }) => !frame.interrupt_ids.includes(id));
    case "turn_end":
      return frame.outcome === "interrupted" ? pending : [];
    case "turn_start":
    case "rewound":
      return [];
    default:
      return pending;
  }
}
