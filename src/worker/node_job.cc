#include <fmt/core.h>

#include <condition_variable>
#include <thread>
#include <utility>

#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/hex.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "sql/dialect_traits.h"
#include "worker/accumulate/accumulate.h"
#include "worker/checks.h"
#include "worker/exact/kept_types.h"
#include "worker/formats/exact_parquet.h"
#include "worker/formats/export.h"
#include "worker/jobs.h"
#include "worker/parts/divided_tasks.h"
#include "worker/parts/partitioned_node.h"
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

protocol::TaskResult ResultOfFile(const std::string& path, const WrittenParquet& written) {
  if (StatFile(path).value_or(FileStatus()).size > 1U << 20U) StartSync(path);
  return {.rows = written.rows, .digest = DigestFile(path), .schema = written.schema};
}

protocol::TaskResult Export(Connection& connection, Relations& relations,
                            const protocol::Task& task) {
  const Statement query = relations.Query(task.relation);
  const std::vector<Column> columns = connection.Describe(query);
  CheckTypesKept(connection, query, columns, task.kept_types);
  std::vector<SheetQuery> sheets;
  for (const protocol::EarlierSheet& sheet : task.sheets)
    sheets.push_back({relations.Query(sheet.relation), lang::ReadSheetOptions(sheet.options)});
  protocol::TaskResult result = WriteExport(connection, query, task, std::move(sheets));
  result.schema = protocol::SchemaOf(columns);
  return result;
}

protocol::TaskResult WithSample(Connection& connection, const Statement& query, uint64_t rows) {
  protocol::TaskResult result{.rows = rows};
  if (rows == 0) return result;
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

bool HasManyPieces(const protocol::Relation& relation) {
  size_t files = 0;
  for (const protocol::NamedFile& file : relation.files) files += FindFiles(".", file.local).size();
  return relation.parts.size() > 1 || files > 1;
}

class TaskRunner {
 public:
  TaskRunner(Connection& connection, const protocol::NodeJob& job, PartCache* cache)
      : connection_(connection),
        job_(job),
        cache_(cache),
        relations_(connection, job.relations, cache) {
    if (cache != nullptr) divided_.emplace(connection, relations_, *cache);
  }

  protocol::NodeResult Run() {
    relations_.CreateViews(job_.views);
    protocol::NodeResult node = StoreAtOnce();
    if (!node.tasks.empty() && node.tasks.back().failure) return node;
    if (job_.partitioning && node.tasks.empty()) return node;
    std::vector<protocol::TaskResult> stored = std::exchange(node.tasks, {});
    bool passed = true;
    for (const protocol::Task& task : job_.tasks) {
      const bool stores = task.kind == protocol::Task::Kind::kStore;
      const bool exports = task.kind == protocol::Task::Kind::kExport ||
                           task.kind == protocol::Task::Kind::kStageTable;
      if ((exports && !passed) || (OnlyPlans() && !stores)) break;
      const size_t index = node.tasks.size();
      protocol::TaskResult& result = node.tasks.emplace_back(Catching([&] {
        if (!stores) return Do(task);
        protocol::TaskResult rows = index < stored.size() ? std::move(stored[index]) : Store(task);
        if (index == 0 && job_.accumulation)
          node.table = Accumulate(connection_, *job_.accumulation, task.path, rows);
        return Adopt(task, std::move(rows));
      }));
      const std::vector<Message> notes = relations_.TakeNotes();
      result.messages.insert(result.messages.begin(), notes.begin(), notes.end());
      if (result.failure && stores) break;
      passed &= Passed(result, task.kind, task.blocking);
    }
    if (divided_ && !job_.partitioning) node.effort = divided_->effort();
    return node;
  }

 private:
  bool OnlyPlans() const { return job_.reuse && job_.reuse->only_plans; }

  // The outputs that are not the work of one query each.
  protocol::NodeResult StoreAtOnce() {
    if (job_.accumulation && job_.accumulation->mode == TableMode::kPeriods)
      return {.tasks = {{}}};  // Each period was a job of its own.
    if (job_.partitioning) return StorePartitions(connection_, job_, cache_);
    if (job_.program) return {.tasks = RunInterpreted(connection_, job_)};
    return {};
  }

  static protocol::TaskResult Catching(const std::function<protocol::TaskResult()>& step) try {
    return step();
  } catch (const JobError& error) {
    return {.failure = error.failure()};
  } catch (const Error& error) {
    return {.failure = protocol::Failure{.message = error.what()}};
  }

