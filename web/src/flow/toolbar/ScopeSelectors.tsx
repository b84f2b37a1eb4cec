import { ChevronDown, GitBranch, Layers, type LucideIcon, Plus } from "lucide-react";
import { useState } from "react";

import { body, createApi, type Scope } from "../../api/client";
import type { Project } from "../../api/types";
import { Button } from "../../ui/Button";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "../../ui/Menu";
import { NameDialog } from "../../ui/NameDialog";
import { useCanvas } from "../state/queries";
import { useApi } from "../state/workspace";

interface SelectorProps {
  icon: LucideIcon;
  label: string;
  value: string;
  choices: string[];
  hintForNew: string;
  onChange: (name: string) => void;
  /** Throws if there can be none of that name. */
  onCreate: (name: string) => Promise<unknown>;
}

function Selector({ icon, label, value, choices, hintForNew, onChange, onCreate }: SelectorProps) {
  const [creating, setCreating] = useState(false);
  const title = `New ${label.toLowerCase()}`;
  return (
    <>
      <Menu
        trigger={
          <Button variant="quiet" icon={icon} title={label} aria-label={`${label}: ${value}`}>
            <span className="scope-name truncate">{value}</span>
            <ChevronDown className="muted" />
          </Button>
        }
      >
        <MenuChoices choices={[...choices, value]} value={value} onChange={onChange} />
        <MenuSeparator />
        <MenuItem icon={Plus} onSelect={() => setCreating(true)}>
          {title}…
        </MenuItem>
      </Menu>
      {creating && (
        <NameDialog
          title={title}
          hint={hintForNew}
          action="Create"
          onSubmit={(name) => onCreate(name).then(() => onChange(name))}
          onClose={() => setCreating(false)}
        />
      )}
    </>
  );
}

interface ScopeSelectorProps {
  project: Project;
  onChange: (scope: Scope) => void;
}

export function BranchSelector({ project, onChange }: ScopeSelectorProps) {
  const api = useApi();
  const branch = api.scope.branch ?? project.branch;
  if (branch === undefined) return null;
  return (
    <Selector
      icon={GitBranch}
      label="Branch"
      value={branch}
      choices={project.branches}
      hintForNew={`It starts at the last commit of ${branch}, in a worktree of its own.`}
      onChange={(name) =>
        onChange({ ...api.scope, branch: name === project.branch ? undefined : name })
      }
      onCreate={(name) => body(api.POST("/api/branches", { body: { name } }))}
    />
  );
}

export function EnvironmentSelector({ project, onChange }: ScopeSelectorProps) {
  const { scope } = useApi();
  const environments = useCanvas().data?.environments ?? [];
  async function tryOut(env: string) {
    const { problems, file } = await body(createApi({ ...scope, env }).GET("/api/flow"));
    if (problems.some(({ code }) => code === "unknown-environment")) {
      throw new Error(`This flow allows only the environments that ${file} lists. Add it there.`);
    }
  }
  return (
    <Selector
      icon={Layers}
      label="Environment"
      value={scope.env ?? project.environment}
      choices={[project.environment, ...environments]}
      hintForNew="It has its own results, exports and values of variables."
      onChange={(env) => onChange({ ...scope, env: env === project.environment ? undefined : env })}
      onCreate={tryOut}
    />
  );
}
