// A form interrupt, drawn inline. The server checks the answers.
import { useId } from "preact/hooks";
import type { Form, FormQuestion, Interrupt } from "../../protocol";
import { Button } from "../common/controls";
import { choose } from "./decisions";
import { kept } from "./kept";
import { CodeBlock } from "./markdown/Code";
import { Markdown } from "./markdown/Markdown";
import { TextArea } from "./TextArea";

export function FormBody({ form }: { form: Form }) {
  return (
    <>
      {form.markdown && <Markdown text={form.markdown} />}
      {form.codeBlocks?.map(({ value, language }, index) => (
        <CodeBlock key={index} text={value} language={language} />
      ))}
    </>
  );
}

interface FieldProps {
  question: FormQuestion;
  value: unknown;
  onChange(value: unknown): void;
  onSubmit(): void;
}

function Input({ question, value, onChange, onSubmit }: FieldProps) {
  const group = useId();
  const label = question.label ?? question.id;
  const { kind } = question;
  if (kind === "text")
    return (
      <TextArea label={label} value={String(value ?? "")} onInput={onChange} onSubmit={onSubmit} />
    );
  if (kind === "number") {
    return (
      <input
        class="field"
        inputMode="decimal"
        aria-label={label}
        value={String(value ?? "")}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={({ key }) => key === "Enter" && onSubmit()}
      />
    );
  }
  const options: [string, unknown][] =
    kind === "boolean"
      ? [
          ["Yes", true],
          ["No", false],
        ]
      : (question.options ?? []).map((option) => [option, option]);
  const many = kind === "multi_choice";
  const picked: unknown[] = Array.isArray(value) ? value : [value];
  const toggled = (option: unknown) =>
    question.options?.filter((each) => picked.includes(each) !== (each === option));
  return (
    <>
      {options.map(([text, option]) => (
        <label key={text} class="row option">
          <input
            type={many ? "checkbox" : "radio"}
            name={group}
            checked={picked.includes(option)}
            onChange={() => onChange(many ? toggled(option) : option)}
          />
          <span class="verbatim">{text}</span>
        </label>
      ))}
    </>
  );
}

/** Text that is not a number goes as it is, so that the server's refusal names it. */
function answerTo({ kind }: FormQuestion, value: unknown): unknown {
  if (typeof value !== "string" || (kind !== "text" && kind !== "number")) return value;
  if (!value.trim()) return undefined;
  return kind === "number" && Number.isFinite(Number(value)) ? Number(value) : value;
}

export function FormFields({
  interrupt,
  form: { questions },
}: {
  interrupt: Interrupt;
  form: Form;
}) {
  const [values, setValues] = kept(
    `${interrupt.id} form`,
    questions.map((question) => question.default),
  );
  const submit = () => {
    const answers = questions.map((question, index) => [
      question.id,
      answerTo(question, values[index]) ?? undefined,
    ]);
    return choose(interrupt, 0, { type: "respond", value: Object.fromEntries(answers) });
  };
  return (
    <>
      {questions.map((question, index) => (
        <fieldset key={question.id} class="question">
          <legend class="verbatim">
            {question.label ?? question.id}
            {question.required && <span class="muted small"> (required)</span>}
          </legend>
          <Input
            question={question}
            value={values[index]}
            onChange={(value) => setValues(values.with(index, value))}
            onSubmit={submit}
          />
        </fieldset>
      ))}
      <div class="row wrap">
        <Button kind="primary" onClick={submit}>
          Submit
        </Button>
        {interrupt.allowed_decisions.includes("reject") && (
          <Button onClick={() => choose(interrupt, 0, { type: "reject" })}>Decline</Button>
        )}
      </div>
    </>
  );
}
