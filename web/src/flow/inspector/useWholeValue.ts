import { useRef } from "react";

/**
 * For a value that is saved whole but changed in parts. A change builds on one that is still on its
 * way, as when a click both leaves a field and removes an item. It ends as `save` does.
 */
export function useWholeValue<T, Outcome>(saved: T, save: (value: T) => Promise<Outcome>) {
  const sent = useRef<T>(undefined);
  return async (change: (value: T) => T) => {
    const next = (sent.current = change(sent.current ?? saved));
    try {
      return await save(next);
    } finally {
      if (sent.current === next) sent.current = undefined;
    }
  };
}
