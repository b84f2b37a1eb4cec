import "./settings.css";

import { Dialog } from "../../ui/Dialog";
import { Pending } from "../../ui/Pending";
import { Tabs } from "../../ui/Tabs";
import { useHost } from "../host";
import { useCanvas } from "../state/queries";
import { settingsTabs, useWorkspace, useWorkspaceState } from "../state/workspace";
import { Connections } from "./Connections";
import { Discovery } from "./Discovery";
import { Extensions } from "./Extensions";
import { Macros } from "./Macros";
import { Variables } from "./Variables";

export function SettingsDialog() {
  const { store } = useWorkspace();
  const tab = useWorkspaceState((state) => state.settingsTab);
  const { data: canvas, error } = useCanvas();
  const host = useHost();
  const title = host ? "Flow settings" : "Project settings";
  if (!tab) return null;
  return (
    <Dialog
      size="large"
      title={title}
      onClose={() => store.setState({ settingsTab: undefined, macro: undefined })}
    >
      <Tabs
        label={title}
        names={settingsTabs}
        value={tab}
        onChange={(settingsTab) => store.setState({ settingsTab, macro: undefined })}
      >
        {!canvas && <Pending error={error} />}
        {canvas && tab === "Variables" && <Variables canvas={canvas} />}
        {canvas &&
          tab === "Connections" &&
          (host?.connections ?? <Connections environments={canvas.environments} />)}
        {canvas && tab === "Extensions" && <Extensions names={canvas.extensions} />}
        {canvas && tab === "Macros" && <Macros canvas={canvas} />}
        {canvas && tab === "Discovery" && <Discovery isOn={canvas.discovers ?? false} />}
      </Tabs>
    </Dialog>
  );
}
