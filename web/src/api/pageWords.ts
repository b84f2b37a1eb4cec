// The server words its messages for the command line, and history keeps them so. Every answer
// passes through here, which names the page's controls in place of flags and keys of YAML.

const runAgain = "“Run again, even if valid” under Node actions";
const acceptDrift = "“Refresh and accept drift”";
const refreshInFull = "“Refresh in full…”";
const rebuild = "“Rebuild…” under States";

/** Tried in this order. A test looks for messages in the server's source that none of them fits. */
const phrases: [RegExp, string][] = [
  [/compute it again with 'weir run --force'/g, `choose ${runAgain}`],
  [/write the file anew with 'weir run --force'/g, `choose ${runAgain} to write the file anew`],
  [/compute it with 'weir run( --select [^']*)?'/g, "run the node to compute it"],
  [/fetch all with 'weir run --select [^']*', or give it keep: true/g, "run the node to fetch all"],
  [/\brun with --force/g, `choose ${runAgain}`],
  [/'keep: true' on the node, or 'weir run --keep all', stores/g, "a run from the editor stores"],
  [/'weir log' lists them/g, "History lists them"],
  [/run once with --rebuild [\w/-]*/g, `choose ${rebuild}`],
  [/\bwith (--rebuild [\w/-]+|'weir run --rebuild [^']*')/g, `with ${rebuild}`],
  [/'weir rollback --node \S+ --list' shows/g, "States lists"],
  [/'weir rollback --node [^']*'/g, "“Roll back…” under States"],
  [
    /give it to a node with 'weir tables [^']*', or delete it with 'weir tables [^']*'/g,
    "give it to a node or drop it, in the inspector while nothing is selected",
  ],
  [/name another environment with --env/g, "choose another environment"],
  [/--force computes an ordinary node again/g, `for an ordinary node, choose ${runAgain}`],
  [/\brun (once )?with --accept-drift/g, `choose ${acceptDrift} under Node actions`],
  [/refresh once with --accept-drift/g, `choose ${acceptDrift} once`],
  [/\bwith --accept-drift/g, `with ${acceptDrift}`],
  [/refresh once with --full-table (\w+)/g, `choose ${refreshInFull} once for $1`],
  [/refresh once with --full\b/g, `choose ${refreshInFull} once`],
  [/\bwith --full\b/g, `with ${refreshInFull}`],
  [/--full was given/g, "a full refresh was asked for"],
  [/'weir rollback --list' shows/g, "“Roll back…” lists"],
  [
    /run it with 'weir refresh', and read its file with 'weir query --db'/g,
    "open it and choose Refresh",
  ],
  [
    /give it a default, or pass --param \w+=VALUE/g,
    "give it a default, or a value in this environment, under Variables in the settings",
  ],
  [/raise memory_limit in the flow, or pass --memory-limit/g, "raise the flow’s memory limit"],
  [
    /an administrator can allow (it|them) with --[\w-]+( \w+=PATH)?/g,
    "ask an administrator to allow $1",
  ],
  [
    /an administrator can raise the server's --worker-memory/g,
    "ask an administrator for more memory",
  ],
  [
    /connections\.yaml has no connection ('[^']*')/g,
    "there is no connection $1 under Connections in the settings",
  ],
  [
    /add write to its capabilities in connections\.yaml/g,
    "tick “Exports may write to it” under Connections in the settings",
  ],
  [/add write to its capabilities/g, "tick “Flows may write to it” in the connection’s settings"],
  [/add in: \{(\S+): NODE\}/g, "choose a node for $1 under Inputs"],
  [/give the node params: .*?var\.(\w+).*?, and/g, "add a parameter $1 with that variable, and"],
  [
    /give the node in: \[(\S+)\], and write FROM \S+/g,
    "connect $1 under Inputs, and write the name of that input after FROM",
  ],
  [/connect it in the flow, under in:/g, "connect a node to it under Inputs"],
  [/add params: \{(\S+): …\} to this node/g, "give $1 a value under Parameters"],
  [
    /add (\w+): params\.\w+ under in:/g,
    "declare it with -- @param $1: text and write {{ $1 }}, which gives it a field under Parameters",
  ],
  [/it has cache: false/g, "“Run every time” is ticked"],
  [/and it lacks cache: true/g, "and “Run every time” is ticked"],
];

/** The fields that hold Weir's own sentences. */
const sentences = new Set([
  "message",
  "hint",
  "reason",
  "summary",
  "error",
  "problem",
  "stale",
  "unknown",
]);

/** The fields below which any name or text may be the user's. */
const usersOwn = new Set([
  "rows",
  "sample",
  "samples",
  "value",
  "default",
  "declaration",
  "settings",
  "options",
]);

export const reword = (text: string) =>
  phrases.reduce((now, [phrase, words]) => now.replace(phrase, words), text);

/** Rewords the sentences of an answer in place, and returns it. */
export function inPageWords<T>(answer: T): T {
  if (typeof answer !== "object" || answer === null) return answer;
  const fields = answer as Record<string, unknown>;
  for (const [key, value] of Object.entries(fields)) {
    if (typeof value === "string" && sentences.has(key)) fields[key] = reword(value);
    else if (!usersOwn.has(key)) inPageWords(value);
  }
  return answer;
}
