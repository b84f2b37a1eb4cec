import { useMutation, useQuery } from "@tanstack/react-query";
import { User, Users, X } from "lucide-react";
import { type FormEvent, useRef, useState } from "react";

import { body, isConflict, server } from "../../api/client";
import type { Grant, Item, Level, Rights, Subject } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Checkbox, CompactSelect } from "../../ui/Field";
import { Pending } from "../../ui/Pending";
import { Facts } from "../layout/Facts";
import { byId, teamQuery, useRefresh } from "../queries";
import { levels } from "../rights";
import { topName } from "./folders";

const meanings = {
  View: "Open items, read datasources, run scripts to see their rows",
  Run: "Also run flows and refresh datasources",
  Edit: "Also create, change and delete items",
  Manage: "Also share, and change folders and connections",
  Connect: "Use the connections here. No level includes it",
};

const nameOf = ({ name, display_name }: Subject) =>
  display_name && display_name !== name ? `${display_name} (${name})` : name;

interface ShareDialogProps {
  folder: Pick<Item, "id" | "name" | "rights">;
  onClose: () => void;
}

/** Each change is made on the list as it is shown, or on what the user's last change made of it. */
function useGrants(id: string) {
  const refresh = useRefresh();
  const { data, error } = useQuery(
    teamQuery(["grants", id], () => body(server.GET("/api/workspace/grants", byId(id)))),
  );
  const seen = useRef<string>(undefined);
  const change = useMutation({
    scope: { id: "grants" },
    async mutationFn(grant: Rights & { subject: string }) {
      const params = { query: { id, seen: seen.current } };
      const saved = await body(server.PUT("/api/workspace/grants", { params, body: grant }));
      seen.current = saved.version;
    },
    onSettled: refresh,
  });
  function set(subject: string, next: Rights, onError?: () => void) {
    if (!change.isPending) seen.current = data?.version;
    change.mutate({ subject, ...next }, { onError });
  }
  return { data, error, change, set };
}

export function ShareDialog({ folder, onClose }: ShareDialogProps) {
  const { id, rights } = folder;
  const { data, error, change, set } = useGrants(id);
  const sending = change.isPending ? change.variables : undefined;
  const own = data?.grants.filter(({ inherited_from }) => inherited_from === undefined) ?? [];
  const inherited = data?.grants.filter((grant) => !own.includes(grant)) ?? [];

  return (
    <Dialog size="medium" title={`Share ${folder.name}`} onClose={onClose}>
      <div className="dialog-body stack">
        <p className="muted">Rights hold in this folder and in every folder inside it.</p>
        <NewGrant taken={data && own} canGiveConnect={rights.connect} onAdd={set} />
        {change.error && <ErrorNotice error={change.error} />}
        {isConflict(change.error) && <p className="muted small">The list now has their change.</p>}
        {!data && <Pending error={error} />}
        <ul className="grants" aria-label="Who has access">
          {own.map(({ subject, ...given }) => (
            <li key={subject.id} className="row">
              <SubjectName subject={subject} />
              <RightsControls
                value={sending?.subject === subject.id ? sending : given}
                canGiveConnect={rights.connect}
                onChange={(next) => set(subject.id, next)}
              />
              <span className="grant-action">
                <IconButton
                  icon={X}
                  label={`Remove ${subject.name}`}
                  onClick={() => set(subject.id, { level: "none", connect: false })}
                />
              </span>
            </li>
          ))}
          {inherited.map((grant, index) => (
            <InheritedGrant key={index} grant={grant} />
          ))}
          {data?.grants.length === 0 && <li className="row muted">Only administrators, so far.</li>}
        </ul>
        <div className="small">
          <Facts facts={meanings} />
        </div>
      </div>
    </Dialog>
  );
}

function SubjectName({ subject }: { subject: Subject }) {
  const Icon = subject.kind === "group" ? Users : User;
  return (
    <>
      <Icon className="muted" />
      <span className="grow truncate">{nameOf(subject)}</span>
    </>
  );
}

function InheritedGrant({ grant: { subject, level, connect, inherited_from } }: { grant: Grant }) {
  const parts = [level !== "none" && levels[level], connect && "Connect"].filter(Boolean);
  return (
    <li className="row">
      <SubjectName subject={subject} />
      <span className="muted truncate">
        {parts.join(" and ")}, inherited from {inherited_from || topName}
      </span>
    </li>
  );
}

interface RightsControlsProps {
  value: Rights;
  canGiveConnect: boolean;
  onChange: (rights: Rights) => void;
}

function RightsControls({ value, canGiveConnect, onChange }: RightsControlsProps) {
  const { level, connect } = value;
  return (
    <>
      <CompactSelect
        label="Level"
        value={level}
        onChange={(next) => onChange({ level: next as Level, connect })}
      >
        {Object.entries(levels).map(([name, label]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </CompactSelect>
      <Checkbox
        label="Connect"
        checked={connect}
        disabled={!canGiveConnect && !connect}
        onChange={(next) => onChange({ level, connect: next })}
      />
    </>
  );
}

interface NewGrantProps {
  /** Nothing while the grants load. */
  taken?: Grant[];
  canGiveConnect: boolean;
  onAdd: (subject: string, rights: Rights, onError: () => void) => void;
}

function NewGrant({ taken, canGiveConnect, onAdd }: NewGrantProps) {
  const { data } = useQuery(teamQuery(["people"], () => body(server.GET("/api/people"))));
  const [subject, setSubject] = useState("");
  const [rights, setRights] = useState<Rights>({ level: "view", connect: false });
  const free = data?.people.filter(({ id }) => !taken?.some((each) => each.subject.id === id));

  function submit(event: FormEvent) {
    event.preventDefault();
    onAdd(subject, rights, () => setSubject(subject));
    setSubject("");
  }

  return (
    <form className="row" aria-label="Add a user or group" onSubmit={submit}>
      <CompactSelect
        label="User or group"
        className="input grow"
        autoFocus
        value={subject}
        onChange={setSubject}
      >
        <option value="">Choose a user or group…</option>
        {Object.entries({ group: "Groups", user: "Users" }).map(([kind, label]) => (
          <optgroup key={kind} label={label}>
            {free
              ?.filter((each) => each.kind === kind)
              .map((each) => (
                <option key={each.id} value={each.id}>
                  {nameOf(each)}
                </option>
              ))}
          </optgroup>
        ))}
      </CompactSelect>
      <RightsControls value={rights} canGiveConnect={canGiveConnect} onChange={setRights} />
      <span className="grant-action">
        <Button
          type="submit"
          variant="primary"
          disabled={
            !taken ||
            !free?.some(({ id }) => id === subject) ||
            (rights.level === "none" && !rights.connect)
          }
        >
          Add
        </Button>
      </span>
    </form>
  );
}
