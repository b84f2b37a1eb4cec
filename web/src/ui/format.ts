export const formatCount = (count: number) => count.toLocaleString("en-US");

export function plural(count: number, noun: string) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(milliseconds: number) {
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatAge(time: string) {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ago` : `${Math.floor(hours / 24)} d ago`;
}

export function formatTime(time: string) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export function formatMinute(time: string) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A file's name at the start keeps its spelling. */
export const capitalize = (text: string) =>
  /^\S+\.\w/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);

const isApple = /Mac|iPhone|iPad/.test(globalThis.navigator?.platform ?? "");

/** A key with Ctrl, as this platform writes it. */
export const withCtrl = (key: string) => (isApple ? `⌘${key}` : `Ctrl+${key}`);
