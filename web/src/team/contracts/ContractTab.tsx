import "./contract.css";

import { useMutation } from "@tanstack/react-query";
import { ListChecks, Plus, ShieldCheck, WandSparkles } from "lucide-react";

import { isConflict } from "../../api/client";
import type { Datasource, Finding, Rule } from "../../api/types";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/EmptyState";
import { ErrorNotice } from "../../ui/ErrorNotice";
import { plural, withCtrl } from "../../ui/format";
import { Menu, MenuItem } from "../../ui/Menu";
import { Notice } from "../../ui/Notice";
import { Pending } from "../../ui/Pending";
import { StaleNotice } from "../../ui/StaleNotice";
import { toast } from "../../ui/Toasts";
import { useSaveKey } from "../../ui/useSaveKey";
import { may } from "../rights";
import { isError } from "./Findings";
import { RuleRow } from "./RuleRow";
import { newRule, ruleKinds } from "./rules";
import type { ContractDraft } from "./useContract";

interface ContractTabProps {
  datasource: Datasource;
  contract: ContractDraft;
}

export function ContractTab({ datasource: { item, columns }, contract }: ContractTabProps) {
  const { rules, findings, changed } = contract;
  const readOnly = !may(item.rights, "edit");
  const work = useMutation({
    async mutationFn(action: "propose" | "check" | "save") {
      const added = await contract[action]();
      if (added === 0) toast("neutral", "The data suggests no rule that the contract lacks.");
    },
  });
  const doing = work.isPending ? work.variables : undefined;
  const start = (action: NonNullable<typeof doing>) => () => !doing && work.mutate(action);
  useSaveKey(() => changed && start("save")());
  if (!rules) return <Pending error={contract.error} />;

  function change(next: Rule[]) {
    if (work.isError) work.reset();
    contract.change(next);
  }

  return (
    <>
      <div className="toolbar">
        {!readOnly && (
          <>
            <AddRule onAdd={(kind) => change([...rules, newRule(kind, columns)])} />
            <Button icon={WandSparkles} busy={doing === "propose"} onClick={start("propose")}>
              Propose from the current data
            </Button>
          </>
        )}
        <Button
          icon={ListChecks}
          busy={doing === "check"}
          disabled={rules.length === 0}
          onClick={start("check")}
        >
          Check now
        </Button>
        <SaveControls {...{ contract, readOnly }} busy={doing === "save"} onSave={start("save")} />
      </div>
      {contract.loadTheirs && doing !== "save" && (
        <StaleNotice banner onLoad={contract.loadTheirs} />
      )}
      {work.error && !isConflict(work.error) && <ErrorNotice error={work.error} banner />}
      <div role="status" aria-label="Check">
        {findings && <Verdict findings={findings} />}
      </div>
      {rules.length === 0 ? (
        <EmptyState icon={ShieldCheck} title="No contract">
          A contract’s rules are checked before each write. If the new rows break one, the old data
          is kept.
        </EmptyState>
      ) : (
        <div className="scroll" tabIndex={0}>
          <ol className="rules" aria-label="Rules">
            {rules.map((rule, index) => (
              <RuleRow
                key={index}
                {...{ rule, columns, readOnly }}
                number={index + 1}
                finding={findings && (findings.find((each) => each.rule === index) ?? "none")}
                onChange={(next) => change(rules.map((each) => (each === rule ? next : each)))}
                onRemove={() => change(rules.filter((each) => each !== rule))}
              />
            ))}
          </ol>
        </div>
      )}
    </>
  );
}

interface SaveControlsProps {
  contract: ContractDraft;
  readOnly: boolean;
  busy: boolean;
  onSave: () => void;
}

function SaveControls({ contract, readOnly, busy, onSave }: SaveControlsProps) {
  const { rules = [], changed, discard } = contract;
  const inForce = rules.length > 0 && `${plural(rules.length, "rule")} in force`;
  return (
    <div className="contract-saving row">
      <span className="save-state muted" role="status" aria-label="Save state">
        {changed ? "Unsaved changes" : inForce}
      </span>
      {changed && <Button onClick={discard}>Discard</Button>}
      {!readOnly && (
        <Button
          variant="primary"
          title={withCtrl("S")}
          busy={busy}
          disabled={!changed}
          onClick={onSave}
        >
          Save
        </Button>
      )}
    </div>
  );
}

function AddRule({ onAdd }: { onAdd: (kind: Rule["kind"]) => void }) {
  function add(kind: Rule["kind"]) {
    onAdd(kind);
    // The new rule is drawn, and the menu closed, by then.
    setTimeout(() => {
      document
        .querySelector<HTMLElement>(".rules > :last-child :is(select, input, summary)")
        ?.focus();
    });
  }
  return (
    <Menu trigger={<Button icon={Plus}>Add a rule</Button>}>
      {Object.entries(ruleKinds).map(([kind, label]) => (
        <MenuItem key={kind} onSelect={() => add(kind as Rule["kind"])}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}

function Verdict({ findings }: { findings: Finding[] }) {
  const errors = findings.filter(isError).length;
  const warnings = findings.length - errors;
  const counts = [errors && plural(errors, "error"), warnings && plural(warnings, "warning")];
  return (
    <Notice tone={errors > 0 ? "error" : warnings > 0 ? "warning" : "good"} banner>
      {findings.length === 0
        ? "The current rows keep every rule."
        : `The current rows give ${counts.filter(Boolean).join(" and ")}.`}
      {errors > 0 && " A write of such rows would be refused."}
    </Notice>
  );
}
