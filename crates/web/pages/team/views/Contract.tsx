import "../styles/contract.css";
import { useState } from "react";
import { spelledOut } from "../../shared/Literal";
import { Badge } from "../../shared/surfaces";
import type { Agent } from "../api";
import { Field } from "../parts/controls";
import { useContractTexts } from "../texts/contract";

type Contract = Agent["structured_reply"];

/** An agent's structured reply as it is typed. Without a schema, its replies are plain. */
export interface ContractDraft {
  schema: string;
  body: string;
  data: string;
}

export function draftOf(contract: Contract): ContractDraft {
  return {
    schema: contract ? JSON.stringify(contract.output_schema, null, 2) : "",
    body: contract?.body_field ?? "",
    data: contract?.data_field ?? "",
  };
}

/** For a draft that the form has let through. What the form does not show is kept from `saved`. */
export function contractOf({ schema, body, data }: ContractDraft, saved: Contract): Contract {
  if (!schema.trim()) return null;
  const data_field = propertiesIn(schema).names.includes(data) ? data : null;
  return { ...saved, output_schema: JSON.parse(schema.trim()), body_field: body, data_field };
}

function propertiesIn(schema: string): { names: string[]; syntaxError?: string } {
  try {
    const properties: unknown = JSON.parse(schema.trim())?.properties;
    return { names: properties instanceof Object ? Object.keys(properties) : [] };
  } catch (error) {
    return { names: [], syntaxError: (error as Error).message };
  }
}

interface ContractFieldsProps {
  draft: ContractDraft;
  onChange: (draft: ContractDraft) => void;
}

export function ContractFields({ draft, onChange }: ContractFieldsProps) {
  const texts = useContractTexts();
  const [isOpen, setOpen] = useState(false);
  const isOn = draft.schema.trim() !== "";
  const { names, syntaxError } = propertiesIn(draft.schema);
  const problem =
    isOn && names.length === 0 && (syntaxError ? texts.notJson(syntaxError) : texts.noProperties);

  const choice = (field: "body" | "data", blank: string) => (
    <select
      required={field === "body"}
      value={names.includes(draft[field]) ? draft[field] : ""}
      onChange={(event) => onChange({ ...draft, [field]: event.target.value })}
    >
      <option value="">{blank}</option>
      {names.map((name) => (
        <option key={name} value={name}>
          {spelledOut(name)}
        </option>
      ))}
    </select>
  );

  return (
    <details
      className="contract"
      open={isOpen}
      onToggle={(event) => setOpen(event.currentTarget.open)}
      // The browser can only point at a field that is on show.
      onInvalidCapture={() => setOpen(true)}
    >
      <summary>
        {texts.title} {isOn && <Badge tone="info">{texts.on}</Badge>}
      </summary>
      <div className="stack">
        <Field label={texts.schema} hint={problem || texts.schemaHint}>
          <textarea
            className="mono"
            rows={8}
            spellCheck={false}
            aria-invalid={!!problem}
            ref={(field) => field?.setCustomValidity(problem || "")}
            placeholder={
              '{ "type": "object", "properties": { "reply": { "type": "string" } }, "required": ["reply"] }'
            }
            value={draft.schema}
            onChange={(event) => onChange({ ...draft, schema: event.target.value })}
          />
        </Field>
        {names.length > 0 && (
          <div className="pair">
            <Field label={texts.body} hint={texts.bodyHint}>
              {choice("body", texts.choose)}
            </Field>
            <Field label={texts.data} hint={texts.dataHint}>
              {choice("data", texts.none)}
            </Field>
          </div>
        )}
      </div>
    </details>
  );
}
