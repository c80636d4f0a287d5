// The state of the server and the agent, and what to do about it.
import type { ComponentChildren } from "preact";
import type { PageCommand } from "../../shared/bridge";
import { agentName, DEMO_SPEC, tokens } from "../../shared/text";
import { Button, Icon } from "../common/controls";
import { CopyButton } from "./markdown/Code";
import { Failure } from "./parts";
import { send } from "./sending";
import {
  attempt,
  connected,
  conversationId,
  host,
  otherAgent,
  overview,
  run,
  summary,
  transcript,
} from "./state";
import { sum } from "./transcript";

/** The first is the main one. */
function Actions({ of }: { of: Record<string, PageCommand> }) {
  return (
    <div class="row wrap">
      {Object.entries(of).map(([label, command], index) => (
        <Button key={label} kind={index ? "secondary" : "primary"} onClick={() => run(command)}>
          {label}
        </Button>
      ))}
    </div>
  );
}

function Notice({ text, children }: { text: string; children: ComponentChildren }) {
  return (
    <div class="notice stack">
      <span class="verbatim">{text}</span>
      {children}
    </div>
  );
}

function Obstacle() {
  const { phase, status } = overview.value;
  switch (phase.kind) {
    case "untrusted":
      return (
        <Notice text="The agent is this workspace's own code, so nothing runs until you trust the workspace.">
          <Actions of={{ "Manage trust": "workbench.trust.manage" }} />
        </Notice>
      );
    case "chooseFolder":
      return (
        <Notice text="This window has several folders. Which one holds the agent?">
          <Actions of={{ "Choose the folder": "langstage.chooseFolder" }} />
        </Notice>
      );
    case "missing":
      return (
        <Notice text={phase.message}>
          <div class="row top">
            <pre class="code grow">{phase.command}</pre>
            <CopyButton label="Copy the command" text={() => phase.command} />
          </div>
          <Actions
            of={{
              Install: "langstage.installServer",
              "Try again": "langstage.restartAgent",
              Settings: "langstage.openSettings",
            }}
          />
        </Notice>
      );
    case "stopped":
      return (
        <Failure message={phase.message} traceback={phase.detail}>
          <Actions
            of={{
              "Try again": "langstage.restartAgent",
              Settings: "langstage.openSettings",
              Log: "langstage.showLog",
            }}
          />
        </Failure>
      );
  }
  if (status.state === "failed") {
    return (
      <Failure
        message={status.error?.message ?? "The agent failed to load."}
        traceback={status.error?.traceback}
      >
        <Actions
          of={{
            "Restart the agent": "langstage.restartAgent",
            "Try the demo": "langstage.tryDemo",
            Log: "langstage.showLog",
          }}
        />
      </Failure>
    );
  }
  const own = otherAgent.value;
  if (own) {
    return (
      <Notice text={`This conversation is with another agent: ${agentName(own)}`}>
        <div class="row wrap">
          <Button kind="primary" onClick={() => attempt(host.useAgent(own))}>
            Switch to it
          </Button>
          <Button onClick={() => run("langstage.newConversation")}>New conversation</Button>
        </div>
      </Notice>
    );
  }
  if (status.state !== "unconfigured") return null;
  return (
    <Notice text="No agent is set up here yet.">
      <Actions
        of={{
          "Try the demo": "langstage.tryDemo",
          "Choose an agent": "langstage.switchAgent",
          "Create one": "langstage.initialize",
        }}
      />
    </Notice>
  );
}

export function Setup() {
  return (
    <div class="setup" aria-live="polite">
      <Obstacle />
    </div>
  );
}

const DEMO_PROMPTS = ["Use a tool", "Think it through", "Ask me first"];

export function Welcome() {
  const { state, agentSpec } = overview.value.status;
  if (summary.value) return null;
  const ready = connected.value && state === "ready";
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h1>Chat with your agent</h1>
      <p class="muted">Watch it work, approve what it asks to do, and type to steer it.</p>
      {ready && agentSpec === DEMO_SPEC && (
        <div class="row wrap">
          {DEMO_PROMPTS.map((prompt) => (
            <Button key={prompt} onClick={() => send(conversationId.value, prompt, [])}>
              {prompt}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

const PHASES = {
  untrusted: "Restricted Mode",
  chooseFolder: "No folder chosen",
  starting: "Starting",
  installing: "Installing",
  missing: "Not installed",
  stopped: "Stopped",
};
const STATES = { unconfigured: "No agent", loading: "Loading", ready: "Ready", failed: "Failed" };

export function StatusLine() {
  const { phase, status } = overview.value;
  const usage = sum(transcript.value?.exchanges.value.map(({ usage }) => usage.value) ?? []);
  return (
    <div class="row status-line muted small">
      <span class={`dot ${phase.kind === "running" ? status.state : phase.kind}`} />
      <output class="state">
        {phase.kind === "running" ? STATES[status.state] : PHASES[phase.kind]}
      </output>
      {status.agentSpec && (
        <button
          type="button"
          class="row agent"
          title={`${status.agentSpec}\nSwitch agent`}
          onClick={() => run("langstage.switchAgent")}
        >
          <span class="clip">{agentName(status.agentSpec)}</span>
          <Icon name="chevron-down" />
        </button>
      )}
      {status.checkpointer?.durable === false && (
        <Icon name="warning" label="This agent forgets its conversations when it restarts" />
      )}
      <span class="grow" />
      {usage.input_tokens + usage.output_tokens > 0 && (
        <span class="usage" title="Tokens in this conversation">
          {tokens(usage)}
        </span>
      )}
    </div>
  );
}
