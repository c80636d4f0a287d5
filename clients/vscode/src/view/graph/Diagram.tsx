import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Graph, Location } from "../../protocol";
import { duration } from "../../shared/text";
import { IconButton } from "../common/controls";
import type { NodeActivity } from "./activity";
import { type Box, curve, HEADER, isTerminal, type Layout, layOut } from "./layout";

interface Live {
  activity: ReadonlyMap<string, NodeActivity>;
  onOpen(location: Location): void;
}

const WORDS = {
  running: "running",
  done: "done",
  interrupted: "waiting",
  cancelled: "stopped",
  error: "failed",
};
/** Below this, names cannot be read, so a large graph scrolls instead. */
const READABLE = 0.75;

const pixels = (sizes: Record<string, number>) =>
  Object.fromEntries(Object.entries(sizes).map(([name, size]) => [name, `${size}px`]));

function NodeView({ box: { node, x, y, width, height, inner }, ...live }: Live & { box: Box }) {
  const { location, name } = node;
  const now = live.activity.get(node.id);
  const note =
    now?.state === "done"
      ? `${duration(now.ms)}${now.runs > 1 ? ` (${now.runs}×)` : ""}`
      : now && WORDS[now.state];
  const kind = inner ? "subgraph" : isTerminal(node) ? "terminal" : "step";
  return (
    <div
      class={`node ${kind} ${now?.state ?? ""}`}
      style={pixels({ left: x, top: y, width, height })}
    >
      <button
        type="button"
        class="row"
        aria-label={now ? `${name}, ${WORDS[now.state]}` : name}
        aria-disabled={!location}
        title={location && "Open its source"}
        style={inner && pixels({ height: HEADER })}
        onClick={() => location && live.onOpen(location)}
      >
        <span class="label">{isTerminal(node) ? name.replaceAll("_", "") : name}</span>
        {note && <span class="note">{note}</span>}
      </button>
      {inner && <Level layout={inner} {...live} />}
    </div>
  );
}

function Level({ layout: { width, height, boxes, edges }, ...live }: Live & { layout: Layout }) {
  return (
    <div class="level" style={pixels({ width, height })}>
      <svg width={width} height={height} aria-hidden="true">
        {edges.map(({ edge, points }, index) => (
          <path
            key={index}
            class={edge.conditional ? "edge conditional" : "edge"}
            d={curve(points)}
            marker-end="url(#arrow)"
          />
        ))}
        {edges.map(
          ({ edge, label }, index) =>
            label && (
              <text key={index} {...label}>
                {edge.label}
              </text>
            ),
        )}
      </svg>
      {boxes
        .toSorted((a, b) => a.y - b.y || a.x - b.x)
        .map((box) => (
          <NodeView key={box.node.id} box={box} {...live} />
        ))}
    </div>
  );
}

function textWidth(): (text: string) => number {
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return (text) => Math.ceil(context.measureText(text).width);
}

export function Diagram({ graph, ...live }: Live & { graph: Graph }) {
  const layout = useMemo(() => layOut(graph, textWidth()), [graph]);
  const viewport = useRef<HTMLDivElement>(null);
  const [fit, setFit] = useState(1);
  const [chosen, choose] = useState<number>();
  const zoom = chosen ?? Math.max(fit, READABLE);
  const zoomBy = (factor: number) => choose(Math.min(Math.max(zoom * factor, 0.1), 3));

  useLayoutEffect(() => {
    const element = viewport.current as HTMLElement;
    const observer = new ResizeObserver(() =>
      setFit(
        Math.min(
          (element.offsetWidth - 16) / layout.width,
          (element.offsetHeight - 16) / layout.height,
          1,
        ),
      ),
    );
    observer.observe(element);
    return () => observer.disconnect();
  }, [layout]);
  // A graph wider than the view begins at its start.
  useEffect(() => {
    viewport.current
      ?.querySelector(".node")
      ?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [layout]);
  useEffect(() => {
    if (viewport.current?.matches(":hover")) return;
    viewport.current
      ?.querySelector(".step.running, .step.interrupted")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [live.activity]);

  const onWheel = (event: WheelEvent) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400));
  };
  const onPointerMove = ({ buttons, movementX, movementY }: PointerEvent) => {
    if (buttons === 1) viewport.current?.scrollBy(-movementX, -movementY);
  };
  return (
    <>
      <div ref={viewport} class="viewport" onWheel={onWheel}>
        <svg class="unseen" aria-hidden="true">
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="6"
            markerHeight="6"
            orient="auto"
          >
            <path d="M0 0L8 4L0 8z" />
          </marker>
        </svg>
        <div class="canvas" style={{ zoom }} onPointerMove={onPointerMove}>
          <Level layout={layout} {...live} />
        </div>
      </div>
      <div class="row zoom">
        <IconButton icon="zoom-out" label="Zoom out" onClick={() => zoomBy(0.8)} />
        <IconButton icon="zoom-in" label="Zoom in" onClick={() => zoomBy(1.25)} />
        <IconButton icon="screen-full" label="Fit the whole graph" onClick={() => choose(fit)} />
      </div>
    </>
  );
}
