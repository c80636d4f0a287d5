// The buttons that decide one action, and the second step of those that take text.
import type { ActionRequest, Decision, Interrupt, Verb } from "../../protocol";
import { actionKey, actionRef } from "../../shared/bridge";
import { gist, isRecord, messageOf } from "../../shared/text";
import { Button, Icon } from "../common/controls";
import { amended, choices, choose } from "./decisions";
import { kept } from "./kept";
import { attempt, conversationId, host } from "./state";
import { TextArea } from "./TextArea";

export interface Slot {
  interrupt: Interrupt;
  action: number;
  /** Absent when the interrupt is a plain value. */
  request?: ActionRequest;
}

export function verdict(
  decision: Decision,
  isAction: boolean,
): { icon: string; word: string; detail: string } {
  const detail = decision.message ?? (decision.value == null ? "" : gist(decision.value));
  if (decision.type === "approve") {
    return { icon: "check", word: decision.always ? "Always allowed" : "Approved", detail };
  }
  if (decision.type === "reject") return { icon: "circle-slash", word: "Rejected", detail };
  if (decision.type === "edit") {
    return {
      icon: "edit",
      word: "Approved with changes",
      detail: decision.edited_action ? gist(decision.edited_action.args) : "",
    };
  }
  return { icon: "reply", word: isAction ? "Responded" : "Answered", detail };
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

export function Verbs(slot: Slot) {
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
