import { type FormEvent, type ReactNode, useEffect, useRef, useState } from "react";

import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./ErrorNotice";
import { StaleNotice } from "./StaleNotice";

interface FormDialogProps {
  title: string;
  action: string;
  size?: "wide";
  /** The action destroys something. */
  danger?: boolean;
  incomplete?: boolean;
  /** The dialog stays open, and shows the error, if this throws. Closing it aborts `closed`. */
  onSubmit: (closed: AbortSignal) => unknown;
  /** Given while the form's record has a newer version than the one that the form began on. */
  onLoadTheirs?: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function FormDialog(props: FormDialogProps) {
  const { title, action, size, danger, incomplete, onSubmit, onLoadTheirs, onClose, children } =
    props;
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);
  const submission = useRef<AbortController>(undefined);
  useEffect(() => () => submission.current?.abort(), []);

  async function submit(event: FormEvent) {
    event.preventDefault();
    event.stopPropagation();
    if (busy) return;
    setBusy(true);
    setError(undefined);
    const { signal } = (submission.current = new AbortController());
    try {
      await onSubmit(signal);
      onClose();
    } catch (failure) {
      setError(failure as Error);
      setBusy(false);
    }
  }

  function loadTheirs() {
    setError(undefined);
    onLoadTheirs?.();
  }

  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <form className="dialog-form" onSubmit={submit}>
        <div className="dialog-body stack">{children}</div>
        <div className="dialog-footer stack">
          {onLoadTheirs && !busy ? (
            <StaleNotice onLoad={loadTheirs} />
          ) : (
            error && <ErrorNotice error={error} />
          )}
          <div className="row">
            <span className="grow" />
            <Button onClick={onClose}>Cancel</Button>
            <Button
              type="submit"
              variant={danger ? "danger" : "primary"}
              busy={busy}
              disabled={incomplete}
            >
              {action}
            </Button>
          </div>
        </div>
      </form>
    </Dialog>
  );
}
