import { type FormEvent, useState } from "react";
import { useNavigate } from "react-router";

import { body, server } from "../../api/client";
import { exampleOf, isSecret, labelOf } from "../../api/connectionKeys";
import type { SharedConnection, Value } from "../../api/types";
import { valueToText } from "../../flow/inspector/values";
import { Button } from "../../ui/Button";
import { Checkbox, Options, SelectField, TextField } from "../../ui/Field";
import { StaleNotice } from "../../ui/StaleNotice";
import { useOutcome } from "../../ui/useOutcome";
import { addressOf } from "../items/kinds";
import { byId, useRefresh } from "../queries";
import { mayAddConnection } from "../rights";

type Settings = Record<string, Value>;

const mask = "••••";
const notFields = ["type", "capabilities", "environments"];

interface ConnectionFormProps {
  folder: string;
  /** Those that the user may create, with their keys. */
  types: Record<string, string[]>;
  connection?: SharedConnection;
}

export function ConnectionForm({ folder, types, connection }: ConnectionFormProps) {
  const navigate = useNavigate();
  const refresh = useRefresh();
  const { attempt, busy, notice, clear } = useOutcome({ banner: false });
  const [name, setName] = useState("");
  const [newType, setNewType] = useState("postgres" in types ? "postgres" : Object.keys(types)[0]);
  // `base` is the connection on which the changes were begun.
  const [{ base = connection, changes }, setDraft] = useState<{
    base?: SharedConnection;
    changes?: Settings;
  }>({});

  const type = connection?.type ?? newType ?? "";
  const settings = { ...base?.settings, ...changes };
  const keys = (types[type] ?? Object.keys(settings)).filter((key) => !notFields.includes(key));
  const canEdit = !connection || (mayAddConnection(connection.item.rights) && type in types);
  const change = (key: string, value: Value) =>
    setDraft({ base, changes: { ...changes, [key]: value } });
  const isStale = !busy && base?.version !== connection?.version;

  async function save() {
    const given = [...keys, "capabilities"].filter((key) => (settings[key] ?? null) !== null);
    const next = { type, ...Object.fromEntries(given.map((key) => [key, settings[key] ?? null])) };
    if (!connection) {
      const request = { body: { folder, name: name.trim(), settings: next } };
      const { item } = await body(server.POST("/api/workspace/connections", request));
      return navigate(addressOf(item), { replace: true });
    }
    const params = { query: { id: connection.item.id, seen: base?.version } };
    const request = { params, body: { settings: next } };
    await body(server.PUT("/api/workspace/connection", request)).finally(refresh);
    setDraft({});
  }

  function loadTheirs() {
    setDraft({ base: connection, changes });
    clear();
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    void attempt(save, "Saved.");
  }

  const test = (id: string) => body(server.POST("/api/workspace/connection/test", byId(id)));

  return (
    <div className="sheet">
      <form className="box stack" aria-label="Connection" onSubmit={submit}>
        <div>
          <h2>Settings</h2>
          <p className="muted">
            {connection?.item.description ||
              "Give it a database user that can only read, unless flows export to it."}
          </p>
        </div>
        <fieldset className="field-pairs" disabled={!canEdit}>
          {!connection && (
            <>
              <TextField label="Name" autoFocus value={name} onChange={setName} />
              <SelectField label="Type" value={type} onChange={setNewType}>
                <Options values={Object.keys(types)} />
              </SelectField>
            </>
          )}
          {keys.map((key) => (
            <div key={key} className={key === "url" || key === "path" ? "wide" : undefined}>
              <TextField
                label={labelOf(key)}
                type={isSecret(key) ? "password" : "text"}
                autoComplete={isSecret(key) ? "new-password" : "off"}
                placeholder={exampleOf(key, type)}
                hint={
                  canEdit &&
                  valueToText(settings[key]).includes(mask) &&
                  "The secret is never shown. Type it again if you change where this connects."
                }
                value={valueToText(settings[key])}
                onFocus={({ target }) => target.value === mask && target.select()}
                onChange={(text) => change(key, text || null)}
              />
            </div>
          ))}
          <div className="wide">
            <Checkbox
              label="Flows may write to it"
              checked={valueToText(settings.capabilities).includes("write")}
              onChange={(writes) => change("capabilities", writes ? ["read", "write"] : null)}
            />
          </div>
        </fieldset>
        <div className="row">
          <div className="grow">{isStale ? <StaleNotice onLoad={loadTheirs} /> : notice}</div>
          {connection && (
            <Button
              busy={busy && !changes}
              disabled={changes !== undefined}
              title={changes && "Save your changes first"}
              onClick={() => attempt(() => test(connection.item.id), "Connected.")}
            >
              Test
            </Button>
          )}
          {canEdit && (
            <Button
              type="submit"
              variant="primary"
              disabled={!changes || (!connection && !name.trim())}
            >
              {connection ? "Save" : "Create"}
            </Button>
          )}
        </div>
      </form>
    </div>
  );
}
