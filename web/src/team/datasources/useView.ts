import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { body, isConflict, server } from "../../api/client";
import type { SavedView } from "../../api/types";
import { plainView, type View } from "../../rows/source";
import { mergeLists } from "../../ui/merge";
import { toastError } from "../../ui/Toasts";
import { useRefresh } from "../queries";

/** Equal as JSON for views that show the same. */
const normalized = ({ filters = [], sort = [], hidden = [] }: SavedView["view"]): View => ({
  filters: filters.map(({ column, op, value = "" }) => ({ column, op, value })),
  sort: sort.map(({ column, descending = false }) => ({ column, descending })),
  hidden: hidden.toSorted(),
});

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** The filters, order and hidden columns on a page, which began as the `saved` view, if any. */
export function useView(saved?: SavedView) {
  const [base, setBase] = useState(saved);
  const [wanted, setView] = useState<View>({ ...plainView, ...saved?.view });
  const before = normalized(base?.view ?? {});
  const update = useMutation({
    mutationFn(view: View) {
      const params = { query: { id: base?.item.id ?? "", seen: base?.version } };
      return body(server.PUT("/api/workspace/view", { params, body: { view } }));
    },
    onSuccess: setBase,
    onError: (error) => isConflict(error) || toastError(error),
    onSettled: useRefresh(),
  });

  function loadTheirs() {
    const [mine, theirs] = [normalized(wanted), normalized(saved?.view ?? {})];
    setView({
      filters: mergeLists(before.filters, mine.filters, theirs.filters),
      sort: isSame(mine.sort, before.sort) ? theirs.sort : mine.sort,
      hidden: mergeLists(before.hidden, mine.hidden, theirs.hidden),
    });
    setBase(saved);
    update.reset();
  }

  return {
    wanted,
    setView,
    canUpdate: (view: View) => !update.isPending && !isSame(normalized(view), before),
    update: (view: View) => update.mutate(view),
    /** Given once an update was refused for someone else's. */
    loadTheirs: isConflict(update.error) ? loadTheirs : undefined,
  };
}