  protocol::TaskResult Do(const protocol::Task& task) {
    switch (task.kind) {
      case protocol::Task::Kind::kStore:
        break;
      case protocol::Task::Kind::kStageTable:
        return StageTable(task);
      case protocol::Task::Kind::kTest:
        return Test(task);
      case protocol::Task::Kind::kMessage:
        return CollectMessages(connection_, relations_.Query(task.relation));
      case protocol::Task::Kind::kExport:
        return Export(connection_, relations_, task);
    }
    return {};
  }

  // Later tasks read what was stored.
  protocol::TaskResult Adopt(const protocol::Task& task, protocol::TaskResult result) {
    protocol::Relation stored{.schema = result.schema, .parts = result.parts};
    if (stored.parts.empty()) stored.parts.push_back({result.digest, task.path, result.rows});
    if (!OnlyPlans()) CheckStoredTypesKept(connection_, task, stored);
    relations_.Store(task.relation, std::move(stored));
    return result;
  }

  protocol::TaskResult Store(const protocol::Task& task) {
    const auto store_query = [&](const Statement& query) {
      const bool may_collate = relations_.MayCollate(task.relation);
      if (!OnlyPlans())
        return ResultOfFile(task.path,
                            WriteWithinMemory(connection_, query, may_collate, task.path));
      return protocol::TaskResult{.schema = ParquetFormat(connection_, query, may_collate).schema(),
                                  .parts = {{.object = RandomHex(16)}}};
    };
    if (!divided_) return StoreWhole(task);
    if (std::optional<protocol::TaskResult> result = divided_->Store(task, store_query))
      return std::move(*result);
    if (!OnlyPlans()) return StoreWhole(task);
    return store_query(relations_.inputs().WithNoRows(relations_.Outline(task.relation)));
  }

  protocol::TaskResult StoreWhole(const protocol::Task& task) {
    WrittenParquet written;
    relations_.Consume(task.relation, [&](const Statement& query) {
      const std::jthread syncing =
          relations_.ReadsFiles(task.relation) ? SyncWhileWritten(task.path) : std::jthread();
      written =
          WriteWithinMemory(connection_, query, relations_.MayCollate(task.relation), task.path);
    });
    return ResultOfFile(task.path, written);
  }

  protocol::TaskResult StageTable(const protocol::Task& task) {
    protocol::TaskResult result = Adopt(task, StoreWhole(task));
    result.digest =
        Digest(result.schema +
               connection_.FetchValue(
                   relations_.Query(task.relation)
                       .Within("SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM ")));
    return result;
  }

  protocol::TaskResult Test(const protocol::Task& task) {
    if (const auto failing = divided_ ? divided_->Test(task) : std::nullopt)
      return WithSample(connection_, failing->first, failing->second);
    const Statement query = relations_.Query(task.relation);
    return WithSample(
        connection_, query,
        std::stoull(connection_.FetchValue(query.Within("SELECT count(*)::VARCHAR FROM "))));
  }

  Connection& connection_;
  const protocol::NodeJob& job_;
  PartCache* cache_;
  Relations relations_;
  std::optional<DividedTasks> divided_;
};

}  // namespace

protocol::NodeResult RunNodeJob(Connection& connection, const protocol::NodeJob& job,
                                const std::function<void(protocol::FinishedPart)>& on_part) {
  const Stopwatch stopwatch;
  for (const protocol::ExtensionStep& step : job.extensions) connection.LoadExtension(step);
  for (const protocol::NamedSecret& secret : job.secrets) CreateSecret(connection, secret);
  std::optional<PartCache> cache;
  if (job.reuse && (job.partitioning || (job.accumulation && job.accumulation->parts.size() > 1) ||
                    std::ranges::any_of(job.relations, HasManyPieces)))
    cache.emplace(*job.reuse, on_part);
  protocol::NodeResult node;
  if (job.program && !job.partitioning && !job.accumulation) {
    node.tasks = RunInterpreted(connection, job);
  } else if (cache || !job.reuse || !job.reuse->only_plans) {
    node = TaskRunner(connection, job, cache ? &*cache : nullptr).Run();
  }
  const auto has_failed = [](const protocol::TaskResult& task) { return task.failure.has_value(); };
  for (const std::string& path : job.spent_files) {
    if (std::ranges::any_of(node.tasks, has_failed)) break;
    connection.CloseSharedFile(path);
    RemoveTree(path);
  }
  if (cache) node.parts_in_use = cache->KeysInUse();
  node.milliseconds = stopwatch.Milliseconds();
  return node;
}

}  // namespace weir::worker
