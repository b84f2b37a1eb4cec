import { type FormEvent, lazy, Suspense, useState } from "react";

import type { Canvas } from "../../api/types";
import { Button } from "../../ui/Button";
import { TextField } from "../../ui/Field";
import { plural } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { useOutcome } from "../../ui/useOutcome";
import { addFile } from "../state/edits";
import { showMacro, useWorkspace, useWorkspaceState } from "../state/workspace";
import { EntryList } from "./EntryList";

const FileEditor = lazy(() => import("../editor/FileEditor"));

const folder = "macros/";
const warning = "Nodes that call its macros stop working. Undo brings the file back.";

export function Macros({ canvas }: { canvas: Canvas }) {
  const workspace = useWorkspace();
  const wanted = useWorkspaceState((state) => state.macro);
  const [adding, setAdding] = useState(false);
  const files = canvas.macro_files ?? [];
  const first = files[0] === undefined ? undefined : { path: files[0] };
  const place = adding ? undefined : wanted && files.includes(wanted.path) ? wanted : first;
  const problemsOf = (path?: string) => canvas.problems.filter(({ file }) => file === path);

  function open(path?: string) {
    setAdding(path === undefined);
    if (path !== undefined) showMacro(workspace, { path });
  }

  return (
    <EntryList
      entries={files.map((path) => ({
        name: path.slice(folder.length),
        detail: problemsOf(path).length > 0 ? plural(problemsOf(path).length, "problem") : "",
      }))}
      chosen={place?.path.slice(folder.length)}
      addLabel="New file"
      onChoose={(name) => open(name && folder + name)}
    >
      {place ? (
        <div className="fill">
          <Suspense fallback={<Pending />}>
            <FileEditor
              key={place.path}
              place={place}
              problems={canvas.problems}
              removal={{ warning }}
            />
          </Suspense>
          <div className="macro-problems" role="alert">
            {problemsOf(place.path).map((problem, index) => (
              <ProblemNotice
                key={index}
                banner
                problem={problem}
                onGoTo={(line, column) => showMacro(workspace, { path: place.path, line, column })}
              />
            ))}
          </div>
        </div>
      ) : (
        <NewMacroFile files={files} onAdded={open} />
      )}
    </EntryList>
  );
}

// Only a comment, since a macro of ours could take the name of a function or of another macro.
const firstText = "-- For example: CREATE MACRO euros(cents) AS round(cents / 100, 2);\n";

function NewMacroFile({ files, onAdded }: { files: string[]; onAdded: (path: string) => void }) {
  const workspace = useWorkspace();
  const [typed, setTyped] = useState("");
  const { attempt, busy, notice } = useOutcome({ banner: false });
  const name = typed.trim().replace(/\.sql$/, "");

  async function add() {
    const path = `${folder}${name}.sql`;
    if (!/^\w[\w-]*$/.test(name)) throw new Error("A name has only letters, digits, _ and -.");
    if (files.includes(path)) throw new Error(`There is already a file named ${path}.`);
    await addFile(workspace, path, firstText);
    onAdded(path);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    void attempt(add);
  }

  return (
    <form className="entry-fields grow stack" aria-label="New file" onSubmit={submit}>
      <p className="muted">
        A file in <code>{folder}</code> holds <code>CREATE MACRO</code> statements. The SQL of every
        node can call them.
      </p>
      <TextField
        label="File name"
        placeholder="money"
        disabled={!workspace.canEdit}
        value={typed}
        onChange={setTyped}
      />
      {notice}
      <div>
        <Button type="submit" variant="primary" busy={busy} disabled={!workspace.canEdit || !name}>
          Create
        </Button>
      </div>
    </form>
  );
}
