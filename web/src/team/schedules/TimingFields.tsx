import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Options, SelectField, TextField } from "../../ui/Field";
import { capitalize } from "../../ui/format";
import { useDebounced } from "../../ui/useDebounced";
import { previewQuery } from "./queries";
import { formatFiring, knownZones } from "./zones";

const presets = {
  "Every 15 minutes": "*/15 * * * *",
  Hourly: "0 * * * *",
  Daily: "0 6 * * *",
  Weekdays: "0 6 * * 1-5",
  Weekly: "0 6 * * 1",
  Monthly: "0 6 1 * *",
};

interface Timing {
  cron: string;
  timezone: string;
  /** Undefined for what has no environments. */
  environment: string | undefined;
}

interface TimingFieldsProps {
  timing: Timing;
  readOnly: boolean;
  onChange: (change: Partial<Timing>) => void;
}

export function TimingFields({ timing, readOnly, onChange }: TimingFieldsProps) {
  const [zones] = useState(() => [...knownZones(), timing.timezone]);
  const set = (name: keyof Timing) => (value: string) => onChange({ [name]: value });
  return (
    <>
      <div className="timing-fields">
        <TextField
          label="Cron"
          className="input code"
          hint="Minute, hour, day, month, weekday"
          autoFocus
          required
          value={timing.cron}
          onChange={set("cron")}
        />
        <SelectField label="Time zone" value={timing.timezone} onChange={set("timezone")}>
          <Options values={zones} />
        </SelectField>
        {timing.environment !== undefined && (
          <TextField
            label="Environment"
            placeholder="dev"
            value={timing.environment}
            onChange={set("environment")}
          />
        )}
      </div>
      {!readOnly && (
        <div className="presets row wrap" role="group" aria-label="Presets">
          {Object.entries(presets).map(([name, cron]) => (
            <button
              key={name}
              type="button"
              className="button"
              aria-pressed={cron === timing.cron.trim()}
              onClick={() => set("cron")(cron)}
            >
              {name}
            </button>
          ))}
        </div>
      )}
      <Firings {...timing} />
    </>
  );
}

function Firings({ cron, timezone }: Timing) {
  const settled = useDebounced(cron.trim());
  const { data, error, isPlaceholderData } = useQuery({
    ...previewQuery(settled, timezone),
    enabled: settled !== "",
    placeholderData: keepPreviousData,
  });
  return (
    <div className="firings" role="status" aria-label="Next firings" aria-busy={isPlaceholderData}>
      {error && <p className="field-problem">{capitalize(error.message)}</p>}
      {data && !error && settled !== "" && (
        <>
          <div>
            <strong>{data.reading}</strong>
            <p className="muted small">The next firings, in {timezone}</p>
          </div>
          <ol className="figures small">
            {data.next.map((time) => (
              <li key={time}>{formatFiring(time, timezone)}</li>
            ))}
          </ol>
        </>
      )}
    </div>
  );
}
