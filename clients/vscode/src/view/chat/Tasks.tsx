import { Disclosure, Icon } from "../common/controls";
import { running, transcript } from "./state";

const MARKS: Record<string, [string, string]> = {
  completed: ["pass-filled", "Done"],
  in_progress: ["record", "In progress"],
};

export function Tasks() {
  const todos = transcript.value?.todos.value ?? [];
  if (!todos.length) return null;
  const done = todos.filter(({ status }) => status === "completed").length;
  const summary = (
    <>
      <b>Tasks</b>
      <span class="muted">
        {done} of {todos.length}
      </span>
    </>
  );
  return (
    <Disclosure class="tasks" summary={summary} open={running.value || done < todos.length}>
      {() => (
        <ul aria-label="Tasks">
          {todos.map(({ content, status }, index) => {
            const [icon, label] = MARKS[status] ?? ["circle-large-outline", "To do"];
            return (
              <li key={index} class={status === "completed" ? "row top muted" : "row top"}>
                <Icon name={icon} label={label} />
                <span class="verbatim">{content}</span>
              </li>
            );
          })}
        </ul>
      )}
    </Disclosure>
  );
}
