#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/effort.h"
#include "base/rows.h"
#include "base/serialized_fields.h"
#include "protocol/accumulation.h"
#include "protocol/parts.h"
#include "protocol/relation.h"
#include "protocol/table_jobs.h"
#include "sql/endpoint.h"

// What `weir` asks of `weir-worker`, and what it hears back. Tables travel in files.

namespace weir::protocol {

struct ExtensionStep {
  std::string name;
  std::string repository;
  bool install = false;
  WEIR_FIELDS(name, repository, install)
};

// All that a confined worker may do.
struct Confinement {
  std::vector<std::string> readable;  // Files, or folders with all that is in them.
  std::vector<std::string> writable;  // Folders, which it makes.
  uint64_t memory_bytes = 0;
  bool is_trusted = false;  // It goes without Landlock where the kernel has none.
  bool is_background = false;
  bool is_fetcher = false;  // It runs no SQL of a user's in DuckDB, but for a DuckDB connection.
  bool network = false;
  std::vector<std::string> programs;  // Folders of interpreters. With any, it may start processes.
  std::vector<std::string> listable;  // Folders whose names it may see, at any depth.
  // A rule holds for a file, not for its name. This changes when a name may have another file.
  std::string stamp;
  std::string memory_hint;  // For a job that runs out of it.
  std::string death_hint;   // For one whose process dies.
  WEIR_FIELDS(readable, writable, memory_bytes, is_trusted, is_background, is_fetcher, network,
              programs, listable, stamp, memory_hint, death_hint)
};

struct MacroStep {
  std::string name;
  std::string statement;
  WEIR_FIELDS(name, statement)
};

// The first request to a worker.
struct Settings {
  std::string resources;  // Relative file names start here.
  std::string scratch;    // Where DuckDB spills.
  std::string timezone;
  std::string memory_limit;
  uint32_t parallel_jobs = 1;
  std::vector<ExtensionStep> extensions;
  std::string temporary;  // For files that outlive the worker; empty for the system's folder.
  std::optional<Confinement> confinement;
  bool is_publisher = false;      // Its one job is a PublishJob.
  std::vector<MacroStep> macros;  // Created before the first job that runs or binds a query.
  WEIR_FIELDS(resources, scratch, timezone, memory_limit, parallel_jobs, extensions, temporary,
              confinement, is_publisher, macros)
};

constexpr const char* kRowNumber = "file_row_number";

struct View {
  std::string schema;
  std::string name;
  uint32_t relation = 0;
  WEIR_FIELDS(schema, name, relation)
};

// The staged rows of another node, for a sheet that comes before a task's own.
struct EarlierSheet {
  uint32_t relation = 0;
  std::string options;  // Of that node's COPY.
  WEIR_FIELDS(relation, options)
};

struct Task {
  enum class Kind : uint8_t { kStore, kTest, kMessage, kExport, kStageTable };

