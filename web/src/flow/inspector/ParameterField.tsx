import { Braces, LoaderCircle, Trash2, Upload, X } from "lucide-react";
import { useId, useRef, useState } from "react";

import type { Parameter, Value } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { Field, Options } from "../../ui/Field";
import { capitalize } from "../../ui/format";
import { useHost } from "../host";
import { edit } from "../state/edits";
import { useConnections } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { useUpload } from "../useUpload";
import { FormatsControl } from "./FormatsControl";
import { SavedInput } from "./SavedInput";
import { expressionTypes, useSuggestions } from "./useSuggestions";
import { referenceTo, textToValue, valueToText, variableIn } from "./values";
import { VariableButton } from "./VariableButton";

interface ParameterFieldProps {
  node: string;
  param: Parameter;
  all: Parameter[];
}

interface ControlProps extends ParameterFieldProps {
  id: string;
  save: (value: Value) => Promise<boolean>;
}

const sqlTypes = [...expressionTypes, "query"];

function labelOf({ name, type }: Parameter, all: Parameter[]) {
  if (type !== "connection") return capitalize(name.replaceAll("_", " "));
  return all.filter((each) => each.type === type).length > 1 ? `Location (${name})` : "Location";
}

export function ParameterField(props: ParameterFieldProps) {
  const { node, param, all } = props;
  const { name, type } = param;
  const workspace = useWorkspace();
  const id = useId();
  const label = labelOf(param, all);
  const save = (value: Value) => edit(workspace, [{ op: "set_param", node, name, value }]);
  const bound = sqlTypes.includes(type) ? undefined : variableIn(param.value);
  const Control = controlFor(param);

  /** In SQL a variable is one word among others, so it goes in at the cursor. */
  function takeVariable(variable: string) {
    const field = document.getElementById(id);
    if (!sqlTypes.includes(type) || !(field instanceof HTMLTextAreaElement)) {
      return save(referenceTo(variable));
    }
    const { value, selectionStart, selectionEnd } = field;
    const [start, end] =
      selectionEnd === 0 ? [value.length, value.length] : [selectionStart, selectionEnd];
    const before = value.slice(0, start).replace(/[^\s(]$/, "$& ");
    return save(before + referenceTo(variable) + value.slice(end));
  }

  const missing = param.required && (param.value ?? null) === null;
  const typeName = param.is_list ? `${type} list` : type !== name && type.replace("_", " ");
  return (
    <Field
      id={id}
      label={label}
      aside={missing ? <span className="required">required</span> : typeName}
      problem={missing ? undefined : param.problem}
    >
      <div className="parameter-control">
        {bound && type !== "unknown" ? (
          <span className="chip grow">
            <Braces />
            <output id={id} className="grow truncate code">
              {bound}
            </output>
            <IconButton icon={X} label={`Unbind ${label}`} onClick={() => save(null)} />
          </span>
        ) : (
          <Control {...props} id={id} save={save} />
        )}
        {!["unknown", "secret", "formats"].includes(type) && (
          <VariableButton label={label} onChoose={takeVariable} />
        )}
      </div>
    </Field>
  );
}

function controlFor({ type, is_list }: Parameter) {
  if (type === "unknown") return UnknownControl;
  if (type === "secret") return SecretControl;
  if (type === "connection") return LocationControl;
  if (type === "file") return FileControl;
  if (type === "formats") return FormatsControl;
  if (type === "datasource" && !is_list) return DatasourceControl;
  const isChoice = type === "boolean" || type === "choice" || type === "keyword";
  return isChoice && !is_list ? ChoiceControl : TextControl;
}

const examples: Partial<Record<Parameter["type"], string>> = {
  date: "YYYY-MM-DD",
  timestamp: "YYYY-MM-DD hh:mm:ss",
  schema: '{"id": "BIGINT"}',
  file: "Choose or upload a file",
  destination: "A file name",
  ordering: "amount DESC, name",
};

function TextControl({ id, node, param, all, save }: ControlProps) {
  const { type, is_list } = param;
  const [visited, setVisited] = useState(false);
  const { suggestions, error } = useSuggestions(node, param, all, visited);
  const isSql = sqlTypes.includes(type);
  const manyFiles = type === "file" && Array.isArray(param.value);
  const example = is_list ? "Separate items with commas" : examples[type];
  return (
    <div className="grow field">
      <SavedInput
        id={id}
        value={manyFiles ? JSON.stringify(param.value) : valueToText(param.value)}
        placeholder={valueToText(param.default) || example}
        suggestions={suggestions}
        unit={isSql ? "word" : is_list ? "item" : "text"}
        multiline={isSql || type === "schema"}
        code={isSql || type === "schema"}
        invalid={param.problem !== undefined && param.value !== undefined && param.value !== null}
        inputMode={type === "number" && !is_list ? "decimal" : undefined}
        onFocus={() => setVisited(true)}
        onSave={(text) => save(textToValue(text, type, is_list))}
      />
      {error && <p className="muted small">No suggestions: {error.message}</p>}
    </div>
  );
}

function ChoiceControl({ id, param, save }: ControlProps) {
  const choices = param.type === "boolean" ? ["true", "false"] : param.arguments;
  const value = valueToText(param.value);
  const fallback = valueToText(param.default);
  const unset = fallback ? `Default (${fallback})` : param.required ? "Choose…" : "Not set";
  function choose(text: string) {
    void save(text === "" ? null : param.type === "boolean" ? text === "true" : text);
  }
  return (
    <select id={id} className="input" value={value} onChange={(e) => choose(e.target.value)}>
      <option value="">{unset}</option>
      <Options values={value ? [...choices, value] : choices} />
    </select>
  );
}

function LocationControl({ id, param, all, save }: ControlProps) {
  const connections = useConnections().data?.connections ?? [];
  const uses = all.filter((each) => each.arguments.includes(param.name)).map(({ type }) => type);
  const forFiles = uses.includes("file") || uses.includes("destination");
  const forTables = uses.includes("schema_name") || uses.includes("query");
  const names = connections
    .filter(({ type }) => (type === "folder" || type === "s3" ? !forTables : !forFiles))
    .map(({ name }) => name);
  const fallback = valueToText(param.default);
  const value = valueToText(param.value ?? param.default);
  const none = names.length > 0 ? "Choose a connection…" : "Add one in the settings";
  return (
    <select
      id={id}
      className="input"
      value={value}
      onChange={({ target }) => save(target.value === fallback ? null : target.value)}
    >
      <option value="">{forTables ? none : "Project files"}</option>
      <Options values={value ? [...names, value] : names} />
    </select>
  );
}

function FileControl(props: ControlProps) {
  const { param, all, save } = props;
  const { upload, busy, question } = useUpload();
  const picker = useRef<HTMLInputElement>(null);
  const location = all.find(({ name }) => name === param.arguments[0]);
  const inProject = valueToText(location?.value ?? location?.default) === "";

  async function take(input: HTMLInputElement) {
    const path = input.files?.[0] && (await upload(input.files[0]));
    input.value = "";
    if (path) await save(path);
  }

  return (
    <>
      <TextControl {...props} />
      {inProject && (
        <IconButton
          icon={busy ? LoaderCircle : Upload}
          label="Upload a file"
          aria-busy={busy}
          onClick={() => !busy && picker.current?.click()}
        />
      )}
      <input ref={picker} type="file" hidden onChange={(event) => take(event.target)} />
      {question}
    </>
  );
}

function DatasourceControl(props: ControlProps) {
  const { id, param, save } = props;
  const host = useHost();
  if (!host) return <TextControl {...props} />;
  return (
    <host.DatasourceSelect
      id={id}
      value={valueToText(param.value)}
      onChange={(next) => save(next || null)}
    />
  );
}

function SecretControl({ id }: ControlProps) {
  return <input id={id} className="input" disabled value="The secret of its connection" />;
}

function UnknownControl({ id, param, save }: ControlProps) {
  return (
    <>
      <input id={id} className="input" disabled value={valueToText(param.value)} />
      <IconButton icon={Trash2} label={`Remove ${param.name}`} onClick={() => save(null)} />
    </>
  );
}
