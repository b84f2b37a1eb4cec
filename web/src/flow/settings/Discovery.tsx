import { Checkbox } from "../../ui/Field";
import { useOutcome } from "../../ui/useOutcome";
import { applyEdits } from "../state/edits";
import { useWorkspace } from "../state/workspace";

export function Discovery({ isOn }: { isOn: boolean }) {
  const workspace = useWorkspace();
  const { attempt, notice } = useOutcome();
  const set = (value: boolean) => applyEdits(workspace, [{ op: "set_discovery", value }]);
  return (
    <>
      <div className="extensions scroll stack">
        <Checkbox
          label="Discover nodes from their files"
          checked={isOn}
          disabled={!workspace.canEdit}
          onChange={(value) => attempt(() => set(value))}
        />
        <p className="muted">
          Each code file under <code>nodes/</code> or <code>models/</code> is then a node, without
          an entry in the flow’s file. So is each file under <code>data/</code> or{" "}
          <code>seeds/</code> that a node names.
        </p>
        <p className="muted">
          When you switch this off, each node that was found gets an entry, so the flow stays as it
          is.
        </p>
      </div>
      {notice}
    </>
  );
}
