import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useId } from "react";

import { body, server } from "../../api/client";
import type { Automation, Item, WebhookDelivery } from "../../api/types";
import { Button } from "../../ui/Button";
import { Field } from "../../ui/Field";
import { formatTime } from "../../ui/format";
import { byId } from "../queries";
import { may } from "../rights";
import { automationQuery } from "./queries";

interface WebhookFieldProps {
  item: Item;
  automation: Automation;
  /** The address that is being typed. */
  url: string;
  busy: boolean;
  onType: (url: string) => void;
  /** An empty address removes the webhook. */
  onSet: (url: string) => void;
}

/** It can be saved by itself, since a group may have a webhook and no schedule. */
export function WebhookField({ item, automation, url, busy, onType, onSet }: WebhookFieldProps) {
  const { webhook, may_set_webhook, last_delivery } = automation;
  const id = useId();
  const canEdit = may(item.rights, "edit");
  const send = () => url.trim() && onSet(url.trim());
  if (!webhook && !canEdit) return null;

  const hint = may_set_webhook
    ? "Told of each failure, of the recovery, and of a switch-off. Only its host is shown again."
    : canEdit && "On this server only an administrator may give one.";
  return (
    <div className="webhook stack tight">
      <Field id={id} label="Webhook" hint={hint}>
        {webhook ? (
          <div className="row wrap">
            <output id={id} className="grow truncate">
              Posts to <code>{webhook}</code>
            </output>
            {canEdit && <Button onClick={() => onSet("")}>Remove the webhook</Button>}
          </div>
        ) : (
          <div className="row">
            <input
              id={id}
              className="input"
              placeholder="https://…"
              aria-describedby={`${id}-note`}
              autoComplete="off"
              spellCheck={false}
              disabled={!may_set_webhook}
              value={url}
              onChange={({ target }) => onType(target.value)}
              onKeyDown={(event) => {
                if (event.key !== "Enter") return;
                event.preventDefault();
                send();
              }}
            />
            <Button disabled={!url.trim()} busy={busy} onClick={send}>
              Set the webhook
            </Button>
          </div>
        )}
      </Field>
      {webhook && <LastDelivery item={item} delivery={last_delivery} canTest={canEdit} />}
    </div>
  );
}

const events: Record<WebhookDelivery["event"], string> = {
  failure: "News of a failure",
  recovery: "News of a recovery",
  switched_off: "News of a switch-off",
  test: "A test",
};

function inWords({ event, at, problem }: WebhookDelivery) {
  const outcome = problem ? `was not delivered: ${problem}` : "was delivered";
  return `${formatTime(at)} · ${events[event]} ${outcome}.`;
}

function LastDelivery(props: { item: Item; delivery?: WebhookDelivery; canTest: boolean }) {
  const { item, delivery, canTest } = props;
  const queries = useQueryClient();
  const test = useMutation({
    mutationFn: () => body(server.POST("/api/workspace/webhook/test", byId(item.id))),
    onSettled: () => queries.invalidateQueries({ queryKey: automationQuery(item.id).queryKey }),
  });
  const tone = (test.error ?? delivery?.problem) ? "field-problem" : "muted";
  return (
    <div className="row">
      <p className={`grow small ${tone}`} role="status" aria-label="Last delivery">
        {test.error?.message ?? (delivery ? inWords(delivery) : "Nothing has been sent to it yet.")}
      </p>
      {canTest && (
        <Button busy={test.isPending} onClick={() => test.mutate()}>
          Send a test
        </Button>
      )}
    </div>
  );
}
