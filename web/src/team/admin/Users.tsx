import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { useState } from "react";

import { body, server } from "../../api/client";
import type { User } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { Button, IconButton } from "../../ui/Button";
import { Checkbox, TextField } from "../../ui/Field";
import { formatMinute, plural } from "../../ui/format";
import { FormDialog } from "../../ui/FormDialog";
import { Pending } from "../../ui/Pending";
import { toastError } from "../../ui/Toasts";
import { ListTable } from "../layout/ListTable";
import { teamQuery, useRefresh } from "../queries";

export const usersQuery = teamQuery(["users"], () => body(server.GET("/api/admin/users")));

const columns = { "User name": undefined, "Full name": undefined, Account: 420, Created: 180 };

type UserChange = Partial<Pick<User, "display_name" | "is_admin" | "disabled">> & {
  password?: string;
};

function updateUser({ id, version }: User, change: UserChange) {
  const params = { query: { id, seen: version } };
  return body(server.PATCH("/api/admin/users", { params, body: change }));
}

export function Users() {
  const { data, error } = useQuery(usersQuery);
  const [editing, setEditing] = useState<{ id?: string }>();
  if (!data) return <Pending error={error} />;
  const users = data.users.toSorted(
    (a, b) => Number(b.awaits_approval) - Number(a.awaits_approval),
  );
  return (
    <>
      <div className="toolbar">
        <span className="grow muted">{plural(data.users.length, "user")}</span>
        <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
          New user
        </Button>
      </div>
      <div className="scroll">
        <ListTable label="Users" columns={columns} hasActions>
          {users.map((user) => (
            <tr key={user.id}>
              <td>{user.name}</td>
              <td>{user.display_name}</td>
              <td>
                <div className="row">
                  <Badge tone={user.is_admin ? "info" : "neutral"}>
                    {user.is_admin ? "Administrator" : "Member"}
                  </Badge>
                  {user.is_external && <Badge tone="neutral">OpenID Connect</Badge>}
                  {user.awaits_approval ? (
                    <Approval user={user} />
                  ) : (
                    user.disabled && <Badge tone="warning">Disabled</Badge>
                  )}
                </div>
              </td>
              <td className="muted">{formatMinute(user.created)}</td>
              <td className="actions">
                <IconButton
                  icon={Pencil}
                  label={`Edit ${user.name}`}
                  onClick={() => setEditing({ id: user.id })}
                />
              </td>
            </tr>
          ))}
        </ListTable>
      </div>
      {editing && (
        <UserDialog
          user={users.find(({ id }) => id === editing.id)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}

function Approval({ user }: { user: User }) {
  const approve = useMutation({
    mutationFn: () => updateUser(user, { disabled: false }),
    onError: toastError,
    onSettled: useRefresh(),
  });
  return (
    <>
      <Badge tone="warning">Awaits approval</Badge>
      <Button busy={approve.isPending} onClick={() => !approve.isPending && approve.mutate()}>
        Approve
      </Button>
    </>
  );
}

/** `user` is as last fetched, and absent for a new one. */
function UserDialog({ user, onClose }: { user?: User; onClose: () => void }) {
  const refresh = useRefresh();
  const [base, setBase] = useState(user);
  const [name, setName] = useState("");
  const [edits, setEdits] = useState<UserChange>({});
  const edit = (change: UserChange) => setEdits({ ...edits, ...change });
  const {
    display_name = "",
    is_admin = false,
    disabled = false,
    password = "",
  } = { ...base, ...edits };

  async function save() {
    const named = { display_name: display_name.trim() };
    if (base) {
      const change = { ...edits, ...named, password: password || undefined };
      await updateUser(base, change).finally(refresh);
    } else {
      const request = { ...named, name: name.trim(), is_admin, password };
      await body(server.POST("/api/admin/users", { body: request })).then(refresh);
    }
  }

  return (
    <FormDialog
      title={user ? `Edit ${user.name}` : "New user"}
      action={user ? "Save" : "Create"}
      incomplete={!user && (!name.trim() || !password)}
      onSubmit={save}
      onLoadTheirs={user?.version === base?.version ? undefined : () => setBase(user)}
      onClose={onClose}
    >
      {!user && <TextField label="User name" autoFocus value={name} onChange={setName} />}
      <TextField
        label="Full name"
        autoFocus={!!user}
        value={display_name}
        onChange={(text) => edit({ display_name: text })}
      />
      {!user?.is_external && (
        <TextField
          label={user ? "New password" : "Password"}
          type="password"
          autoComplete="new-password"
          placeholder={user && "Unchanged"}
          hint={`At least 10 characters.${user ? " It signs them out and revokes their tokens." : ""}`}
          value={password}
          onChange={(text) => edit({ password: text })}
        />
      )}
      <Checkbox
        label="Administrator"
        checked={is_admin}
        onChange={(is) => edit({ is_admin: is })}
      />
      {user && (
        <Checkbox label="Disabled" checked={disabled} onChange={(is) => edit({ disabled: is })} />
      )}
    </FormDialog>
  );
}
