// Places the graph with dagre. Each subgraph is laid out by itself, and is then one large node of
// its parent, because dagre cannot end an edge on a cluster.
import dagre, { type NodeLabel } from "@dagrejs/dagre";
import type { Graph, GraphEdge, GraphNode } from "../../protocol";

type Point = { x: number; y: number };

export interface Box extends Point {
  node: GraphNode;
  width: number;
  height: number;
  inner?: Layout;
}

export interface Layout {
  width: number;
  height: number;
  boxes: Box[];
  edges: { edge: GraphEdge; points: Point[]; label?: Point }[];
}

export const HEADER = 26;
const HEIGHT = 32;

export const isTerminal = ({ name }: GraphNode) => name === "__start__" || name === "__end__";

export function layOut(graph: Graph, measure: (text: string) => number, parent?: string): Layout {
  const level = new dagre.graphlib.Graph({ multigraph: true });
  level.setGraph({ nodesep: 24, ranksep: 34, edgesep: 14, marginx: 14, marginy: 12 });
  const sizes = graph.nodes
    .filter((node) => node.parent === parent)
    .map((node) => {
      const inner = graph.nodes.some((other) => other.parent === node.id)
        ? layOut(graph, measure, node.id)
        : undefined;
      // There is room for a duration beside the name.
      const width = Math.max(measure(node.name) + (isTerminal(node) ? 0 : 92), inner?.width ?? 0);
      const size = {
        width,
        height: inner ? inner.height + HEADER : isTerminal(node) ? 24 : HEIGHT,
      };
      level.setNode(node.id, { ...size });
      return { node, inner, ...size };
    });
  const edges = graph.edges.flatMap((edge, index) => {
    if (!level.hasNode(edge.source) || !level.hasNode(edge.target)) return [];
    const key = { v: edge.source, w: edge.target, name: String(index) };
    level.setEdge(key, edge.label ? { width: measure(edge.label), height: 14, labelpos: "c" } : {});
    return [{ edge, key }];
  });
  dagre.layout(level);

  return {
    width: level.graph().width ?? 0,
    height: level.graph().height ?? 0,
    boxes: sizes.map((box) => {
      const { x = 0, y = 0 } = level.node(box.node.id);
      return { ...box, x: x - box.width / 2, y: y - box.height / 2 };
    }),
    edges: edges.map(({ edge, key }) => {
      if (key.v === key.w) return loop(edge, level.node(key.v));
      const { points = [], x = 0, y = 0 } = level.edge(key);
      return { edge, points, label: edge.label ? { x, y } : undefined };
    }),
  };
}

/** An edge from a node to itself. Dagre leaves room for it on the right, but routes it badly. */
function loop(edge: GraphEdge, { x = 0, y = 0, width }: NodeLabel): Layout["edges"][number] {
  const [side, far] = [x + width / 2, x + width / 2 + 22];
  const points = [
    { x: side, y: y - 7 },
    { x: far, y: y - 12 },
    { x: far, y: y + 12 },
    { x: side, y: y + 7 },
  ];
  return {
    edge,
    points,
    label: edge.label ? { x: far + edge.label.length * 3.5 + 4, y } : undefined,
  };
}

/** A path from the first point to the last that bends smoothly at those between. */
export function curve([first, ...rest]: Point[]): string {
  const steps = rest.map((point, index) => {
    const next = rest[index + 1];
    if (!next) return `L${point.x} ${point.y}`;
    return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
  });
  return `M${first?.x} ${first?.y}${steps.join("")}`;
}
