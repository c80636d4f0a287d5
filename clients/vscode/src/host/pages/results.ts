// Keeps long tool results out of the page, whose main thread would stall on receiving them.
import type { Batch, ShownToolEnd } from "../../shared/bridge";
import { openText } from "../editor/documents";

const SHOWN = 20_000;

export class LongResults {
  private kept: string[] = [];

  shorten(batch: Batch): Batch {
    if (batch.replay) this.kept = [];
    const frames = batch.frames.map((frame) => {
      if (frame.type !== "tool_end" || frame.result.length <= SHOWN) return frame;
      const whole = { index: this.kept.push(frame.result) - 1, length: frame.result.length };
      const shown: ShownToolEnd = { ...frame, result: frame.result.slice(0, SHOWN), whole };
      return shown;
    });
    return { ...batch, frames };
  }

  open(index: number): Promise<void> {
    return openText(this.kept[index] ?? "");
  }
}
