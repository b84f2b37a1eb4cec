import { type FormEvent, useState } from "react";

import type { Automation, Item, Schedule } from "../../api/types";
import { Button } from "../../ui/Button";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { Checkbox } from "../../ui/Field";
import { Notice } from "../../ui/Notice";
import { StaleNotice } from "../../ui/StaleNotice";
import { hasEnvironments } from "../items/kinds";
import { useMe } from "../queries";
import { may } from "../rights";
import { SwitchedOffNotice, UnwrittenNotice } from "./notices";
import { TimingFields } from "./TimingFields";
import { type ScheduleFields, useAutomationChange } from "./useAutomationChange";
import { WebhookField } from "./WebhookField";
import { ownZone } from "./zones";

interface ScheduleFormProps {
  item: Item;
  automation: Automation;
  environment?: string;
  onClose: () => void;
}

function rightsInWords(schedule: Schedule | undefined, me: string, canSet: boolean) {
  if (schedule && schedule.by !== me) {
    const then = canSet ? "Once you save, it runs with yours." : "Changing it needs Edit.";
    return `It runs the saved version with ${schedule.by}’s rights. ${then}`;
  }
  return canSet
    ? "It runs the saved version with your rights, checked at each firing."
    : "Setting a schedule needs Run on the folder.";
}

/** A new schedule starts in the page's environment, unless datasources come only from others. */
function savedFields(item: Item, { schedule, datasources }: Automation, wanted = "") {
  const [first = wanted] = Object.keys(datasources);
  const environment = schedule?.environment ?? (datasources[wanted || "dev"] ? wanted : first);
  return {
    cron: schedule?.cron ?? "0 6 * * *",
    timezone: schedule?.timezone ?? ownZone(),
    environment: hasEnvironments(item) ? environment : undefined,
    enabled: schedule?.enabled ?? true,
  };
}

export function ScheduleForm({ item, automation, environment, onClose }: ScheduleFormProps) {
  const { schedule } = automation;
  const { user } = useMe();
  const { begun, change, loadTheirs } = useAutomationChange(item.id, automation);
  const [edits, setEdits] = useState<Partial<ScheduleFields>>({});
  const [url, setUrl] = useState("");
  const fields = { ...savedFields(item, begun, environment), ...edits };
  const edit = (more: typeof edits) => setEdits({ ...edits, ...more });
  const canSet = may(item.rights, schedule && schedule.by !== user.name ? "edit" : "run");

  function submit(event: FormEvent) {
    event.preventDefault();
    const webhook = (!automation.webhook && url.trim()) || undefined;
    if (!change.isPending) change.mutate({ webhook, schedule: fields }, { onSuccess: onClose });
  }

  return (
    <form className="dialog-form" onSubmit={submit}>
      <div className="dialog-body stack">
        {schedule?.switched_off && <SwitchedOffNotice schedule={schedule} />}
        {schedule?.paused && (
          <Notice tone="warning">
            It is paused, since this server was restored from a backup. Saving resumes it.
          </Notice>
        )}
        {(schedule ?? canSet) ? (
          <fieldset className="stack" disabled={!canSet}>
            <TimingFields timing={fields} readOnly={!canSet} onChange={edit} />
            <UnwrittenNotice
              environment={fields.environment || "dev"}
              counts={automation.datasources}
            />
            <Checkbox
              label="Switched on"
              checked={fields.enabled}
              onChange={(enabled) => edit({ enabled })}
            />
          </fieldset>
        ) : (
          <p>It has no schedule.</p>
        )}
        <p className="muted small">{rightsInWords(schedule, user.name, canSet)}</p>
        <WebhookField
          {...{ item, automation, url }}
          busy={change.isPending}
          onType={setUrl}
          onSet={(webhook) => change.mutate({ webhook }, { onSuccess: () => setUrl("") })}
        />
      </div>
      <div className="dialog-footer stack">
        {loadTheirs ? (
          <StaleNotice onLoad={loadTheirs} />
        ) : (
          change.error && <ErrorNotice error={change.error} />
        )}
        <div className="row">
          {schedule && canSet && (
            <Button
              variant="danger"
              onClick={() => change.mutate({ schedule: null }, { onSuccess: onClose })}
            >
              Remove the schedule
            </Button>
          )}
          <span className="grow" />
          <Button onClick={onClose}>{canSet ? "Cancel" : "Done"}</Button>
          {canSet && (
            <Button type="submit" variant="primary" busy={change.isPending}>
              Save
            </Button>
          )}
        </div>
      </div>
    </form>
  );
}
