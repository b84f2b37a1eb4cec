#include "store/migrations.h"

#include <array>

namespace weir::store {
namespace {

// Entry N turns format N into format N + 1. A released entry never changes.
constexpr std::array kMigrations = {
    R"sql(
CREATE TABLE results (
  id INTEGER PRIMARY KEY,
  key TEXT NOT NULL,
  recipe TEXT NOT NULL,
  checks TEXT NOT NULL
);
CREATE INDEX results_by_key ON results (key);
CREATE TABLE outputs (
  result INTEGER NOT NULL,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  version TEXT NOT NULL,
  object TEXT NOT NULL,
  schema TEXT NOT NULL,
  rows INTEGER NOT NULL,
  PRIMARY KEY (result, position)
) WITHOUT ROWID;
CREATE TABLE pointers (
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  node TEXT NOT NULL,
  result INTEGER NOT NULL,
  PRIMARY KEY (flow, environment, node)
) WITHOUT ROWID;
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  started INTEGER NOT NULL,
  milliseconds INTEGER NOT NULL,
  status TEXT NOT NULL,
  summary TEXT NOT NULL
);
CREATE TABLE run_nodes (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  report TEXT NOT NULL,
  sql TEXT NOT NULL,
  PRIMARY KEY (run, position)
);
CREATE TABLE verified (object TEXT PRIMARY KEY, identity TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE publications (
  path TEXT PRIMARY KEY,
  environment TEXT NOT NULL,
  key TEXT NOT NULL,
  identity TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE cache (key TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;
)sql",
    R"sql(
ALTER TABLE run_nodes ADD COLUMN node TEXT NOT NULL DEFAULT '';
UPDATE run_nodes SET node = json_extract(report, '$.id')
  WHERE json_extract(report, '$.status') <> 'blocked';
CREATE INDEX run_nodes_by_node ON run_nodes (node, run);
)sql",
    R"sql(
ALTER TABLE pointers ADD COLUMN previous INTEGER NOT NULL DEFAULT 0;
)sql",
    R"sql(
ALTER TABLE results ADD COLUMN replaced_in INTEGER NOT NULL DEFAULT 0;
UPDATE results SET replaced_in = (SELECT coalesce(max(id), 0) FROM runs);
UPDATE results SET recipe = substr(
  replace(replace(replace(replace(replace(replace(replace(char(10) || recipe,
    char(10) || 'its SQL', char(10) || 'sql'),
    char(10) || 'its code', char(10) || 'code'),
    char(10) || 'its interpreter, packages or modules', char(10) || 'interpreter'),
    char(10) || 'partition_by', char(10) || 'setting partition_by'),
    char(10) || 'the data of ', char(10) || 'datasource '),
    char(10) || 'the engine', char(10) || 'engine'),
    char(10) || 'the time zone', char(10) || 'timezone'), 2);
DELETE FROM publications;
ALTER TABLE publications ADD COLUMN flow TEXT NOT NULL DEFAULT '';
CREATE TABLE owners (place TEXT PRIMARY KEY, flow TEXT NOT NULL) WITHOUT ROWID;
INSERT OR IGNORE INTO owners SELECT 'outputs/' || node, flow FROM pointers
  JOIN (SELECT flow, max(id) AS last FROM runs GROUP BY flow) USING (flow) ORDER BY last DESC;
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL,
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  node TEXT NOT NULL,
  kind TEXT NOT NULL,
  state TEXT NOT NULL,
  destination TEXT NOT NULL,
  staged TEXT NOT NULL,
  target TEXT NOT NULL,
  details TEXT NOT NULL
);
CREATE TABLE retries (
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  run INTEGER NOT NULL,
  node TEXT NOT NULL,
  destination TEXT NOT NULL,
  is_owed INTEGER NOT NULL
);
ALTER TABLE results ADD COLUMN sources TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE runs ADD COLUMN sources TEXT NOT NULL DEFAULT 'unknown';
ALTER TABLE run_nodes ADD COLUMN sources TEXT NOT NULL DEFAULT 'unknown';
)sql",
    R"sql(
UPDATE results SET checks = json_remove(checks, '$.parts') WHERE checks <> '';
ALTER TABLE publications ADD COLUMN layout TEXT NOT NULL DEFAULT '[]';
ALTER TABLE publications ADD COLUMN is_new INTEGER NOT NULL DEFAULT 1;
CREATE TABLE parts (
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  node TEXT NOT NULL,
  key TEXT NOT NULL,
  object TEXT NOT NULL,
  rows INTEGER NOT NULL,
  unused_since INTEGER NOT NULL,
  sources TEXT NOT NULL,
  note BLOB NOT NULL,
  UNIQUE (flow, environment, node, key)
);
CREATE TABLE last_reads (
  flow TEXT NOT NULL,
  environment TEXT NOT NULL,
  node TEXT NOT NULL,
  result INTEGER NOT NULL,
  PRIMARY KEY (flow, environment, node)
) WITHOUT ROWID;
)sql",
};

}  // namespace

bool IsOutOfDate(SqliteDatabase& database) {
  Cursor cursor = database.Query("PRAGMA user_version");
  return cursor.Next() && static_cast<size_t>(cursor.Integer(0)) < kMigrations.size();
}

void Migrate(SqliteDatabase& database) {
  weir::Migrate(database, kMigrations, "the .weir folder");
}

}  // namespace weir::store
