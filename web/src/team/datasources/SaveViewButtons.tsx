import { useState } from "react";
import { useNavigate } from "react-router";

import { body, server } from "../../api/client";
import type { Datasource, SavedView } from "../../api/types";
import type { View } from "../../rows/source";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { FolderField, useCanAddSomewhere, useFolderChoice } from "../items/FolderField";
import { addressOf } from "../items/kinds";
import { may } from "../rights";

interface SaveViewProps {
  datasource: Datasource;
  saved?: SavedView;
  view: View;
}

export function SaveViewButtons(props: SaveViewProps & { onUpdate?: () => void }) {
  const { saved, onUpdate } = props;
  const canAdd = useCanAddSomewhere();
  const [naming, setNaming] = useState(false);
  return (
    <>
      {canAdd && <Button onClick={() => setNaming(true)}>Save as a view…</Button>}
      {saved && may(saved.item.rights, "edit") && (
        <Button variant="primary" disabled={!onUpdate} onClick={onUpdate}>
          Update view
        </Button>
      )}
      {naming && <NewViewDialog {...props} onClose={() => setNaming(false)} />}
    </>
  );
}

function NewViewDialog(props: SaveViewProps & { onClose: () => void }) {
  const { datasource, saved, view, onClose } = props;
  const navigate = useNavigate();
  const [name, setName] = useState("");
  const [folder, setFolder] = useFolderChoice((saved ?? datasource).item.folder);

  async function create() {
    const request = { folder, name: name.trim(), datasource: datasource.item.id, view };
    const { item } = await body(server.POST("/api/workspace/views", { body: request }));
    await navigate(addressOf(item));
  }

  return (
    <FormDialog
      title="Save as a view"
      action="Save"
      incomplete={!name.trim()}
      onSubmit={create}
      onClose={onClose}
    >
      <p className="muted">
        A view keeps the filters, the order and the hidden columns. Its readers need View on the
        datasource too.
      </p>
      <TextField label="Name" autoFocus value={name} onChange={setName} />
      <FolderField value={folder} onChange={setFolder} />
    </FormDialog>
  );
}
