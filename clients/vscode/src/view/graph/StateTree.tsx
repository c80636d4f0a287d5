import { gist, isRecord, oneLine, plural } from "../../shared/text";
import { Disclosure, usePaging } from "../common/controls";

const PAGE = 100;
const SHORT = 60;

/** A message is best known by who said what. */
function preview(value: unknown): string {
  if (typeof value === "string") return oneLine(value, SHORT);
  if (Array.isArray(value)) return plural(value.length, "item");
  if (!isRecord(value)) return "";
  if (typeof value.type === "string" && typeof value.content === "string") {
    const calls = Array.isArray(value.tool_calls)
      ? value.tool_calls.map((call) => `${call?.name}()`)
      : [];
    return `${value.type}: ${oneLine(value.content, SHORT) || calls.join(", ")}`;
  }
  return gist(value);
}

function Entry({ name, value, open }: { name: string; value: unknown; open: boolean }) {
  const isLong = typeof value === "string" && (value.length > SHORT || value.includes("\n"));
  const isBranch = typeof value === "object" && value !== null && Object.keys(value).length > 0;
  const key = <span class="key">{name}</span>;
  if (!isLong && !isBranch) {
    return (
      <li class="row leaf">
        {key}
        <span class={`verbatim ${typeof value}`}>{JSON.stringify(value)}</span>
      </li>
    );
  }
  return (
    <li>
      <Disclosure
        open={open && isBranch}
        summary={
          <>
            {key}
            <span class="clip muted">{preview(value)}</span>
          </>
        }
      >
        {() => (isLong ? <div class="verbatim string">{value}</div> : <StateTree value={value} />)}
      </Disclosure>
    </li>
  );
}

export function StateTree({ value, root = false }: { value: unknown; root?: boolean }) {
  const entries = Object.entries(typeof value === "object" && value !== null ? value : { value });
  const [limit, more] = usePaging(entries.length, PAGE, "item");
  return (
    <ul>
      {entries.slice(0, limit).map(([name, child]) => (
        <Entry key={name} name={name} value={child} open={root} />
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}
