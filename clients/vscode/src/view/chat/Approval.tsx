// The card for an interrupt: its actions, its plain question or its form.
import type { ActionRequest, Decision, Interrupt, Verb } from "../../protocol";
import { actionKey, actionRef } from "../../shared/bridge";
import { gist, isRecord, messageOf, pretty } from "../../shared/text";
import { Button, Disclosure, Icon } from "../common/controls";
import {
  amended,
  choices,
  choose,
  decideRest,
  kept,
  pending,
  refusals,
  sending,
  undecided,
} from "./decisions";
import { FormBody, FormFields } from "./Form";
import { Arguments, Diff, Output } from "./parts";
import { attempt, connected, conversationId, host } from "./state";
import { TextArea } from "./TextArea";
import type { QuestionItem } from "./transcript";

interface Slot {
  interrupt: Interrupt;
  action: number;
  /** Absent when the interrupt is a plain value. */
  request?: ActionRequest;
}

function verdict(
  decision: Decision,
  isAction: boolean,
): { icon: string; word: string; detail: string } {
  const detail = decision.message ?? (decision.value == null ? "" : gist(decision.value));
  if (decision.type === "approve" || decision.type === "accept") {
    return { icon: "check", word: decision.always ? "Always allowed" : "Approved", detail };
  }
  if (decision.type === "reject" || decision.type === "ignore")
    return { icon: "circle-slash", word: "Rejected", detail };
  if (decision.type === "edit") {
    return {
      icon: "edit",
      word: "Approved with changes",
      detail: decision.edited_action ? gist(decision.edited_action.args) : "",
    };
  }
  return { icon: "reply", word: isAction ? "Responded" : "Answered", detail };
}

function Subject({ interrupt, action, request, open }: Slot & { open: boolean }) {
  if (interrupt.form) return <FormBody form={interrupt.form} />;
  if (!request) {
    const { value } = interrupt;
    return typeof value === "string" ? (
      <div class="verbatim">{value}</div>
    ) : (
      <Arguments args={value} />
    );
  }
  const { description, diff, args } = request;
  const openDiff = () =>
    attempt(host.openProposal(actionRef(conversationId.value, interrupt, action)));
  return (
    <>
      {description && <div class="verbatim description">{description}</div>}
      {diff ? (
        <Diff diff={diff}>
          {open && (
            <Button kind="link" title="Open in the diff view (Alt+D)" onClick={openDiff}>
              Open diff
            </Button>
          )}
        </Diff>
      ) : (
        <Arguments args={args} />
      )}
    </>
  );
}

type Asking = Exclude<Verb, "approve"> | "always";

/** The second step of a verb that takes text. */
function Followup({
  interrupt,
  action,
  request,
  verb,
  onBack,
}: Slot & { verb: Exclude<Asking, "always">; onBack(): void }) {
  const [text, setText] = kept(
    `${actionKey(interrupt.id, action)} ${verb}`,
    verb === "edit" ? JSON.stringify(request?.args, null, 2) : "",
  );
  const [asJson, setAsJson] = kept(`${interrupt.id} json`, false);
  let decision: Decision | undefined;
  let mistake = "";
  if (verb === "reject") {
    decision = { type: verb, message: text.trim() || undefined };
  } else if (verb === "respond" && !asJson) {
    if (text.trim()) decision = { type: verb, message: text };
  } else {
    try {
      const value: unknown = JSON.parse(text);
      if (verb === "respond") decision = { type: verb, value };
      else if (isRecord(value))
        decision = { type: verb, edited_action: { name: request?.action ?? "", args: value } };
      else mistake = "The arguments must be a JSON object.";
    } catch (error) {
      mistake = `Not valid JSON: ${messageOf(error)}`;
    }
  }
  const [label, confirm] = {
    reject: ["Reason (optional)", "Reject"],
    respond: [request ? "Your response, in place of running it" : "Your answer", "Send"],
    edit: ["Arguments, as JSON", "Approve with changes"],
  }[verb] as [string, string];
  const submit = () => decision && choose(interrupt, action, decision);
  return (
    <>
      <TextArea
        label={label}
        value={text}
        code={verb === "edit" || (verb === "respond" && asJson)}
        focus
        onInput={setText}
        onSubmit={submit}
        onCancel={onBack}
      />
      {mistake && (
        <div class="mistake" role="alert">
          {mistake}
        </div>
      )}
      <div class="row wrap">
        <Button kind="primary" disabled={!decision} onClick={submit}>
          {confirm}
        </Button>
        <Button onClick={onBack}>Back</Button>
        {verb === "respond" && !request && (
          <label class="row muted">
            <input type="checkbox" checked={asJson} onChange={() => setAsJson(!asJson)} />
            As JSON
          </label>
        )}
      </div>
    </>
  );
}

