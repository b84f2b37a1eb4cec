import { useQuery } from "@tanstack/react-query";
import { Suspense, useEffect, useState } from "react";
import { Outlet, useLocation } from "react-router";

import { CrashGuard } from "../../shell/Shell";
import { Pending } from "../../ui/Pending";
import { SearchDialog } from "../explore/SearchDialog";
import { foldersQuery } from "../queries";
import { Rail } from "./Rail";
import { ServerNotices } from "./ServerNotices";

export function Layout() {
  const [searching, setSearching] = useState(false);
  const { data: folders, error, refetch } = useQuery(foldersQuery);
  const { pathname } = useLocation();
  const area = pathname.split("/")[1] || "folders";

  // The next page may be in a folder that was made or shared since the last.
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch, pathname]);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "k") return;
      event.preventDefault();
      if (!document.querySelector("[role=dialog]")) setSearching(true);
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div className="columns">
      <Rail area={area} onSearch={() => setSearching(true)} />
      <div className="fill">
        <ServerNotices />
        <CrashGuard key={area}>
          <Suspense fallback={<Pending />}>
            {folders ? <Outlet /> : <Pending error={error} />}
          </Suspense>
        </CrashGuard>
      </div>
      {searching && <SearchDialog onClose={() => setSearching(false)} />}
    </div>
  );
}
