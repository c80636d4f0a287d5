import type { Attachment } from "../../protocol";
import { CONTEXT_CHOICES } from "../../shared/context";
import { attachmentLabel } from "../../shared/text";
import { Icon, IconButton } from "../common/controls";
import { attempt, host } from "./state";

function Chip({ attachment, onRemove }: { attachment: Attachment; onRemove?: () => void }) {
  const { kind, uri, range, data, mime, diagnostics } = attachment;
  const label = attachmentLabel(attachment);
  const line = (range ?? diagnostics?.[0]?.range)?.start.line ?? 0;
  const icon = CONTEXT_CHOICES.find((choice) => choice.kind === kind)?.icon ?? "file";
  const title = diagnostics?.map(({ message }) => message).join("\n") ?? uri;
  return (
    <li class="chip" title={title}>
      {data ? <img src={`data:${mime};base64,${data}`} alt="" /> : <Icon name={icon} />}
      {uri ? (
        <button type="button" class="clip" onClick={() => attempt(host.openFile(uri, line))}>
          {label}
        </button>
      ) : (
        <span class="clip">{label}</span>
      )}
      {onRemove && <IconButton icon="close" label={`Remove ${label}`} onClick={onRemove} />}
    </li>
  );
}

export function Chips({
  attachments,
  onRemove,
}: {
  attachments: Attachment[];
  onRemove?: (attachment: Attachment) => void;
}) {
  if (!attachments.length) return null;
  return (
    <ul class="chips" aria-label="Attachments">
      {attachments.map((each, index) => (
        <Chip key={index} attachment={each} onRemove={onRemove && (() => onRemove(each))} />
      ))}
    </ul>
  );
}
