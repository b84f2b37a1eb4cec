import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/**
 * How to start the system's Chromium, without its own traffic to the network. `preferred` names
 * programs to look for before the whole browser.
 */
export function chromiumOptions(...preferred) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath = [...preferred, "chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not on PATH. On Debian: apt install chromium");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    // Otherwise the headless shell rounds the widths of letters, and wraps lines elsewhere.
    "--font-render-hinting=none",
  ];
  return { executablePath, args };
}
