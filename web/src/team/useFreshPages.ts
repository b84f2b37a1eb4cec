import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { router } from "./routes";

/**
 * A page that has been left shows nothing again until the server has answered anew, since the
 * right to it may be gone. What a page has just put into the cache is kept for the next one.
 */
export function useFreshPages() {
  const queries = useQueryClient();
  useEffect(() => {
    let path = router.state.location.pathname;
    let earlier = new Set<unknown>();
    const unsubscribe = router.subscribe(({ location }) => {
      if (location.pathname === path) return;
      path = location.pathname;
      queries.removeQueries({ type: "inactive", predicate: (query) => earlier.has(query) });
      earlier = new Set(queries.getQueryCache().getAll());
    });
    // The browser keeps a whole page for its Back button, too.
    const onShow = ({ persisted }: PageTransitionEvent) => persisted && location.reload();
    addEventListener("pageshow", onShow);
    return () => {
      unsubscribe();
      removeEventListener("pageshow", onShow);
    };
  }, [queries]);
}