function Verbs(slot: Slot) {
  const { interrupt, action, request } = slot;
  const key = actionKey(interrupt.id, action);
  const [asking, ask] = kept<Asking | "">(key, "");
  const chosen = choices.value[key];
  const allows = (verb: Verb) => (request ?? interrupt).allowed_decisions.includes(verb);
  const pick = (decision?: Decision) => () => choose(interrupt, action, decision);
  const changed = amended.value.includes(key);
  if (chosen) {
    const { icon, word, detail } = verdict(chosen, true);
    return (
      <div class="row">
        <Icon name={icon} />
        <span class="clip">
          {word}
          {detail && `: ${detail}`}
        </span>
        <Button kind="link" onClick={pick()}>
          Change
        </Button>
      </div>
    );
  }
  if (asking === "always") {
    return (
      <>
        <div class="verbatim">Always allow {request?.rule}?</div>
        <div class="row wrap">
          <Button kind="primary" onClick={pick({ type: "approve", always: "conversation" })}>
            In this conversation
          </Button>
          <Button onClick={pick({ type: "approve", always: "workspace" })}>
            In this workspace
          </Button>
          <Button onClick={() => ask("")}>Back</Button>
        </div>
      </>
    );
  }
  if (asking) return <Followup {...slot} verb={asking} onBack={() => ask("")} />;
  return (
    <div class="row wrap">
      {allows("approve") && (
        <Button kind="primary" onClick={pick({ type: "approve" })}>
          {changed ? "Approve with your changes" : "Approve"}
        </Button>
      )}
      {allows("reject") && (
        <Button onClick={request ? () => ask("reject") : pick({ type: "reject" })}>
          {request ? "Reject…" : "Reject"}
        </Button>
      )}
      {allows("respond") && (
        <Button onClick={() => ask("respond")}>{request ? "Respond…" : "Answer…"}</Button>
      )}
      {allows("edit") && request && <Button onClick={() => ask("edit")}>Edit…</Button>}
      {changed && (
        <Button
          onClick={() =>
            attempt(host.discardAmendment(actionRef(conversationId.value, interrupt, action)))
          }
        >
          Discard your changes
        </Button>
      )}
      {allows("approve") && request?.rule && !changed && (
        <Button onClick={() => ask("always")}>Always allow…</Button>
      )}
    </div>
  );
}

function Settled({ slot, decision }: { slot: Slot; decision?: Decision }) {
  const { interrupt, request } = slot;
  const { icon, word, detail } = decision
    ? verdict(decision, Boolean(request))
    : { icon: "dash", word: "Not answered", detail: "" };
  const subject =
    request?.action ?? interrupt.form?.title ?? (interrupt.form ? "" : gist(interrupt.value));
  const summary = (
    <>
      <Icon name={icon} />
      <span class="clip">{[word, subject, detail].filter(Boolean).join(" · ")}</span>
    </>
  );
  const given =
    decision?.message ?? decision?.value ?? decision?.edited_action?.args ?? decision?.text;
  return (
    <Disclosure class="aside settled" summary={summary}>
      {() => (
        <>
          <Subject {...slot} open={false} />
          {given != null && <Output label="You gave" text={pretty(given)} />}
        </>
      )}
    </Disclosure>
  );
}

export function Approval({ item: { interrupt, answer } }: { item: QuestionItem }) {
  const { id, action_requests: requests, form } = interrupt;
  const slots: Slot[] = requests.length
    ? requests.map((request, action) => ({ interrupt, action, request }))
    : [{ interrupt, action: 0 }];
  const decisions = answer.value;
  if (decisions === "repeated") return null;
  if (decisions) {
    return (
      <>
        {slots.map((slot) => (
          <Settled
            key={slot.action}
            slot={slot}
            decision={Array.isArray(decisions) ? decisions[slot.action] : undefined}
          />
        ))}
      </>
    );
  }
  const title = form?.title ?? (requests.length ? "Approval needed" : "The agent asks");
  return (
    <fieldset
      class="card approval"
      aria-label={title}
      disabled={sending.value || !connected.value || !pending.value.includes(interrupt)}
    >
      <div class="row card-head">
        <Icon
          name={requests.length ? "shield" : (SEVERITY_ICONS[form?.severity ?? ""] ?? "question")}
        />
        <b class="verbatim">{title}</b>
      </div>
      {slots.map((slot) => (
        <fieldset key={slot.action} class="stack action" aria-label={slot.request?.action}>
          {slot.request && <div class="name verbatim">{slot.request.action}</div>}
          <Subject {...slot} open />
          {form ? <FormFields interrupt={interrupt} form={form} /> : <Verbs {...slot} />}
        </fieldset>
      ))}
      {refusals.value[id] && (
        <div class="mistake verbatim" role="alert">
          {refusals.value[id]}
        </div>
      )}
    </fieldset>
  );
}

const SEVERITY_ICONS: Record<string, string> = { warning: "warning", error: "error", info: "info" };

/** One click for several actions. It is offered only if nothing but actions is pending. */
export function DecideAll() {
  const open = undecided.value;
  if (open.length < 2 || pending.value.some(({ action_requests }) => !action_requests.length))
    return null;
  const total = pending.value.flatMap(({ action_requests }) => action_requests).length;
  const which = open.length === total ? `all ${total}` : `the other ${open.length}`;
  const allow = (verb: Verb) =>
    open.every(({ request }) => request.allowed_decisions.includes(verb));
  return (
    <fieldset class="row wrap" disabled={sending.value || !connected.value}>
      {allow("approve") && (
        <Button kind="primary" onClick={() => decideRest({ type: "approve" })}>
          Approve {which}
        </Button>
      )}
      {allow("reject") && (
        <Button onClick={() => decideRest({ type: "reject" })}>Reject {which}</Button>
      )}
    </fieldset>
  );
}
