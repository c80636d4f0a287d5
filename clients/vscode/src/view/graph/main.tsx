import { signal } from "@preact/signals";
import { render } from "preact";
import type { Location } from "../../protocol";
import type { GraphCalls, GraphEvents } from "../../shared/bridge";
import { listen, remote } from "../common/host";
import { Activity } from "./activity";
import { Diagram } from "./Diagram";
import { StateTree } from "./StateTree";

const host = remote<GraphCalls>();
const drawing = signal<GraphEvents["graph"]>({});
const snapshot = signal<GraphEvents["state"]>({});
let activity = new Activity();
const nodes = signal(activity.snapshot([]));

function GraphPane() {
  const { graph, problem = "Loading the graph…" } = drawing.value;
  const open = (location: Location) => void host.openSource(location);
  return (
    <section class="graph" aria-label="Graph">
      {graph ? (
        <Diagram graph={graph} activity={nodes.value} onOpen={open} />
      ) : (
        <p class="muted verbatim">{problem}</p>
      )}
    </section>
  );
}

function StatePane() {
  const { state, problem = "Send a message, and the conversation's state appears here." } =
    snapshot.value;
  return (
    <section class="state" aria-label="State">
      <h1 class="small">State</h1>
      {state && state.next.length > 0 && <p>Next: {state.next.join(", ")}</p>}
      {state ? <StateTree value={state.values} root /> : <p class="muted verbatim">{problem}</p>}
    </section>
  );
}

listen<GraphEvents>({
  graph: (data) => (drawing.value = data),
  state: (data) => {
    snapshot.value = data;
    nodes.value = activity.snapshot(data.state?.next ?? []);
  },
  frames: ({ frames, replay }) => {
    if (replay) activity = new Activity();
    for (const frame of frames) activity.add(frame);
    nodes.value = activity.snapshot([]);
  },
});
render(
  <>
    <GraphPane />
    <StatePane />
  </>,
  document.getElementById("root") as HTMLElement,
);
