import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";

import { body, server } from "../../api/client";
import type { Folder, Item } from "../../api/types";
import { TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { byId, teamQuery, useFolders, useRefresh } from "../queries";
import { SwitchOffWarning } from "../schedules/notices";
import { FolderField } from "./FolderField";
import { lineage } from "./folders";
import { addressOf } from "./kinds";
import { useItemChange } from "./useItemChange";

interface Naming {
  name: string;
  description: string;
}

interface NamingDialogProps {
  title: string;
  action: string;
  initial?: Naming;
  hint?: string;
  onSubmit: (naming: Naming) => Promise<unknown>;
  onLoadTheirs?: () => void;
  onClose: () => void;
}

/** Asks for an item's name and description. */
export function NamingDialog({ initial, hint, onSubmit, ...rest }: NamingDialogProps) {
  // A field that has not been typed in follows `initial`.
  const [name = initial?.name ?? "", setName] = useState<string>();
  const [description = initial?.description ?? "", setDescription] = useState<string>();
  return (
    <FormDialog
      incomplete={!name.trim()}
      onSubmit={() => onSubmit({ name: name.trim(), description: description.trim() })}
      {...rest}
    >
      <TextField label="Name" hint={hint} autoFocus value={name} onChange={setName} />
      <TextField
        label="Description"
        placeholder="Optional"
        value={description}
        onChange={setDescription}
      />
    </FormDialog>
  );
}

interface ItemDialogProps {
  item: Item;
  onClose: () => void;
}

const renameWarnings: Partial<Record<Item["kind"], string>> = {
  datasource: "Scripts that use the old name will fail.",
  connection: "Flows and extracts that use the old name will fail.",
};

export function RenameDialog({ item, onClose }: ItemDialogProps) {
  const { begun, update, onLoadTheirs } = useItemChange(item);
  const refresh = useRefresh();
  return (
    <NamingDialog
      title="Rename or describe"
      action="Save"
      initial={begun}
      hint={renameWarnings[item.kind]}
      onSubmit={(naming) => update(naming).then(refresh)}
      {...{ onLoadTheirs, onClose }}
    />
  );
}

const moveQuery = (id: string) =>
  teamQuery(["move", id], () => body(server.GET("/api/workspace/item/move", byId(id))));

export function MoveDialog({ item, onClose }: ItemDialogProps) {
  const folders = useFolders();
  const { begun, update, onLoadTheirs } = useItemChange(item);
  const refresh = useRefresh();
  const { data: atStake, isFetchedAfterMount } = useQuery(moveQuery(item.id));
  const [folder, setFolder] = useState(item.folder);
  const isOutside = ({ id }: Folder) => !lineage(folders, id).some((each) => each.id === item.id);
  return (
    <FormDialog
      title={`Move ${begun.name}`}
      action="Move"
      incomplete={folder === begun.folder || !isFetchedAfterMount}
      onSubmit={() => update({ folder }).then(refresh)}
      {...{ onLoadTheirs, onClose }}
    >
      <FolderField value={folder} allows={isOutside} onChange={setFolder} />
      <p className="muted small">It will be shared with whoever the new folder is shared with.</p>
      <SwitchOffWarning {...{ item, atStake }} act="Moving it" />
    </FormDialog>
  );
}

export function DeleteDialog({ item, isOpen, onClose }: ItemDialogProps & { isOpen?: boolean }) {
  const { begun, remove, onLoadTheirs } = useItemChange(item);
  const refresh = useRefresh();
  const navigate = useNavigate();

  async function submit() {
    await remove();
    if (isOpen) {
      const options = { replace: true, flushSync: true, state: { deleted: addressOf(item) } };
      await navigate(addressOf({ kind: "folder", id: item.folder }), options);
    }
    await refresh();
  }

  return (
    <FormDialog
      title={`Delete ${begun.name}?`}
      action="Delete"
      danger
      onSubmit={submit}
      {...{ onLoadTheirs, onClose }}
    >
      <p>
        {item.kind === "folder"
          ? "Only an empty folder can be deleted."
          : "It is deleted for everyone, and cannot be brought back."}
      </p>
    </FormDialog>
  );
}
