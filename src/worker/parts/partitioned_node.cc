#include "worker/parts/partitioned_node.h"

#include <fmt/core.h>

#include <list>

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "sql/facts.h"
#include "sql/increments/partition_traits.h"
#include "worker/jobs.h"
#include "worker/parts/division_plan.h"
#include "worker/parts/partition_rows.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

constexpr size_t kMostMergedMessages = 100;

size_t CountOutputs(const protocol::NodeJob& job) {
  return static_cast<size_t>(
      std::ranges::count(job.tasks, protocol::Task::Kind::kStore, &protocol::Task::kind));
}

// Of the outputs' SQL. A program has none.
std::vector<std::string> TreesOf(Connection& connection, const protocol::NodeJob& job) {
  protocol::ParseJob parse;
  for (size_t i = 0; !job.program && i < CountOutputs(job); ++i)
    parse.sql.push_back(job.relations[job.tasks[i].relation].sql);
  return RunParseJob(connection, parse).trees;
}

// Nothing if they may read any column of the table.
std::optional<std::vector<std::string>> ColumnsRead(const std::vector<std::string>& trees,
                                                    const std::string& table) {
  const auto is_it = [&](const sql::WholeTable& whole) { return SameWord(whole.name, table); };
  if (trees.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const std::string& tree : trees) {
    const sql::Facts facts = sql::DrawFacts(tree);
    if (facts.syntax_error || !facts.refusals.empty() ||
        std::ranges::any_of(facts.whole_tables, is_it))
      return std::nullopt;
    for (const std::string& name : facts.column_names) names.push_back(Lower(name));
  }
  return names;
}

class Partitioner {
 public:
  Partitioner(Connection& connection, const protocol::NodeJob& job, PartCache& cache)
      : connection_(connection), job_(job), cache_(cache) {}

  void Run(protocol::NodeResult& result) {
    trees_ = TreesOf(connection_, job_);
    const PartitionKeys::Sight sight{
        ColumnsRead(trees_, job_.partitioning.value().slot),
        job_.partitioning.value().is_opaque ||
            std::ranges::any_of(trees_, sql::increments::DependsOnRowOrder)};
    const PartitionKeys& keys = keys_.emplace(connection_, job_, cache_, sight);
    const Relations relations(connection_, job_.relations);
    for (size_t i = 0; i < CountOutputs(job_); ++i)
      outputs_.emplace_back(connection_, cache_, keys, i,
                            relations.MayCollate(job_.tasks[i].relation));
    std::vector<size_t> stale = IndexesBelow(keys.partitions().size());
    std::erase_if(stale, [&](size_t partition) {
      return std::ranges::all_of(outputs_, [&](auto& output) { return output.Has(partition); });
    });
    result.effort = {stale.size(), keys.partitions().size(), true};
    if (cache_.reuse().only_plans) return;
    if (keys.partitions().empty()) {
      ComputeAlone(0, keys.RowsOf({}), "no rows");
    } else if (!stale.empty() && (sight.sees_order || !ComputeTogether(stale))) {
      ComputeOneByOne(stale);
    }
    failed_task_ = 0;
    for (PartitionedOutput& output : outputs_) {
      result.tasks.push_back(output.Finish(job_.reuse.has_value()));
      ++failed_task_;
    }
  }

  size_t failed_task() const { return failed_task_; }
  std::vector<Message> TakeMessages() { return std::move(messages_); }

 private:
  // The node's outputs alone, with `input` for the partitioned one.
  protocol::NodeJob JobOn(protocol::Relation input) const {
    protocol::NodeJob job{.relations = job_.relations, .program = job_.program};
    job.relations.push_back(std::move(input));
    for (size_t i = 0; i < outputs_.size(); ++i) {
      job.tasks.push_back({.relation = job_.tasks[i].relation});
      for (protocol::TableBinding& table : job.relations[job_.tasks[i].relation].tables) {
        if (table.name == job_.partitioning.value().slot)
          table.relation = static_cast<uint32_t>(job.relations.size() - 1);
      }
    }
    return job;
  }

  // Its columns do not depend on its rows.
  bool IsOnePlainQuery() const {
    return !job_.program && !job_.partitioning.value().is_opaque && outputs_.size() == 1 &&
           !job_.relations[job_.tasks[0].relation].dynamic_pivot;
  }

  // If the query keeps the keys apart by itself, and shows each row's key.
  std::optional<sql::increments::Division> DivisionByKey(const Statement& outline,
                                                         const NamedInputs& inputs) try {
    sql::increments::Division division =
        DividerOf(outline.text(), inputs, connection_)
            .Divide(InputsToDivide(inputs, {{0, keys_.value().key().name}}));
    return division.key_column ? std::optional(std::move(division)) : std::nullopt;
  } catch (const sql::increments::Indivisible&) {
    return std::nullopt;
  }

