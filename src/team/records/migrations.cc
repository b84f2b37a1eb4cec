#include "team/records/migrations.h"

#include <array>

namespace weir::team {
namespace {

// Entry N turns format N into format N + 1. A released entry never changes. Times are milliseconds
// since 1970, with 0 for none.
constexpr std::array kMigrations = {
    R"sql(
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE users (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL COLLATE NOCASE UNIQUE,
  display_name TEXT NOT NULL,
  password TEXT NOT NULL,
  identity TEXT NOT NULL,
  is_admin INTEGER NOT NULL,
  disabled INTEGER NOT NULL,
  created INTEGER NOT NULL
);
CREATE UNIQUE INDEX users_by_identity ON users (identity) WHERE identity <> '';
CREATE TABLE groups (id TEXT PRIMARY KEY, name TEXT NOT NULL COLLATE NOCASE UNIQUE);
CREATE TABLE members (
  user TEXT NOT NULL REFERENCES users,
  group_id TEXT NOT NULL REFERENCES groups ON DELETE CASCADE,
  PRIMARY KEY (user, group_id)
) WITHOUT ROWID;
CREATE TABLE credentials (
  id TEXT PRIMARY KEY,
  user TEXT NOT NULL REFERENCES users,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  created INTEGER NOT NULL,
  expires INTEGER NOT NULL,
  last_used INTEGER NOT NULL,
  fingerprint TEXT NOT NULL UNIQUE
);
CREATE TABLE items (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  folder TEXT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  description TEXT NOT NULL,
  updated INTEGER NOT NULL,
  updated_by TEXT NOT NULL,
  folded TEXT NOT NULL,
  folded_name TEXT NOT NULL,
  UNIQUE (folder, kind, folded_name)
);
CREATE INDEX items_by_name ON items (kind, folded_name, folder, id, name);
INSERT INTO items VALUES ('root', 'folder', '', 'Workspace', '', unixepoch() * 1000, '', '', '');
CREATE TABLE grants (
  subject TEXT NOT NULL,
  folder TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
  level INTEGER NOT NULL,
  connect INTEGER NOT NULL,
  PRIMARY KEY (subject, folder)
) WITHOUT ROWID;
CREATE TABLE uses (
  item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
  used TEXT NOT NULL REFERENCES items,
  PRIMARY KEY (item, used)
) WITHOUT ROWID;
CREATE INDEX uses_by_used ON uses (used);
CREATE TABLE definitions (
  item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  text TEXT NOT NULL
);
CREATE TABLE datasources (
  item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  file TEXT NOT NULL,
  schema TEXT NOT NULL,
  rows INTEGER NOT NULL,
  written INTEGER NOT NULL,
  origin TEXT NOT NULL,
  origin_item TEXT NOT NULL,
  origin_scope TEXT NOT NULL,
  origin_subject TEXT NOT NULL
);
CREATE TABLE script_versions (
  item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
  version INTEGER NOT NULL,
  saved INTEGER NOT NULL,
  saved_by TEXT NOT NULL,
  sql TEXT NOT NULL,
  engine TEXT NOT NULL,
  connection TEXT NOT NULL,
  target_folder TEXT NOT NULL,
  target_name TEXT NOT NULL,
  tables TEXT NOT NULL,
  PRIMARY KEY (item, version)
);
CREATE TABLE runs (
  id TEXT NOT NULL UNIQUE,
  item TEXT NOT NULL REFERENCES items ON DELETE CASCADE,
  user TEXT NOT NULL,
  status TEXT NOT NULL,
  started INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  rows INTEGER NOT NULL,
  datasource TEXT NOT NULL,
  error TEXT NOT NULL,
  notes TEXT NOT NULL,
  cause TEXT NOT NULL,
  parent TEXT NOT NULL,
  step INTEGER NOT NULL,
  slot INTEGER NOT NULL,
  environment TEXT NOT NULL,
  node TEXT NOT NULL,
  interrupted INTEGER NOT NULL,
  attempts INTEGER NOT NULL,
  sources TEXT NOT NULL,
  number INTEGER PRIMARY KEY
);
CREATE INDEX runs_by_item ON runs (item, started);
CREATE INDEX runs_by_datasource ON runs (datasource, started) WHERE datasource <> '';
CREATE INDEX runs_by_parent ON runs (parent) WHERE step > 0;
CREATE INDEX unfinished_runs ON runs (item) WHERE ended = 0;
CREATE TABLE run_logs (
  run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
  text TEXT NOT NULL,
  findings TEXT NOT NULL
);
CREATE TABLE schedules (
  item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  cron TEXT NOT NULL,
  timezone TEXT NOT NULL,
  environment TEXT NOT NULL,
  user TEXT NOT NULL REFERENCES users,
  next INTEGER NOT NULL,
  switched_off TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX schedules_by_next ON schedules (next);
CREATE TABLE webhooks (
  item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE,
  url TEXT NOT NULL,
  user TEXT NOT NULL REFERENCES users,
  is_failing INTEGER NOT NULL
);
CREATE TABLE audit (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  user TEXT NOT NULL,
  address TEXT NOT NULL,
  event TEXT NOT NULL,
  item TEXT NOT NULL,
  path TEXT NOT NULL,
  details TEXT NOT NULL
);
CREATE TRIGGER audit_keeps_its_rows BEFORE DELETE ON audit
  BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_keeps_its_values BEFORE UPDATE ON audit
  BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
)sql",
    // Connections' settings are sealed, so a server that has the key finishes them as it starts.
    R"sql(
CREATE TABLE connections_of_format_1 (item TEXT PRIMARY KEY REFERENCES items ON DELETE CASCADE);
INSERT INTO connections_of_format_1 SELECT id FROM items WHERE kind = 'connection';
ALTER TABLE users ADD COLUMN awaits_approval INTEGER NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN changed TEXT NOT NULL DEFAULT '';
ALTER TABLE schedules ADD COLUMN off_since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN owes_webhook INTEGER NOT NULL DEFAULT 0;
ALTER TABLE schedules ADD COLUMN is_paused INTEGER NOT NULL DEFAULT 0;
UPDATE schedules SET off_since = unixepoch() * 1000 WHERE switched_off <> '';
CREATE INDEX schedules_that_owe_a_webhook ON schedules (item) WHERE owes_webhook;
ALTER TABLE webhooks ADD COLUMN attempted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN attempted_event TEXT NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN attempt_problem TEXT NOT NULL DEFAULT '';
)sql",
};

}  // namespace

void MigrateRecords(SqliteDatabase& database) {
  Migrate(database, kMigrations, "the data folder");
}

}  // namespace weir::team
