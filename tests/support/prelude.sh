# shellcheck shell=bash disable=SC2119,SC2120
# Shell functions for the text cases.

# A result as CSV.
csv() {
  weir show "$@" --format csv
}

# A query over the results, as CSV.
ask() {
  weir query "$@" --format csv
}

# Runs quietly, unless it fails.
run() {
  local said
  said=$(weir run "$@" 2>&1) || {
    echo "$said"
    return 1
  }
}

# Runs, and prints what became of each node on one line.
outcome() {
  weir run --json "$@" 2>/dev/null | jq -r '[.nodes[] | "\(.id):\(.status)"] | join(" ")'
}

# Runs a command with 1 GB of memory and 20 seconds of processor time for each process.
capped() {
  (ulimit -d 1000000 -t 20 && "$@")
}

# Each problem as FILE:LINE code.
problems() {
  weir check --json "$@" | jq -r '.problems[] | "\(.file):\(.line) \(.code)"'
}

# Tries each line of a file as the last line of nodes/t.sql, and prints "ok" or its problems' codes.
verdicts() {
  local head sql
  head=$(cat nodes/t.sql)
  while read -r sql; do
    printf '%s\n%s\n' "$head" "$sql" >nodes/t.sql
    weir run --json 2>/dev/null |
      jq -r 'if .status == "ok" then "ok" else [.problems[].code, (.nodes[].error // empty).message] | join(" ") end'
  done <"$1"
  return 0
}

# load TEXT [PARAMS] writes t.csv with printf, and then does as `loaded`.
load() {
  # shellcheck disable=SC2059
  printf -- "$1" >t.csv
  loaded "${2:-}"
}

# loaded [PARAMS] loads t.csv as the node t. Prints its error, or its warnings and rows.
loaded() {
  echo "nodes: [{id: t, template: load_csv, params: {path: t.csv, ${1:-}}}]" >flow.yaml
  weir run --json 2>/dev/null | jq -r '.problems[].message, (.nodes[] |
    if .error then "error: \(.error.message) \(.error.hint // "")" | rtrimstr(" ")
    else .messages[] | select(.level == "warning") | "warning: \(.message)" end)' && csv t
  return 0
}

# The types of the node t.
types() {
  weir query 'DESCRIBE t' --format json | jq -r 'map(.column_type) | join(" ")'
}

# The messages of the node t.
notes() {
  weir run --json 2>/dev/null | jq -r '.nodes[] | select(.id == "t") | .messages[].message'
}

# through TEMPLATE PARAMS [PORTS] sends the node s through a template, and prints the result. It
# then sends no rows through, and prints the result of that too.
through() {
  local input ports=${3:-source: INPUT}
  for input in s none; do
    cat >flow.yaml <<YAML
nodes:
  - {id: s}
  - {id: none, in: {s: s}}
  - {id: other}
  - {id: t, template: $1, in: {${ports/INPUT/$input}}, params: {$2}}
YAML
    run || return
    csv t
  done
}

# Runs SQL on the SQLite file app.db.
app() {
  sqlite3 app.db "$1"
}

# Refreshes, and prints the messages of the tables, or why it failed.
refresh() {
  weir refresh --json "$@" 2>/dev/null | jq -r '(.problems[], .nodes[].messages[], .nodes[].errors[]?).message'
}

# The ids of the published table incidents, on one line.
ids() {
  ask --db out.duckdb 'SELECT id FROM incidents ORDER BY id' | tail -n +2 | xargs
}

# What each column comes from, on one line and without the names of outputs.
origins() {
  local column
  for column in "$@"; do
    weir lineage "$column" --json | jq -r '
      def list(title): if length > 0 then " \(title) " + (map(sub("[.][^.]*"; "")) | join(" ")) else "" end;
      (.column | sub("[.][^.]*"; "")) + ":" + (.sources | list("from")) + (.filtered_by | list("by"))
        + (.unknown | list("unknown"))'
  done
}

# traced SQL COLUMN... makes SQL the node q, and prints the origins of those of its columns.
traced() {
  echo "$1" >nodes/q.sql
  shift
  origins "${@/#/q.}"
}

# exactly SQL makes that the node t, and prints its rows on one line, or its error and hint.
exactly() {
  mkdir -p nodes && echo "$1" >nodes/t.sql
  weir run --json 2>/dev/null | jq -r '.nodes[].error // empty | "\(.message); \(.hint)"' &&
    csv t | tail -n +2 | xargs
  return 0
}

# Runs, and prints the errors of its nodes.
errors() {
  weir run --json "$@" 2>/dev/null | jq -r '.nodes[] | select(.error) | "\(.id): \(.error.message)"'
  return 0
}

# Runs with parts of any size, and prints how much each node computed, or its error.
in_parts() {
  WEIR_PART_ROWS=1 weir run --json "$@" 2>/dev/null |
    jq -r '.nodes[] | select(.computed or .error) | "\(.id): \(.computed // .error.message)"'
}

# days N... writes in/N.csv for each, with five rows whose amounts are N0 to N4.
days() {
  local day
  mkdir -p in
  for day in "$@"; do (echo day,amount && seq -f "$day,$day%g" 0 4) >"in/$day.csv"; done
}

# keeps SETTINGS makes a flow whose node `kept` has these settings and reads t.csv through `t`.
keeps() {
  echo "nodes: [{id: t, kind: source, path: t.csv}, {id: kept, in: {t: t}, $1}${2:+, $2}]" >flow.yaml
}

# takes LINE... runs on a t.csv of these lines, and prints what the node `kept` says.
takes() {
  printf '%s\n' "$@" >t.csv
  says
}

# Runs, and prints the problems, and the messages and errors of the node `kept`.
says() {
  weir run --json "$@" 2>/dev/null | jq -r '.problems[].message, (.nodes[] | select(.id == "kept") |
    (select(.status != "ran" and .status != "failed") | .status), .messages[].message,
    (.errors[]? | "error: \(.message)"))'
  return 0
}

# The rows of a query, in order and on one line.
sorted() {
  ask "FROM ($1) ORDER BY ALL" "${@:2}" 2> >(grep -v ' is stale: ' >&2) | tail -n +2 | paste -sd ' '
}