  Kind kind = Kind::kStore;
  uint32_t relation = 0;
  bool blocking = true;  // A test whose failing rows stop the export.
  std::string path;
  std::string options;             // Of COPY.
  bool for_spreadsheet = false;    // A CSV file's text is kept from being taken for a formula.
  std::vector<Column> kept_types;  // Columns of numbers and dates that must not have become text.
  std::vector<EarlierSheet> sheets;
  WEIR_FIELDS(kind, relation, blocking, path, options, for_spreadsheet, kept_types, sheets)
};

// A login that an extension finds by name.
struct NamedSecret {
  std::string name;
  sql::Endpoint endpoint;
  WEIR_FIELDS(name, endpoint)
};

struct Interpreter {
  std::string language;
  std::string program;
  std::string runner_name;
  std::string runner;  // Its text.
  std::string fingerprint;
  WEIR_FIELDS(language, program, runner_name, runner, fingerprint)
};

// What makes a job a Python, R or JavaScript node's. The `sql` of its tasks' relations is its code.
struct Program {
  Interpreter interpreter;
  std::string name;  // Of its file.
  std::string path;
  std::string parameters;            // A query of one row; empty for none.
  std::vector<std::string> outputs;  // Those that `out` lists.
  std::string timezone;
  int64_t timeout_secs = 0;
  WEIR_FIELDS(interpreter, name, path, parameters, outputs, timezone, timeout_secs)
};

// Has the outputs computed once for each value of an input's column.
struct Partitioning {
  std::string slot;
  std::string column;
  uint32_t relation = 0;
  std::string version;     // Of that input.
  std::string rest;        // The digest of all else that decides the outputs.
  bool is_opaque = false;  // A macro may do what the parse trees of the outputs do not show.
  WEIR_FIELDS(slot, column, relation, version, rest, is_opaque)
};

// Tasks run in order. A failed store ends the job; a failed check only holds back the export, which
// for a database is staged as a stored result.
// Once a relation is stored, later tasks read the file.
struct NodeJob {
  std::vector<ExtensionStep> extensions;
  std::vector<NamedSecret> secrets;
  std::vector<Relation> relations;
  std::vector<Task> tasks;
  std::vector<View> views;
  std::optional<Program> program;
  std::optional<Partitioning> partitioning;
  std::optional<PartReuse> reuse;  // Without it, each output is one file at its task's path.
  std::optional<Accumulation> accumulation;  // Later tasks then read the table as the first output.
  // The files of its loads, to remove if it succeeds. A run of many periods cannot keep them open.
  std::vector<std::string> spent_files;
  WEIR_FIELDS(extensions, secrets, relations, tasks, views, program, partitioning, reuse,
              accumulation, spent_files)
};

struct ParseJob {
  std::vector<std::string> sql;
  WEIR_FIELDS(sql)
};

// Answers with a row for each of the settings' macros that cannot be used: its name, and why not.
struct MacroJob {
  template <class Archive>
  void serialize(Archive& /*archive*/) {}
};

// Streams the rows of the last relation.
struct QueryJob {
  std::vector<Relation> relations;
  std::vector<View> views;
  std::string database;  // A DuckDB file to query, read-only.
  std::optional<uint64_t> limit;
  bool as_json = false;  // Each value as JSON rather than as text.
  uint32_t longest = 0;  // If set, a value is cut to this many characters and an ellipsis.
  WEIR_FIELDS(relations, views, database, limit, as_json, longest)
};

constexpr uint32_t kShownCharacters = 2000;

// Positions in a table, counted from 0.
struct RowRange {
  uint64_t begin = 0;
  uint64_t end = 0;  // After the last.
  bool operator==(const RowRange&) const = default;
  WEIR_FIELDS(begin, end)
};

struct Comment {
  std::string column;  // Empty for the table's own.
  std::string text;
  WEIR_FIELDS(column, text)
};

using Comments = std::vector<Comment>;

struct TableToPublish {
  std::string name;
  std::optional<uint32_t> added;  // The relation with its new rows.
  // Whether the file has the table already, and it stays but for the `removed` rows.
  bool is_kept = false;
  std::vector<RowRange> removed;  // In order.
  uint64_t rows = 0;              // That it must have in the end.
  Comments comments;
  WEIR_FIELDS(name, added, is_kept, removed, rows, comments)
};

// Writes a new DuckDB file, or changes the copy of a published one that is at `path`.
struct PublishJob {
  std::vector<Relation> relations;
  std::vector<TableToPublish> tables;
  std::string path;
  std::string environment;
  std::string storage_version;
  std::string flow;     // As in a Manifest.
  bool erases = false;  // Clears the file of dead bytes, as a copy and a file to be copied need.
  WEIR_FIELDS(relations, tables, path, environment, storage_version, flow, erases)
};

struct Published {
  // For each table that lost rows: where the others were, in their new order.
  std::vector<std::vector<RowRange>> kept_rows;
  bool is_erased = false;  // Otherwise a copy must not be published, and a new file not copied.
  WEIR_FIELDS(kept_rows, is_erased)
};

// An S3 service and the keys to it. Empty for a web server.
struct Bucket {
  std::string endpoint;
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
  WEIR_FIELDS(endpoint, region, key_id, secret, session_token)
};

struct RemoteFile {
  std::string url;
  std::string etag;
  WEIR_FIELDS(url, etag)
};

struct RemoteFiles {
  std::vector<RemoteFile> files;
  WEIR_FIELDS(files)
};

// Finds what an http(s) URL, or an s3:// URL with wildcards, names.
struct ListJob {
  Bucket bucket;
  std::string pattern;
  WEIR_FIELDS(bucket, pattern)
};

// Downloads each file to its path, and fails if its ETag has changed.
struct FetchJob {
  Bucket bucket;
  std::vector<RemoteFile> files;
  std::vector<std::string> paths;
  WEIR_FIELDS(bucket, files, paths)
};

struct UploadJob {
  Bucket bucket;
  std::string url;
  std::string path;
  WEIR_FIELDS(bucket, url, path)
};

// A Trino or ClickHouse, and the schema in which Weir keeps results there.
struct Cluster {
  sql::Endpoint endpoint;
  std::string schema;
  int64_t timeout_secs = 0;
  WEIR_FIELDS(endpoint, schema, timeout_secs)
};

struct ClusterTask {
  Task::Kind kind = Task::Kind::kStore;
  bool blocking = true;
  std::string sql;  // The user's text starts its second line.
  std::string table;
  // The table is dropped at the end if it has this digest, since an earlier one has its rows.
  std::string known_digest;
  WEIR_FIELDS(kind, blocking, sql, table, known_digest)
};

// A node's queries, run in a cluster. A node that fails leaves no table.
struct ClusterNodeJob {
  Cluster cluster;
  std::vector<ClusterTask> tasks;
  WEIR_FIELDS(cluster, tasks)
};

// Answers with the names of the tables that it found, switched or dropped.
struct ClusterTablesJob {
  enum class Kind : uint8_t {
    kList,     // Also makes the working schema.
    kCheck,    // Fails unless each of `views` may be replaced.
    kPublish,  // Points each of `views` at its one of `tables`.
    kSweep,    // Drops those that start with `prefix`, but for `tables` and those that views read.
  };

