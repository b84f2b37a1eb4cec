import { useState } from "react";

import type { ScriptContent } from "../../api/types";
import { SelectField } from "../../ui/Field";
import { FormDialog } from "../../ui/FormDialog";
import { useFolders } from "../queries";

type Target = ScriptContent["target"];

interface RestoreDialogProps {
  version: number;
  /** The script has changes that are not saved. */
  changed: boolean;
  /** Given if the version writes another datasource than the script does now. */
  targets?: { now: Target; then: Target };
  onRestore: (keepTarget: boolean) => void;
  onClose: () => void;
}

export function RestoreDialog({
  version,
  changed,
  targets,
  onRestore,
  onClose,
}: RestoreDialogProps) {
  const folders = useFolders();
  const [choice, setChoice] = useState("now");

  function nameOf(target: Target) {
    if (!target) return "None";
    const folder = folders.find(({ id }) => id === target.folder);
    return folder && targets?.now?.name === targets?.then?.name
      ? `${target.name} in ${folder.name}`
      : target.name;
  }

  return (
    <FormDialog
      title={`Restore version ${version}?`}
      action={changed ? "Discard and restore" : "Restore"}
      danger={changed}
      onSubmit={() => onRestore(choice === "now")}
      onClose={onClose}
    >
      {changed && <p>Your unsaved changes will be lost.</p>}
      {targets && (
        <SelectField
          label="Datasource to write"
          hint={`Version ${version} differs in this from the saved script.`}
          value={choice}
          onChange={setChoice}
        >
          <option value="now">{nameOf(targets.now)}, as now</option>
          <option value="then">
            {nameOf(targets.then)}, as in version {version}
          </option>
        </SelectField>
      )}
    </FormDialog>
  );
}
