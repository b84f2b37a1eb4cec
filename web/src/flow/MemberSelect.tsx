import type { FlowNode } from "../api/types";
import { CompactSelect } from "../ui/Field";
import { plural } from "../ui/format";
import { useMemberId } from "./state/queries";
import { chooseMember, localName, useWorkspace } from "./state/workspace";

/** Which member of an entry with `for_each` the page shows. Nothing for any other node. */
export function MemberSelect({ node }: { node: FlowNode }) {
  const workspace = useWorkspace();
  const member = useMemberId(node.id);
  if (!node.members) return null;
  return (
    <CompactSelect
      label="Member"
      value={member}
      onChange={(id) => chooseMember(workspace, node.id, id)}
    >
      {node.members.map((id) => (
        <option key={id} value={id}>
          {localName(id)}
        </option>
      ))}
    </CompactSelect>
  );
}

export function MemberBar({ node }: { node: FlowNode }) {
  if (!node.members) return null;
  return (
    <div className="member-bar row">
      <MemberSelect node={node} />
      <span className="muted small truncate">
        of {plural(node.members.length, "member")}. Edits change all.
      </span>
    </div>
  );
}
