import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link, useLocation } from "react-router";

import { body, server } from "../../api/client";
import type { Notices } from "../../api/types";
import { Button } from "../../ui/Button";
import { capitalize, plural } from "../../ui/format";
import { Notice } from "../../ui/Notice";
import { toastError } from "../../ui/Toasts";
import { addressOf } from "../items/kinds";
import { teamQuery, useMe, useRefresh } from "../queries";
import { pace } from "../runs/queries";
import { SwitchOffReason } from "../schedules/notices";

const noticesQuery = teamQuery(["notices"], () => body(server.GET("/api/workspace/notices")));

const mostNamed = 3;

/** Across every page: what keeps work from being done while nobody watches. */
export function ServerNotices() {
  const { data, refetch } = useQuery({ ...noticesQuery, refetchInterval: pace(false) });
  const { pathname } = useLocation();
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch, pathname]);
  return (
    <div role="status" aria-label="Notices">
      {data?.trouble && (
        <Notice tone="error" banner>
          {capitalize(data.trouble)}. Runs and uploads fail until that is put right.
        </Notice>
      )}
      {data && data.paused > 0 && <Paused count={data.paused} />}
      {data && <SwitchedOff {...data} />}
    </div>
  );
}

function Paused({ count }: { count: number }) {
  const { user } = useMe();
  const resume = useMutation({
    mutationFn: () => body(server.POST("/api/admin/schedules/resume")),
    onSuccess: useRefresh(),
    onError: toastError,
  });
  const action = user.is_admin && (
    <Button busy={resume.isPending} onClick={() => resume.mutate()}>
      Resume the schedules
    </Button>
  );
  return (
    <Notice tone="warning" banner action={action}>
      This server was restored from a backup, with {plural(count, "schedule")} paused.{" "}
      {user.is_admin
        ? "Resume them only if the original has stopped: both would write to the same databases."
        : "An administrator can resume them."}
    </Notice>
  );
}

/** Once dismissed, it stays away in this browser until another schedule is switched off. */
function SwitchedOff({ switched_off, hidden, latest }: Notices) {
  const key = `weir.dismissed.${useMe().user.id}`;
  const [dismissed, setDismissed] = useState(() => localStorage.getItem(key) ?? "");
  if (!latest || latest <= dismissed) return null;
  const unnamed = switched_off.length - mostNamed;
  const dismiss = () => {
    localStorage.setItem(key, latest);
    setDismissed(latest);
  };
  return (
    <Notice tone="warning" banner action={<Button onClick={dismiss}>Dismiss</Button>}>
      {switched_off.slice(0, mostNamed).map((schedule) => (
        <p key={schedule.item.id}>
          Your schedule of{" "}
          <Link className="link" to={addressOf(schedule.item)}>
            {schedule.item.name}
          </Link>{" "}
          is switched off, because <SwitchOffReason schedule={schedule} />.
        </p>
      ))}
      {unnamed > 0 && (
        <Link className="link" to="/schedules">
          And {plural(unnamed, "more schedule")}
        </Link>
      )}
      {hidden > 0 && (
        <p>
          Someone’s change has switched off {plural(hidden, "schedule")} of yours, in a folder that
          you cannot see. Ask an administrator.
        </p>
      )}
    </Notice>
  );
}
