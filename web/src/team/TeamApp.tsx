import "./team.css";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Activity, useState } from "react";
import { RouterProvider } from "react-router/dom";

import { useSignedOut } from "../api/client";
import type { User } from "../api/types";
import { UnreachablePage } from "../shell/Shell";
import { Pending } from "../ui/Pending";
import { SignInPage } from "./account/SignInPage";
import { SignIns } from "./account/signIns";
import { meQuery } from "./queries";
import { router } from "./routes";
import { useFreshPages } from "./useFreshPages";

/** When a sign-in expires, the page waits behind the form, so that no unsaved text is lost. */
export default function TeamApp({ oidc }: { oidc: boolean }) {
  const queries = useQueryClient();
  const signedOut = useSignedOut();
  const [signIns, setSignIns] = useState(0);
  const { data: me, error, refetch } = useQuery({ ...meQuery, enabled: !signedOut });
  useFreshPages();

  async function enter(user: User) {
    if (me && me.user.id !== user.id) return location.assign("/");
    if (new URLSearchParams(location.search).has("sign_in_error")) {
      await router.navigate(location.pathname, { replace: true });
    }
    setSignIns((count) => count + 1);
    await queries.fetchQuery(meQuery);
    useSignedOut.setState(false);
  }

  return (
    <>
      {signedOut && <SignInPage oidc={oidc} expired={me?.user} onSignedIn={enter} />}
      {!signedOut && !me && error && <UnreachablePage error={error} onRetry={refetch} />}
      {!signedOut && !me && !error && <Pending />}
      {me && (
        <Activity mode={signedOut ? "hidden" : "visible"}>
          <SignIns value={signIns}>
            <RouterProvider router={router} />
          </SignIns>
        </Activity>
      )}
    </>
  );
}
