import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";

import { IconButton } from "./Button";

interface DialogProps {
  title: string;
  size?: "medium" | "wide" | "large";
  onClose: () => void;
  children: ReactNode;
}

/** What to go back to. A menu is gone by the time its dialog closes, so that is its button. */
function findOpener() {
  const focused = document.activeElement;
  const trigger = focused?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return trigger ? document.getElementById(trigger) : focused;
}

/** A code editor closes its own widgets with Escape, and then gives up the focus. */
function leaveEscapeToEditor(event: KeyboardEvent) {
  if ((event.target as Element).closest(".code-editor")) event.preventDefault();
}

export function Dialog({ title, size, onClose, children }: DialogProps) {
  const [opener] = useState(findOpener);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-scrim" />
        <Radix.Content
          className={`dialog ${size ?? ""}`}
          aria-describedby={undefined}
          onEscapeKeyDown={leaveEscapeToEditor}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <header className="row">
            <Radix.Title className="grow truncate">{title}</Radix.Title>
            <IconButton icon={X} label="Close" onClick={onClose} />
          </header>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
