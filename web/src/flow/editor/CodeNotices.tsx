import type { Code, FlowNode } from "../../api/types";
import { Button } from "../../ui/Button";
import { plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import type { Draft } from "../state/Draft";
import { edit } from "../state/edits";
import { useWorkspace } from "../state/workspace";
import { DraftNotice } from "./DraftNotice";

interface CodeNoticesProps {
  node: FlowNode;
  code: Code;
  draft: Draft;
}

/** Whose code this is, if not the node's alone, and why it is not saved, if it is not. */
export function CodeNotices({ node, code, draft }: CodeNoticesProps) {
  const workspace = useWorkspace();

  const ownCode = workspace.canEdit && (
    <Button onClick={() => edit(workspace, [{ op: "own_code", node: node.id }])}>
      Edit a copy
    </Button>
  );
  return (
    <div role="alert">
      {code.owner === "built_in" && (
        <Notice tone="neutral" banner action={ownCode}>
          This is a built-in template, which cannot be changed.
        </Notice>
      )}
      {workspace.canEdit && code.owner === "template" && (
        <Notice tone="info" banner action={ownCode}>
          You are editing a template that is used by {plural(code.users, "node")}.
        </Notice>
      )}
      {code.owner === "node" && code.users > (node.members?.length ?? 1) && (
        <Notice tone="info" banner>
          {plural(code.users, "node")} run this file, and edits change them all.
        </Notice>
      )}
      <DraftNotice path={code.path ?? ""} draft={draft} />
    </div>
  );
}
