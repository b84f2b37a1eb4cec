import { useQuery } from "@tanstack/react-query";
import { Ellipsis, Pencil, Plus, Trash2, Users } from "lucide-react";
import { useState } from "react";

import { body, server } from "../../api/client";
import type { Group, User } from "../../api/types";
import { Button, IconButton } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { Checkbox, TextField } from "../../ui/Field";
import { plural } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Menu, MenuItem } from "../../ui/Menu";
import { mergeLists } from "../../ui/merge";
import { Pending } from "../../ui/Pending";
import { ListTable } from "../layout/ListTable";
import { teamQuery, useRefresh } from "../queries";
import { usersQuery } from "./Users";

const asSeen = ({ id, version }: Group) => ({ params: { query: { id, seen: version } } });

export function Groups() {
  const users = useQuery(usersQuery).data?.users ?? [];
  const { data, error } = useQuery(
    teamQuery(["groups"], () => body(server.GET("/api/admin/groups"))),
  );
  const [editing, setEditing] = useState<{ group?: Group }>();
  const [deleting, setDeleting] = useState<Group>();
  if (!data) return <Pending error={error} />;
  const names = new Map(users.map(({ id, name }) => [id, name]));
  const latest = (group?: Group) => data.groups.find(({ id }) => id === group?.id) ?? group;
  return (
    <>
      <div className="toolbar">
        <span className="grow muted">{plural(data.groups.length, "group")}, besides Everyone</span>
        <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
          New group
        </Button>
      </div>
      {data.groups.length === 0 ? (
        <EmptyState icon={Users} title="No groups yet">
          A folder that is shared with a group is shared with each of its members.
        </EmptyState>
      ) : (
        <div className="scroll">
          <ListTable label="Groups" columns={{ Name: 280, Members: undefined }} hasActions>
            {data.groups.map((group) => (
              <tr key={group.id}>
                <td>{group.name}</td>
                <td className="muted">
                  {group.members.map((id) => names.get(id)).join(", ") || "None"}
                </td>
                <td className="actions">
                  <Menu
                    align="end"
                    trigger={<IconButton icon={Ellipsis} label={`Actions for ${group.name}`} />}
                  >
                    <MenuItem icon={Pencil} onSelect={() => setEditing({ group })}>
                      Edit…
                    </MenuItem>
                    <MenuItem icon={Trash2} onSelect={() => setDeleting(group)}>
                      Delete…
                    </MenuItem>
                  </Menu>
                </td>
              </tr>
            ))}
          </ListTable>
        </div>
      )}
      {editing && (
        <GroupDialog
          group={latest(editing.group)}
          users={users}
          onClose={() => setEditing(undefined)}
        />
      )}
      {deleting && (
        <DeleteGroupDialog
          group={latest(deleting) ?? deleting}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </>
  );
}

function DeleteGroupDialog({ group, onClose }: { group: Group; onClose: () => void }) {
  const refresh = useRefresh();
  const [base, setBase] = useState(group);
  return (
    <FormDialog
      title={`Delete ${base.name}?`}
      action="Delete"
      danger
      onSubmit={() => body(server.DELETE("/api/admin/groups", asSeen(base))).finally(refresh)}
      onLoadTheirs={group.version === base.version ? undefined : () => setBase(group)}
      onClose={onClose}
    >
      <p>
        It has {plural(base.members.length, "member")}, who lose the rights that they have through
        it.
      </p>
    </FormDialog>
  );
}

interface GroupDialogProps {
  /** As last fetched, and absent for a new one. */
  group?: Group;
  users: User[];
  onClose: () => void;
}

function GroupDialog({ group, users, onClose }: GroupDialogProps) {
  const refresh = useRefresh();
  const [base, setBase] = useState(group);
  const [name, setName] = useState(group?.name ?? "");
  const [members, setMembers] = useState(group?.members ?? []);

  async function save() {
    const request = { body: { name: name.trim(), members } };
    const saved = base
      ? server.PUT("/api/admin/groups", { ...asSeen(base), ...request })
      : server.POST("/api/admin/groups", request);
    await body(saved).finally(refresh);
  }

  function loadTheirs() {
    if (!base || !group) return;
    if (name === base.name) setName(group.name);
    setMembers(mergeLists(base.members, members, group.members));
    setBase(group);
  }

  return (
    <FormDialog
      title={group ? `Edit ${group.name}` : "New group"}
      action={group ? "Save" : "Create"}
      incomplete={!name.trim()}
      onSubmit={save}
      onLoadTheirs={group?.version === base?.version ? undefined : loadTheirs}
      onClose={onClose}
    >
      <TextField label="Name" autoFocus value={name} onChange={setName} />
      <div className="field">
        <span className="field-label">Members</span>
        <div className="check-list stack tight" role="group" aria-label="Members">
          {users.map(({ id, name: userName }) => (
            <Checkbox
              key={id}
              label={userName}
              checked={members.includes(id)}
              onChange={(isIn) =>
                setMembers(isIn ? [...members, id] : members.filter((each) => each !== id))
              }
            />
          ))}
        </div>
      </div>
    </FormDialog>
  );
}
