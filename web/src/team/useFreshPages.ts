import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { router } from "./routes";

/**
 * A page that has been left shows nothing again until the server has answered anew, since the
 * right to it may be gone. What the page that is being left has put into the cache stays for the next.
 */
export function useFreshPages() {
  const queries = useQueryClient();
  useEffect(() => {
    let page = { path: router.state.location.pathname, opened: 0 };
    const unsubscribe = router.subscribe(({ location }) => {
      if (location.pathname === page.path) return;
      queries.removeQueries({
        type: "inactive",
        predicate: ({ state }) => state.dataUpdatedAt <= page.opened,
      });
      page = { path: location.pathname, opened: Date.now() };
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
