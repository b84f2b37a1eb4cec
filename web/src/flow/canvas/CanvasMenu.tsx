import * as Radix from "@radix-ui/react-dropdown-menu";
import { useReactFlow } from "@xyflow/react";
import { ClipboardPaste, Copy, CopyPlus, Trash2 } from "lucide-react";

import type { Point } from "../../api/types";
import { withCtrl } from "../../ui/format";
import { MenuItem, MenuSeparator } from "../../ui/Menu";
import { selectedNodes } from "../state/queries";
import { useWorkspace } from "../state/workspace";
import { copyNodes, duplicateNodes, pasteNodes, useClipboard } from "./clipboard";

interface CanvasMenuProps {
  /** Of the pointer, in the window. */
  point: Point;
  onDelete: () => void;
  onClose: () => void;
  /** Puts the focus back on the canvas. */
  onClosed: () => void;
}

/** The context menu of the selection or, without one, of the canvas. */
export function CanvasMenu({ point, onDelete, onClose, onClosed }: CanvasMenuProps) {
  const workspace = useWorkspace();
  const flow = useReactFlow();
  const canPaste = useClipboard((state) => state.copies !== undefined) && workspace.canEdit;
  const nodes = selectedNodes(workspace);
  const cannotChange = nodes.length === 0 || !workspace.canEdit;
  // Over a node, the copies would cover it.
  const place = nodes.length === 0 ? flow.screenToFlowPosition(point) : undefined;
  return (
    <Radix.Root open modal={false} onOpenChange={onClose}>
      <Radix.Trigger
        aria-label="Canvas actions"
        tabIndex={-1}
        style={{ position: "fixed", left: point.x, top: point.y }}
      />
      <Radix.Portal>
        <Radix.Content
          className="menu"
          align="start"
          collisionPadding={8}
          onContextMenu={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement === document.body) onClosed();
          }}
        >
          <MenuItem
            icon={Copy}
            aside={withCtrl("C")}
            disabled={nodes.length === 0}
            onSelect={() => copyNodes(workspace, nodes)}
          >
            Copy
          </MenuItem>
          <MenuItem
            icon={ClipboardPaste}
            aside={withCtrl("V")}
            disabled={!canPaste}
            onSelect={() => pasteNodes(workspace, place)}
          >
            Paste
          </MenuItem>
          <MenuItem
            icon={CopyPlus}
            aside={withCtrl("D")}
            disabled={cannotChange}
            onSelect={() => duplicateNodes(workspace, nodes)}
          >
            Duplicate
          </MenuItem>
          <MenuSeparator />
          <MenuItem icon={Trash2} aside="Del" disabled={cannotChange} onSelect={onDelete}>
            Delete
          </MenuItem>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
