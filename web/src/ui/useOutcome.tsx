import { useState } from "react";

import { ErrorNotice } from "./ErrorNotice";
import { Notice } from "./Notice";

/** Runs what a form's buttons do, one at a time, and keeps what came of the last. */
export function useOutcome({ banner = true } = {}) {
  const [outcome, setOutcome] = useState<string | Error>();
  const [busy, setBusy] = useState(false);

  async function attempt(action: () => Promise<unknown>, success?: string) {
    if (busy) return;
    setBusy(true);
    setOutcome(undefined);
    try {
      await action();
      setOutcome(success);
    } catch (error) {
      setOutcome(error as Error);
    }
    setBusy(false);
  }

  const notice = (
    <div role="status">
      {outcome instanceof Error ? (
        <ErrorNotice error={outcome} banner={banner} />
      ) : (
        outcome && (
          <Notice tone="good" banner={banner}>
            {outcome}
          </Notice>
        )
      )}
    </div>
  );
  return { attempt, busy, notice, clear: () => setOutcome(undefined) };
}
