import { formatMinute } from "../../ui/format";
import { showResults, useWorkspace } from "../state/workspace";
import { describeChanges } from "./modes";
import { useTableOf } from "./queries";

/** What made the current state of a node's table. */
export function LastChange({ node }: { node: string }) {
  const workspace = useWorkspace();
  const state = useTableOf(node).table?.states.find(({ current }) => current);
  if (!state) return null;
  return (
    <section className="panel-section" aria-label="Last change">
      <p>{describeChanges(state)}</p>
      <p className="muted small">
        By a {state.cause}, {formatMinute(state.time)}.{" "}
        <button className="link" onClick={() => showResults(workspace, "States")}>
          Show its states
        </button>
      </p>
    </section>
  );
}
