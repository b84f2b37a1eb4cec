import type { Canvas, Port, Source } from "../../api/types";
import { SelectField } from "../../ui/Field";
import { wiring } from "../canvas/actions";
import { newPort } from "../canvas/elements";
import { selfAndDescendants } from "../canvas/layout";
import { edit } from "../state/edits";
import { localName, useWorkspace } from "../state/workspace";

interface PortSelectorsProps {
  canvas: Canvas;
  /** A node, or the component's outputs. */
  target: string;
  ports: Port[];
  /** The label of a selector that makes a new port, if the target takes any. */
  addLabel?: string;
}

const nameOf = ({ node, output }: Source) => (node ? `${localName(node)}.${output}` : output);

/** The wires into a node, for the keyboard. */
export function PortSelectors({ canvas, target, ports, addLabel }: PortSelectorsProps) {
  const workspace = useWorkspace();
  const downstream = selfAndDescendants(canvas.nodes, target);
  const sources: Source[] = [
    ...canvas.inputs.map((output) => ({ output })),
    ...canvas.nodes
      .filter(({ id }) => !downstream.has(id))
      .flatMap(({ id, outputs }) => outputs.map(({ name }) => ({ node: id, output: name }))),
  ];
  const rows: Port[] = addLabel ? [...ports, { name: newPort }] : ports;

  function connect(port: string, chosen: string) {
    const from = sources.find((source) => nameOf(source) === chosen);
    void edit(workspace, [wiring(workspace, target, port, from)]);
  }

  return (
    <div className="port-selectors stack tight">
      {rows.map(({ name, from, inferred }) => (
        <SelectField
          key={name}
          label={name === newPort ? (addLabel ?? "") : name}
          hint={inferred && "Wired by its name in the code"}
          value={from ? nameOf(from) : ""}
          onChange={(chosen) => connect(name, chosen)}
        >
          {!inferred && <option value="">{name === newPort ? "Choose…" : "Not connected"}</option>}
          {[...new Set([...sources, ...(from ? [from] : [])].map(nameOf))].map((source) => (
            <option key={source}>{source}</option>
          ))}
        </SelectField>
      ))}
    </div>
  );
}
