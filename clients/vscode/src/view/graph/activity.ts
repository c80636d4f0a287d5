// What each node has done since the conversation's last message.
import type { Frame, Outcome } from "../../protocol";

export interface NodeActivity {
  state: "running" | "done" | Exclude<Outcome, "complete">;
  runs: number;
  ms: number;
}

export class Activity {
  private readonly nodes = new Map<string, NodeActivity>();
  /** The node of each run that has not ended. A node can run several times at once. */
  private readonly open = new Map<string, string>();

  private paused = false;

  /** A node behind a breakpoint waits without having started. Only the state's `next` names it. */
  snapshot(next: string[]): Map<string, NodeActivity> {
    const nodes = new Map(this.nodes);
    if (this.paused) for (const id of next) nodes.set(id, { runs: 0, ms: 0, state: "interrupted" });
    return nodes;
  }

  add(frame: Frame): void {
    this.paused = frame.type === "turn_end" && frame.outcome === "interrupted";
    if (frame.type === "rewound" || (frame.type === "turn_start" && !frame.decisions)) {
      this.nodes.clear();
      this.open.clear();
    } else if (frame.type === "node_start") {
      this.open.set(frame.id, frame.node);
      this.nodes.set(frame.node, {
        runs: 0,
        ms: 0,
        ...this.nodes.get(frame.node),
        state: "running",
      });
    } else if (frame.type === "node_end") {
      this.open.delete(frame.id);
      const { runs = 0, ms = 0 } = this.nodes.get(frame.node) ?? {};
      const state = [...this.open.values()].includes(frame.node) ? "running" : "done";
      this.nodes.set(frame.node, { state, runs: runs + 1, ms: ms + frame.duration_ms });
    } else if (frame.type === "turn_end") {
      this.open.clear();
      this.move("running", frame.outcome === "complete" ? "done" : frame.outcome);
    } else if (frame.type === "abandoned") {
      this.move("interrupted", "cancelled");
    }
  }

  private move(from: NodeActivity["state"], to: NodeActivity["state"]): void {
    for (const node of this.nodes.values()) if (node.state === from) node.state = to;
  }
}
