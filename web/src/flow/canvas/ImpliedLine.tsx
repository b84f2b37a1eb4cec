import { BaseEdge, type EdgeProps, getBezierPath } from "@xyflow/react";

import type { ImpliedEdge } from "./elements";

/** An inferred wire or a rule's link, which says why it is there when it is pointed at. */
export function ImpliedLine(props: EdgeProps<ImpliedEdge>) {
  const [path] = getBezierPath(props);
  return (
    <g className="implied-line">
      <title>{props.data?.title}</title>
      <BaseEdge path={path} />
    </g>
  );
}
