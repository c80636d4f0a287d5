// The card for an interrupt: its actions, its plain question or its form.
import type { Decision, Verb } from "../../protocol";
import { actionRef } from "../../shared/bridge";
import { gist, pretty } from "../../shared/text";
import { Button, Disclosure, Icon } from "../common/controls";
import { decideRest, deciding, pending, refusals, undecided } from "./decisions";
import { FormBody, FormFields } from "./Form";
import { Arguments, Diff, Output } from "./parts";
import { attempt, connected, conversationId, host } from "./state";
import type { QuestionItem } from "./transcript";
import { type Slot, Verbs, verdict } from "./Verbs";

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
      disabled={deciding.value || !connected.value || !pending.value.includes(interrupt)}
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
    <fieldset class="row wrap" disabled={deciding.value || !connected.value}>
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