  Kind kind = Kind::kList;
  Cluster cluster;
  std::vector<std::string> tables;
  std::string prefix;
  std::string schema;  // Of the views.
  std::vector<std::string> views;
  std::string environment;
  WEIR_FIELDS(kind, cluster, tables, prefix, schema, views, environment)
};

// Finds the columns of each relation in turn, with no row in those before it. One with only a
// `schema` has those columns, a query has them besides its own, and nothing is known of an empty
// one or of what reads it.
struct BindJob {
  std::vector<Relation> relations;
  WEIR_FIELDS(relations)
};

using Job =
    std::variant<Settings, ParseJob, NodeJob, QueryJob, PublishJob, ListJob, FetchJob, UploadJob,
                 LoadJob, ReadManifestJob, SealJob, WriteTableJob, CatalogJob, ClusterNodeJob,
                 ClusterTablesJob, BindJob, EndSnapshotJob, CarryOverJob, MacroJob>;

struct Request {
  uint64_t id = 0;
  Job job;
  // It starts at once, and takes none of the threads for `parallel_jobs`.
  bool runs_aside = false;
  WEIR_FIELDS(id, job, runs_aside)
};

struct Failure {
  std::string message;
  std::string hint;
  std::optional<uint64_t> offset;  // In the SQL of the relation that was asked for.
  bool out_of_memory = false;
  bool is_undecided = false;  // The database cannot say whether an earlier write happened.
  WEIR_FIELDS(message, hint, offset, out_of_memory, is_undecided)
};

struct TaskResult {
  std::optional<Failure> failure;
  uint64_t rows = 0;
  std::string digest;  // Of a stored file; of a staged table, of its rows in any order.
  std::string schema;
  Rows sample;  // A test's first failing rows.
  std::vector<Message> messages;
  // Known or finished parts that make up the output. Then nothing is at the task's path.
  std::vector<StoredPart> parts;
  WEIR_FIELDS(failure, rows, digest, schema, sample, messages, parts)
};

// For the tasks that ran.
struct NodeResult {
  std::vector<TaskResult> tasks;
  int64_t milliseconds = 0;
  Effort effort;
  std::vector<std::string> parts_in_use;  // The keys that the next run is likely to ask for.
  Accumulated table;
  WEIR_FIELDS(tasks, milliseconds, effort, parts_in_use, table)
};

// Of a load or a write.
struct Transferred {
  LoadedTable table;
  std::vector<Message> messages;
  int64_t milliseconds = 0;
  std::string moment;  // The same for all loads that saw one snapshot.
  // Of a flow's load that went on from its `before_parts`, and so has only the new rows: the tables
  // beside its own that say which earlier rows go.
  bool adds_to_parts = false;
  std::vector<std::string> removal_tables;
  WEIR_FIELDS(table, messages, milliseconds, moment, adds_to_parts, removal_tables)
};

struct Catalog {
  std::vector<LoadedColumn> entries;
  WEIR_FIELDS(entries)
};

struct BoundRelation {
  std::vector<Column> columns;  // None when they are not known.
  std::optional<Failure> failure;
  WEIR_FIELDS(columns, failure)
};

struct BoundRelations {
  std::vector<BoundRelation> relations;
  WEIR_FIELDS(relations)
};

struct ParseTrees {
  std::vector<std::string> trees;
  WEIR_FIELDS(trees)
};

struct Finished {
  template <class Archive>
  void serialize(Archive& /*archive*/) {}
};

// Every request gets one final reply.
struct Reply {
  using Body =
      std::variant<Finished, Failure, ParseTrees, NodeResult, Rows, RemoteFiles, Transferred,
                   Manifest, Catalog, BoundRelations, FinishedPart, Published>;

  uint64_t id = 0;
  Body body;
  WEIR_FIELDS(id, body)

  bool IsFinal() const {
    return !std::holds_alternative<Rows>(body) && !std::holds_alternative<FinishedPart>(body);
  }
};

}  // namespace weir::protocol
