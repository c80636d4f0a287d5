// Folds frames into what the page draws. What can still change is a signal, so that a token
// redraws one message and nothing else.
import { batch, type Signal, signal } from "@preact/signals";
import type {
  Attachment,
  AutoApproved,
  Custom,
  Decision,
  ErrorFrame,
  Frame,
  Interrupt,
  Outcome,
  Steer,
  Todo,
  ToolStart,
  TurnStart,
  Usage,
} from "../../protocol";
import type { ShownToolEnd } from "../../shared/bridge";
import { pendingAfter } from "../../shared/pending";

export interface TextItem {
  type: "content" | "reasoning" | "report";
  id: string;
  text: Signal<string>;
  /** It arrived while the page was watching, not in a replay. */
  live: boolean;
}

export interface ToolItem {
  type: "tool";
  start: ToolStart;
  end: Signal<ShownToolEnd | undefined>;
  items: Signal<Item[]>;
}

export interface QuestionItem {
  type: "question";
  interrupt: Interrupt;
  /** "repeated" means that it was asked again further down. */
  answer: Signal<Decision[] | "abandoned" | "repeated" | undefined>;
}

export type Item = TextItem | ToolItem | QuestionItem | Steer | Custom | AutoApproved | ErrorFrame;

/** A message and all that followed from it, through any number of decisions. */
export interface Exchange {
  turn: number;
  content?: string;
  attachments: Attachment[];
  items: Signal<Item[]>;
  outcome: Signal<Outcome | undefined>;
  usage: Signal<Usage | undefined>;
  todos?: Todo[];
}

export class Transcript {
  readonly exchanges = signal<Exchange[]>([]);
  readonly pending = signal<Interrupt[]>([]);
  readonly todos = signal<Todo[]>([]);
  readonly running = signal(false);
  /** A terminal run's line on what it is doing. */
  readonly progress = signal("");
  /** The latest turn: its number, the steering that it received, and what it never did. */
  readonly turn = signal<{ number: number; steered: string[]; undelivered?: string }>({
    number: 0,
    steered: [],
  });

  private list: Exchange[] = [];
  private readonly openCalls = new Map<string, ToolItem>();
  private readonly questions = new Map<string, QuestionItem>();

  add(frames: Frame[], live: boolean): void {
    batch(() => {
      const before = this.list.at(-1);
      for (const frame of frames) {
        this.pending.value = pendingAfter(this.pending.value, frame);
        this.apply(frame, live);
      }
      if (this.list.at(-1) !== before) this.exchanges.value = [...this.list];
    });
  }

  private apply(frame: Frame, live: boolean): void {
    switch (frame.type) {
      case "turn_start":
        this.startTurn(frame);
        break;
      case "content":
      case "reasoning": {
        const items = this.itemsOf(frame.parent);
        // Parallel nodes interleave their text, so the message may not be the last item.
        const open = items.value.findLast(
          (item) => !("text" in item) || (item.type === frame.type && item.id === frame.message_id),
        );
        if (open && "text" in open) open.text.value += frame.content;
        else
          this.push(
            { type: frame.type, id: frame.message_id, text: signal(frame.content), live },
            frame.parent,
          );
        break;
      }
      case "report": {
        // The report is often the reply that has just streamed.
        const last = this.current.items.value.at(-1);
        if (last?.type === "content" && last.text.value.trim() === frame.content.trim())
          this.current.items.value = this.current.items.value.slice(0, -1);
        this.push({ type: "report", id: "", text: signal(frame.content), live: false });
        break;
      }
      case "tool_start": {
        const call: ToolItem = { type: "tool", start: frame, end: signal(), items: signal([]) };
        this.push(call, frame.parent);
        this.openCalls.set(frame.id, call);
        break;
      }
      case "tool_end": {
        const call = this.openCalls.get(frame.id);
        if (call) call.end.value = frame;
        this.openCalls.delete(frame.id);
        break;
      }
      case "interrupt": {
        this.settle(frame.id, "repeated");
        const question: QuestionItem = { type: "question", interrupt: frame, answer: signal() };
        this.questions.set(frame.id, question);
        this.push(question);
        break;
      }
      case "abandoned":
        for (const id of frame.interrupt_ids) this.settle(id, "abandoned");
        if (!this.pending.value.length) this.current.outcome.value = "cancelled";
        break;
      case "todos":
        if (!frame.parent) this.todos.value = this.current.todos = frame.todos;
        break;
      case "status":
        this.progress.value = frame.content;
        break;
      case "steer":
        this.turn.value = {
          ...this.turn.value,
          steered: [...this.turn.value.steered, frame.content],
        };
        this.push(frame);
        break;
      case "custom":
        this.push(frame, frame.parent);
        break;
      case "auto_approved":
      case "error":
        this.push(frame);
        break;
      case "turn_end": {
        const { usage, outcome } = this.current;
        outcome.value = frame.outcome;
        if (frame.usage) usage.value = sum([usage.value, frame.usage]);
        this.turn.value = { ...this.turn.value, undelivered: frame.undelivered };
        for (const id of this.questions.keys()) {
          if (!this.pending.value.some((interrupt) => interrupt.id === id))
            this.settle(id, "abandoned");
        }
        this.running.value = false;
        // A run that was cut off has just said why.
        if (frame.outcome !== "cancelled") this.progress.value = "";
        break;
      }
      case "rewound":
        this.list = this.list.filter(({ turn }) => turn < frame.turn);
        this.todos.value = this.list.findLast(({ todos }) => todos)?.todos ?? [];
        this.turn.value = { number: frame.turn - 1, steered: [] };
        this.openCalls.clear();
        break;
    }
  }

  private startTurn({ turn, content, attachments, decisions, interrupt_ids }: TurnStart): void {
    this.running.value = true;
    this.progress.value = "";
    this.turn.value = { number: turn, steered: [] };
    if (!decisions) {
      this.begin(turn, content, attachments);
      return;
    }
    this.current.outcome.value = undefined;
    let used = 0;
    for (const id of interrupt_ids ?? []) {
      const count = this.questions.get(id)?.interrupt.action_requests.length || 1;
      this.settle(
        id,
        decisions.length === 1
          ? Array(count).fill(decisions[0])
          : decisions.slice(used, used + count),
      );
      used += count;
    }
  }

  private begin(turn: number, content?: string, attachments?: Attachment[]): Exchange {
    const exchange: Exchange = {
      turn,
      content,
      attachments: attachments ?? [],
      items: signal([]),
      outcome: signal(),
      usage: signal(),
    };
    this.list.push(exchange);
    return exchange;
  }

  private get current(): Exchange {
    return this.list.at(-1) ?? this.begin(0);
  }

  private itemsOf(parent?: string): Signal<Item[]> {
    return (this.openCalls.get(parent ?? "") ?? this.current).items;
  }

  private push(item: Item, parent?: string): void {
    const items = this.itemsOf(parent);
    items.value = [...items.value, item];
  }

  private settle(id: string, answer: QuestionItem["answer"]["value"]): void {
    const question = this.questions.get(id);
    if (question) question.answer.value = answer;
    this.questions.delete(id);
  }
}

export function sum(usages: (Usage | undefined)[]): Usage {
  const total = { input_tokens: 0, output_tokens: 0 };
  for (const usage of usages) {
    total.input_tokens += usage?.input_tokens ?? 0;
    total.output_tokens += usage?.output_tokens ?? 0;
  }
  return total;
}
