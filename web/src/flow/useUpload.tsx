import { useState } from "react";

import { body, fileBody } from "../api/client";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { toast, toastError } from "../ui/Toasts";
import { useApi } from "./state/workspace";

const largeFile = 20_000_000;

/** `upload` gives the value for a file parameter. Render `question`: it asks before replacing. */
export function useUpload() {
  const api = useApi();
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState<{ name: string; answer: (replace: boolean) => void }>();

  async function upload(file: File) {
    const { name } = file;
    setBusy(true);
    try {
      const { names, versions } = await body(api.GET("/api/data"));
      const replace = names.includes(`data/${name}`);
      if (replace && !(await new Promise<boolean>((answer) => setAsking({ name, answer })))) {
        return undefined;
      }
      setAsking(undefined);
      if (file.size > largeFile) toast("info", `Uploading ${name}…`);
      const request = api.PUT("/api/data", {
        params: { query: { name, replace, version: versions?.[`data/${name}`] } },
        ...fileBody(file),
      });
      return (await body(request)).path;
    } catch (error) {
      toastError(error);
      return undefined;
    } finally {
      setAsking(undefined);
      setBusy(false);
    }
  }

  const question = asking && (
    <Dialog title="Replace the file?" onClose={() => asking.answer(false)}>
      <div className="dialog-body stack">
        <p>
          The project already has <code>data/{asking.name}</code>. Undo does not bring back a file
          that was replaced.
        </p>
        <div className="row">
          <span className="grow" />
          <Button onClick={() => asking.answer(false)}>Cancel</Button>
          <Button variant="primary" onClick={() => asking.answer(true)}>
            Replace
          </Button>
        </div>
      </div>
    </Dialog>
  );

  return { upload, busy, question };
}
