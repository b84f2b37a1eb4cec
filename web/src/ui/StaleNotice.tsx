import { Button } from "./Button";
import { Notice } from "./Notice";

interface StaleNoticeProps {
  banner?: boolean;
  /** Brings in the other's change, and keeps the user's own edits on top of it. */
  onLoad: () => void;
}

/** For a form whose record someone else has changed since the form was begun. */
export function StaleNotice({ banner, onLoad }: StaleNoticeProps) {
  return (
    <div role="alert">
      <Notice
        tone="warning"
        banner={banner}
        action={<Button onClick={onLoad}>Load their change</Button>}
      >
        Someone else has changed this meanwhile, so your change is not saved. Loading theirs keeps
        your edits, to look over and save again.
      </Notice>
    </div>
  );
}