  // One query for all of these keys, where that is sure to give what one for each does.
  bool ComputeTogether(const std::vector<size_t>& stale) try {
    const PartitionKeys& keys = keys_.value();
    if (!IsOnePlainQuery()) return false;
    const protocol::NodeJob job = JobOn({.sql = "FROM " + lang::QuoteName(keys.input().name)});
    Relations relations(connection_, job.relations, &cache_);
    relations.inputs().Add(keys.input());  // As the first, it gets the same name here.
    const Statement outline = relations.Outline(job.tasks[0].relation);
    const NamedInputs& inputs = relations.inputs();
    const std::optional<sql::increments::Division> division = DivisionByKey(outline, inputs);
    if (!division && !sql::increments::SuitsLateralJoin(trees_.at(0))) return false;
    const bool is_ordered = division && division->is_ordered;
    const auto query_on = [&](const std::string& rows) {
      return inputs.With(outline, [&](size_t i) { return i == 0 ? rows : inputs[i].AllRows(); })
          .Within(fmt::format("SELECT *, {} AS {} FROM ",
                              is_ordered ? "row_number() OVER ()" : "0::BIGINT", kPlaceColumn));
    };
    const std::vector<Column> columns = connection_.Describe(inputs.WithNoRows(outline));
    outputs_.front().Add(stale, columns,
                         division
                             ? keys.WithPartition(query_on(keys.RowsOf(stale)),
                                                  columns.at(division->key_column.value()).name)
                             : keys.ForEach(stale, query_on),
                         is_ordered);
    return true;
  } catch (const JobError&) {
    return false;  // One by one, the error names its key.
  }

  void ComputeOneByOne(const std::vector<size_t>& stale) {
    constexpr int64_t kMillisecondsAtRisk = 1000;
    const PartitionKeys& keys = keys_.value();
    // A scan of this skips the rows of other keys.
    const std::string sorted = connection_.Materialize(
        keys.WithPartition(keys.NumberedRowsOf(stale, kPlaceColumn), keys.key().name)
            .Within(fmt::format("SELECT * EXCLUDE ({}) FROM ", kPlaceColumn),
                    fmt::format(" ORDER BY {}, {}", kPartitionColumn, kPlaceColumn)));
    const auto keep_added = [&] {
      for (PartitionedOutput& output : outputs_) output.KeepAdded();
    };
    Stopwatch since_kept;
    for (const size_t partition : stale) {
      try {
        ComputeAlone(partition,
                     fmt::format("SELECT * EXCLUDE ({0}) {1} WHERE {0} = {2}", kPartitionColumn,
                                 sorted, partition),
                     keys.partitions()[partition].label);
      } catch (const JobError&) {
        keep_added();
        throw;
      }
      if (since_kept.Milliseconds() < kMillisecondsAtRisk) continue;
      keep_added();
      since_kept = {};
    }
  }

  [[noreturn]] static void FailFor(const std::string& label, protocol::Failure failure) {
    failure.message.insert(0, "for " + label + ": ");
    throw JobError(std::move(failure));
  }

  void ComputeAlone(size_t partition, const std::string& rows, const std::string& label) {
    protocol::NodeJob job = JobOn({.sql = rows, .may_collate = keys_.value().may_collate()});
    for (protocol::Task& task : job.tasks) task.path = connection_.engine().NewScratchPath();
    const protocol::NodeResult result = RunNodeJob(connection_, job, {});
    auto output = outputs_.begin();
    for (failed_task_ = 0; failed_task_ < result.tasks.size(); ++failed_task_) {
      const protocol::TaskResult& task = result.tasks[failed_task_];
      for (const Message& message : task.messages) Note(message, label);
      if (task.failure) FailFor(label, *task.failure);
    }
    for (failed_task_ = 0; failed_task_ < result.tasks.size(); ++failed_task_) {
      (output++)->Add(partition, job.tasks[failed_task_].path, result.tasks[failed_task_]);
      RemoveTree(job.tasks[failed_task_].path);
    }
    failed_task_ = 0;
  }

  void Note(Message message, const std::string& label) {
    if (message.level == MessageLevel::kOutput) message.text.insert(0, "for " + label + ": ");
    const auto is_same = [&](const Message& other) { return other.text == message.text; };
    if (messages_.size() < kMostMergedMessages && std::ranges::none_of(messages_, is_same))
      messages_.push_back(std::move(message));
  }

  Connection& connection_;
  const protocol::NodeJob& job_;
  PartCache& cache_;
  std::vector<std::string> trees_;
  std::optional<PartitionKeys> keys_;
  std::list<PartitionedOutput> outputs_;
  std::vector<Message> messages_;
  size_t failed_task_ = 0;
};

}  // namespace

protocol::NodeResult StorePartitions(Connection& connection, const protocol::NodeJob& job,
                                     PartCache* cache) {
  constexpr uint64_t kOneBatch = uint64_t{1} << 40U;
  PartCache unkept(
      {.path_prefix = connection.engine().NewScratchPath() + "-", .part_rows = kOneBatch}, {});
  Partitioner partitioner(connection, job, cache != nullptr ? *cache : unkept);
  protocol::NodeResult result;
  try {
    partitioner.Run(result);
  } catch (const JobError& error) {
    result = {.tasks = std::vector<protocol::TaskResult>(partitioner.failed_task() + 1)};
    result.tasks.back().failure = error.failure();
  }
  for (size_t i = 0; cache == nullptr && i < result.tasks.size(); ++i) {
    for (const protocol::StoredPart& part : std::exchange(result.tasks[i].parts, {})) {
      LinkOrCopy(part.path, job.tasks[i].path);
      result.tasks[i].digest = part.object;
    }
  }
  if (!result.tasks.empty()) result.tasks[0].messages = partitioner.TakeMessages();
  return result;
}

}  // namespace weir::worker
