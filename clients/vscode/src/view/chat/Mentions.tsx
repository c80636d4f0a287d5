// The `@` menu of the message box.
import type { RefObject } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Attachment, WorkspaceFile } from "../../protocol";
import { CONTEXT_CHOICES } from "../../shared/context";
import { Icon } from "../common/controls";
import { attach, changeDraft, draft } from "./drafts";
import { host } from "./state";
import { isSubmit } from "./TextArea";

interface Suggestion {
  icon: string;
  label: string;
  detail?: string;
  /** What stays in the text in place of the `@` word. */
  mention: string;
  get(): Attachment[] | Promise<Attachment[]>;
}

function fixedFor(query: string): Suggestion[] {
  return CONTEXT_CHOICES.filter(({ label }) =>
    label.toLowerCase().startsWith(query.toLowerCase()),
  ).map(({ kind, label, icon }) => ({ icon, label, mention: "", get: () => host.context(kind) }));
}

function ofFile({ path, uri }: WorkspaceFile): Suggestion {
  const slash = path.lastIndexOf("/");
  return {
    icon: "file",
    label: path.slice(slash + 1),
    detail: path.slice(0, Math.max(slash, 0)),
    mention: `@${path} `,
    get: () => [{ kind: "file", uri }],
  };
}

/** While a search is `pending`, the `files` are those of the one before, so the menu holds still. */
function useSearch(query: string | undefined) {
  const search = useMemo(() => (query === undefined ? undefined : host.files(query)), [query]);
  const [found, setFound] = useState<{ by?: unknown; files: WorkspaceFile[] }>({ files: [] });
  useEffect(() => {
    let current = true;
    const show = (files: WorkspaceFile[] = []) => current && setFound({ by: search, files });
    Promise.resolve(search).then(show, () => show());
    return () => {
      current = false;
    };
  }, [search]);
  return { files: found.files, pending: found.by === search ? undefined : search };
}

export function useMentions(box: RefObject<HTMLTextAreaElement | null>) {
  /** Where the caret was at the last keystroke. Zero closes the menu. */
  const [caret, setCaret] = useState(0);
  const [index, setIndex] = useState(0);
  const query = /(?:^|\s)@(\S*)$/.exec(
    draft.value.text.slice(Math.max(caret - 300, 0), caret),
  )?.[1];
  const { files, pending } = useSearch(query);
  const fixed = query === undefined ? [] : fixedFor(query);
  const suggestions = query === undefined ? [] : [...fixed, ...files.map(ofFile)];
  const selected = Math.min(index, suggestions.length - 1);
  const activeId = selected < 0 ? undefined : `suggestion-${selected}`;
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  const close = () => setCaret(0);
  const accept = ({ mention, get }: Suggestion) => {
    const [element, word] = [box.current, `@${query}`];
    const start = caret - word.length;
    if (element?.value.startsWith(word, start)) {
      element.setRangeText(
        mention,
        start,
        caret,
        element.selectionEnd === caret ? "end" : "preserve",
      );
      changeDraft({ text: element.value });
    }
    return get();
  };
  const pick = (attachments: Attachment[] | Promise<Attachment[]>) => {
    close();
    attach(attachments);
  };
  const bestOf = async (search: Promise<WorkspaceFile[]>) => {
    const [best] = await search;
    if (!best) throw new Error(`No file matches @${query}.`);
    return accept(ofFile(best));
  };

  /** Whether the key was for the menu. */
  const takes = (event: KeyboardEvent): boolean => {
    const suggestion = suggestions[selected];
    if (event.isComposing || !(suggestion || pending)) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (suggestion && step) setIndex((selected + step + suggestions.length) % suggestions.length);
    else if (event.key === "Escape") close();
    else if (event.key === "Tab" || isSubmit(event)) {
      // The key can outrun the search, and then it means the best match that is still to come.
      if (pending && !fixed.length && !index) pick(bestOf(pending));
      else if (suggestion) pick(accept(suggestion));
    } else {
      if (/^(Arrow|Home|End)/.test(event.key)) close();
      return false;
    }
    return true;
  };

  const menu = suggestions.length > 0 && (
    <div
      class="suggestions"
      id="suggestions"
      role="listbox"
      aria-label="Things to attach"
      aria-busy={Boolean(pending)}
    >
      {suggestions.map((each, at) => (
        <div
          key={at}
          id={`suggestion-${at}`}
          class="row"
          role="option"
          tabIndex={-1}
          aria-selected={at === selected}
          onMouseDown={(event) => {
            event.preventDefault();
            pick(accept(each));
          }}
        >
          <Icon name={each.icon} />
          <span class="clip">{each.label}</span>
          <span class="grow clip small detail">{each.detail}</span>
        </div>
      ))}
    </div>
  );
  const typedAt = (at: number) => {
    setCaret(at);
    setIndex(0);
  };
  return { menu, activeId, takes, typedAt, close };
}
