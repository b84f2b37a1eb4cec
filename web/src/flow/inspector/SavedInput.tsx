import { useEffect, useEffectEvent, useRef, useState } from "react";

import { SuggestInput, type SuggestInputProps } from "../../ui/SuggestInput";
import { toast } from "../../ui/Toasts";
import { useWorkspace } from "../state/workspace";

interface SavedInputProps extends Omit<
  SuggestInputProps,
  "onChange" | "onCommit" | "onLeave" | "onCancel"
> {
  /** Says whether it was saved, once `value` is up to date. */
  onSave: (text: string) => Promise<boolean>;
}

/**
 * Keeps what is typed as it is until Enter or until the field is left, and then saves it.
 * A run, a preview and a reload save it too.
 */
export function SavedInput({ value, onSave, ...rest }: SavedInputProps) {
  const { fields } = useWorkspace();
  const [typed, setTyped] = useState<string>();
  // The saved value that the typing started from, and the text that is on its way to the server.
  const base = useRef<string>(undefined);
  const sent = useRef<{ text: string; saved: Promise<boolean> }>(undefined);

  // Text that was refused is sent again only on purpose, not by leaving the field.
  const refused = useRef(false);

  function change(text: string) {
    refused.current = false;
    if (typed === undefined) base.current = value;
    setTyped(text);
  }

  async function commit(text: string) {
    if (text === sent.current?.text) return sent.current.saved;
    if (text === value && sent.current === undefined) {
      setTyped(undefined);
      return true;
    }
    const changedElsewhere = typed !== undefined && (base.current ?? value) !== value;
    base.current = undefined;
    setTyped(text);
    refused.current = changedElsewhere;
    if (changedElsewhere) {
      const now = value === "" ? "was cleared" : `became “${value}”`;
      toast("warning", `This value ${now} while you typed. Press Enter to save yours over it.`);
      return false;
    }
    const saving = (sent.current = { text, saved: onSave(text) });
    const saved = await saving.saved;
    if (sent.current === saving) sent.current = undefined;
    refused.current = !saved;
    // The query cache tells React of the new value in a task of its own.
    if (saved) setTimeout(() => setTyped((now) => (now === text ? undefined : now)));
    return saved;
  }

  const leave = async () => typed === undefined || (!refused.current && commit(typed));

  const save = useEffectEvent(leave);
  const isUnsaved = useEffectEvent(() => typed !== undefined && typed !== value);
  useEffect(() => {
    const field = { save: () => save(), isUnsaved: () => isUnsaved() };
    fields.add(field);
    return () => {
      fields.delete(field);
      // A field that is taken off the page, as by a click on a tab, gets no blur event.
      void save();
    };
  }, [fields]);

  return (
    <SuggestInput
      {...rest}
      value={typed ?? value}
      onChange={change}
      onCommit={commit}
      onLeave={leave}
      onCancel={() => setTyped(undefined)}
    />
  );
}
