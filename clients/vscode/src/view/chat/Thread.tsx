// The scrolling transcript. It draws the latest exchanges, and more as the user scrolls up.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Icon, IconButton } from "../common/controls";
import { DecideAll } from "./Approval";
import { ExchangeView, Message } from "./Exchange";
import { Welcome } from "./Status";
import { outbox, queued, steersInFlight } from "./sending";
import { conversationId, running, scrollRequests, transcript } from "./state";

const PAGE = 12;
const NEAR_END = 24;
const NEAR_START = 400;

function Tail() {
  const sending = outbox.value;
  return (
    <>
      {sending && <Message {...sending} busy />}
      {queued.value.map((text, index) => (
        <Message
          key={index}
          content={text}
          busy={steersInFlight.value > 0}
          note={steersInFlight.value ? "Sending" : "Waiting for the agent's next step"}
        />
      ))}
      {(sending || running.value) && (
        <div class="row muted working">
          <Icon name="loading" />
          <span class="clip">{transcript.value?.progress.value || "Working"}</span>
        </div>
      )}
      {!running.value && <div class="muted verbatim why">{transcript.value?.progress.value}</div>}
      <DecideAll />
    </>
  );
}

function Scroller() {
  const exchanges = transcript.value?.exchanges.value ?? [];
  const scroller = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  const lastTop = useRef(0);
  const [away, setAway] = useState(false);
  // The first exchange that is drawn. It is fixed only while the user reads further up.
  const [pinned, pin] = useState<number>();
  const latest = Math.max(exchanges.length - PAGE, 0);
  const first = Math.min(pinned ?? latest, latest);

  const follow = (on: boolean) => {
    following.current = on;
    setAway(!on);
    pin((index) => (on ? undefined : (index ?? first)));
  };
  const stick = () => {
    const element = scroller.current as HTMLElement;
    element.scrollTo(0, element.scrollHeight);
    // Content that shrinks moves the view up too, and that is not the user's doing.
    lastTop.current = element.scrollTop;
  };
  const toEnd = () => {
    follow(true);
    stick();
  };
  const earlier = () => {
    follow(false);
    // The browser keeps the reader's place when content is added above, except at the very top.
    if (scroller.current?.scrollTop === 0) scroller.current.scrollTop = 1;
    pin(Math.max(first - PAGE, 0));
  };

  useLayoutEffect(toEnd, [scrollRequests.value]);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => following.current && stick());
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);

  const onScroll = () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    // Content that grows also leaves a gap below, so only a move upwards stops the following.
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) follow(true);
    else if (scrollTop < lastTop.current) follow(false);
    lastTop.current = scrollTop;
    if (!following.current && first > 0 && scrollTop < NEAR_START) earlier();
  };
  // Opening a card is reading, not streaming: it must not scroll out from under the pointer.
  const onClickCapture = ({ target }: Event) => {
    if (!(target as Element).closest(".summary") || running.value) return;
    following.current = false;
    requestAnimationFrame(() =>
      requestAnimationFrame(() => {
        const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
        follow(scrollHeight - scrollTop - clientHeight < NEAR_END);
      }),
    );
  };

  return (
    <div class="thread">
      <div
        ref={scroller}
        class="scroller"
        role="log"
        aria-live="off"
        aria-label="Conversation"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={onScroll}
        onClickCapture={onClickCapture}
      >
        <div class="column">
          {first > 0 && (
            <div class="earlier">
              <Button kind="link" onClick={earlier}>
                Show earlier messages
              </Button>
            </div>
          )}
          {exchanges.slice(first).map((exchange) => (
            <ExchangeView key={exchange} exchange={exchange} last={exchange === exchanges.at(-1)} />
          ))}
          {!exchanges.length && !outbox.value && <Welcome />}
          <Tail />
        </div>
      </div>
      {away && (
        <div class="to-end">
          <IconButton icon="arrow-down" label="Scroll to the end" onClick={toEnd} />
        </div>
      )}
    </div>
  );
}

export function Thread() {
  return <Scroller key={conversationId.value} />;
}
