import { Plus } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useState } from "react";

import { Button } from "../../ui/Button";
import { Notice } from "../../ui/Notice";
import { useWorkspace } from "../state/workspace";

interface EntryListProps {
  entries: { name: string; detail: string }[];
  /** Nothing while a new entry is being made. */
  chosen?: string;
  addLabel: string;
  onChoose: (name?: string) => void;
  children: ReactNode;
}

/** How a form tells its list that it has unsaved text. */
const SetUnsaved = createContext<(unsaved: boolean) => void>(() => {});

/** Named entries on the left, and the form of the chosen one on the right. */
export function EntryList({ entries, chosen, addLabel, onChoose, children }: EntryListProps) {
  const [unsaved, setUnsaved] = useState(false);
  const [next, setNext] = useState<{ name?: string }>();
  if (next && !unsaved) setNext(undefined);
  const choose = (name?: string) =>
    unsaved && name !== chosen ? setNext({ name }) : onChoose(name);
  return (
    <>
      {next && (
        <Notice
          tone="warning"
          banner
          action={<Button onClick={() => onChoose(next.name)}>Discard it</Button>}
        >
          What you typed here is not saved yet.
        </Notice>
      )}
      <div className="entry-list">
        <ul>
          {entries.map(({ name, detail }) => (
            <li key={name}>
              <button
                className="list-row"
                aria-current={name === chosen}
                onClick={() => choose(name)}
              >
                <span className="grow truncate">{name}</span>
                <span className="muted small">{detail}</span>
              </button>
            </li>
          ))}
          <li>
            <button
              className="list-row"
              aria-current={chosen === undefined}
              onClick={() => choose()}
            >
              <Plus /> {addLabel}
            </button>
          </li>
        </ul>
        <SetUnsaved value={setUnsaved}>{children}</SetUnsaved>
      </div>
    </>
  );
}

interface EntryFormProps {
  label: string;
  notice: ReactNode;
  canSave: boolean;
  actions?: ReactNode;
  onSave: () => void;
  onRemove?: () => void;
  children: ReactNode;
}

export function EntryForm(props: EntryFormProps) {
  const { label, notice, canSave, actions, onSave, onRemove, children } = props;
  const { canEdit } = useWorkspace();
  const setUnsaved = use(SetUnsaved);
  useEffect(() => {
    if (!canSave) return;
    const ask = (event: BeforeUnloadEvent) => event.preventDefault();
    setUnsaved(true);
    addEventListener("beforeunload", ask);
    return () => {
      setUnsaved(false);
      removeEventListener("beforeunload", ask);
    };
  }, [canSave, setUnsaved]);
  return (
    <form
      className="fill"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        onSave();
      }}
    >
      <div className="scroll">
        <fieldset className="field-pairs entry-fields" disabled={!canEdit}>
          {children}
        </fieldset>
      </div>
      {notice}
      <fieldset className="entry-actions row" disabled={!canEdit}>
        {onRemove && (
          <Button variant="danger" onClick={onRemove}>
            Remove
          </Button>
        )}
        <span className="grow" />
        {actions}
        <Button type="submit" variant="primary" disabled={!canSave}>
          Save
        </Button>
      </fieldset>
    </form>
  );
}
