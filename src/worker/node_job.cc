#include <fmt/core.h>

#include <condition_variable>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "sql/dialect_traits.h"
#include "worker/checks.h"
#include "worker/exact/kept_types.h"
#include "worker/formats/exact_parquet.h"
#include "worker/formats/export.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

// DuckDB cannot spill the group of rows that each thread is writing, and wide rows make it large.
WrittenParquet WriteWithinMemory(Connection& connection, const Statement& query, bool may_collate,
                                 const std::string& path) {
  try {
    return WriteParquet(connection, query, may_collate, path);
  } catch (const JobError& error) {
    if (!error.failure().out_of_memory || !connection.engine().governor().TryOneThread()) throw;
  }
  return WriteParquet(connection, query, may_collate, path, "FORMAT PARQUET, ROW_GROUP_SIZE 8192");
}

// The commit waits until the file is on disk, so the disk should work while the processors do.
std::jthread SyncWhileWritten(const std::string& path) {
  return std::jthread([path](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(100),
                             [&] { return stop.stop_requested(); })) {
      try {
        StartSync(path);
      } catch (const Error&) {
        // It is not there yet.
      }
    }
  });
}

protocol::TaskResult Store(Connection& connection, Relations& relations,
                           const protocol::Task& task) {
  WrittenParquet written;
  relations.Consume(task.relation, [&](const Statement& query) {
    const std::jthread syncing =
        relations.ReadsFiles(task.relation) ? SyncWhileWritten(task.path) : std::jthread();
    written = WriteWithinMemory(connection, query, relations.MayCollate(task.relation), task.path);
  });
  relations.Store(task.relation, task.path, written.schema);
  CheckStoredTypesKept(connection, task, written.schema);
  if (StatFile(task.path).value_or(FileStatus()).size > 1U << 20U) StartSync(task.path);
  return {.rows = written.rows, .digest = DigestFile(task.path), .schema = written.schema};
}

protocol::TaskResult Export(Connection& connection, const Statement& query,
                            const protocol::Task& task) {
  const std::vector<Column> columns = connection.Describe(query);
  CheckTypesKept(connection, query, columns, task.kept_types);
  protocol::TaskResult result = WriteExport(connection, query, task);
  result.schema = protocol::SchemaOf(columns);
  return result;
}

protocol::TaskResult StageTable(Connection& connection, Relations& relations,
                                const protocol::Task& task) {
  protocol::TaskResult result = Store(connection, relations, task);
  result.digest =
      Digest(result.schema +
             connection.FetchValue(
                 relations.Query(task.relation)
                     .Within("SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM ")));
  return result;
}

protocol::TaskResult Test(Connection& connection, const Statement& query) {
  protocol::TaskResult result;
  result.rows = std::stoull(connection.FetchValue(query.Within("SELECT count(*)::VARCHAR FROM ")));
  if (result.rows == 0) return result;
  result.sample.columns = connection.Describe(query);
  result.sample.rows = connection.Fetch(query.Within("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM ",
                                                     fmt::format(" LIMIT {}", kSampleRows)));
  return result;
}

protocol::TaskResult CollectMessages(Connection& connection, const Statement& query) {
  std::vector<std::string> names;
  for (const Column& column : connection.Describe(query)) names.push_back(column.name);
  MessageLog log(names);
  connection.Stream(query.Within("SELECT level::VARCHAR, message::VARCHAR FROM "),
                    [&](std::vector<Row> rows) {
                      for (Row& row : rows) log.Add(std::move(row[0]), std::move(row[1]));
                    });
  return std::move(log).Finish();
}

// An extension that does not know these refuses the secret, rather than log in with less.
std::string TlsOptions(const sql::Endpoint& login) {
  if (login.tls < sql::Tls::kRequire) return {};
  const sql::ExtensionTraits& extension = sql::TraitsOf(login.dialect).extension;
  if (login.tls == sql::Tls::kRequire) return fmt::format(", {}", extension.require_tls);
  return fmt::format(
      ", {} {}", extension.verify_tls,
      lang::QuoteText(login.tls_ca.empty() ? sql::kSystemAuthorities : login.tls_ca));
}

void CreateSecret(Connection& connection, const protocol::NamedSecret& secret) {
  const sql::Endpoint& login = secret.endpoint;
  try {
    connection.Execute(fmt::format(
        "CREATE TEMPORARY SECRET IF NOT EXISTS {} (TYPE {}, HOST {}, {}DATABASE {}, USER {}, "
        "PASSWORD {}{})",
        lang::QuoteName(secret.name), sql::TraitsOf(login.dialect).extension.name,
        lang::QuoteText(login.host), login.port == 0 ? "" : fmt::format("PORT {}, ", login.port),
        lang::QuoteText(login.database), lang::QuoteText(login.user),
        lang::QuoteText(login.password), TlsOptions(login)));
  } catch (const JobError&) {
    // DuckDB's message may quote the statement.
    throw JobError(fmt::format("the extension did not accept the secret {}", secret.name));
  }
}

protocol::TaskResult RunTask(Connection& connection, Relations& relations,
                             const protocol::Task& task) {
  try {
    switch (task.kind) {
      case protocol::Task::Kind::kStore:
        return Store(connection, relations, task);
      case protocol::Task::Kind::kStageTable:
        return StageTable(connection, relations, task);
      case protocol::Task::Kind::kTest:
        return Test(connection, relations.Query(task.relation));
      case protocol::Task::Kind::kMessage:
        return CollectMessages(connection, relations.Query(task.relation));
      case protocol::Task::Kind::kExport:
        return Export(connection, relations.Query(task.relation), task);
    }
  } catch (const JobError& error) {
    return {.failure = error.failure()};
  } catch (const Error& error) {
    return {.failure = protocol::Failure{.message = error.what()}};
  }
  return {};
}

}  // namespace

protocol::NodeResult RunNodeJob(Connection& connection, const protocol::NodeJob& job) {
  const Stopwatch stopwatch;
  for (const protocol::ExtensionStep& step : job.extensions) connection.LoadExtension(step);
  for (const protocol::NamedSecret& secret : job.secrets) CreateSecret(connection, secret);
  if (job.partitioning || job.program) {
    protocol::NodeResult node = job.partitioning
                                    ? RunPartitioned(connection, job)
                                    : protocol::NodeResult{RunInterpreted(connection, job)};
    node.milliseconds = stopwatch.Milliseconds();
    return node;
  }
  Relations relations(connection, job.relations);
  relations.CreateViews(job.views);
  protocol::NodeResult node;
  bool passed = true;
  for (const protocol::Task& task : job.tasks) {
    const bool exports = task.kind == protocol::Task::Kind::kExport ||
                         task.kind == protocol::Task::Kind::kStageTable;
    if (exports && !passed) break;
    protocol::TaskResult& result = node.tasks.emplace_back(RunTask(connection, relations, task));
    const std::vector<Message> notes = relations.TakeNotes();
    result.messages.insert(result.messages.begin(), notes.begin(), notes.end());
    if (result.failure && task.kind == protocol::Task::Kind::kStore) break;
    passed &= Passed(result, task.kind, task.blocking);
  }
  node.milliseconds = stopwatch.Milliseconds();
  return node;
}

}  // namespace weir::worker
