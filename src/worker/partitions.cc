// A partitioned node's outputs are its parts one after another, in the order of their keys. The
// result lists each part's digest and number of rows, so that the next run can copy those rows.

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/formats/collations.h"
#include "worker/formats/exact_parquet.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostPartitions = 10'000;
constexpr size_t kMostMergedMessages = 100;

std::string Listed(const std::vector<Column>& columns) {
  std::vector<std::string> described;
  for (const Column& column : columns) described.push_back(column.name + " " + column.type);
  return Join(described, ", ");
}

// Two such values can differ in their tag or type, and have the same text.
bool HasAmbiguousText(const Column& column) {
  const auto is_tagged = [](const lang::Type& type) { return IsOneOf(type.name, "union variant"); };
  return lang::FindType(lang::ParseType(column.type), is_tagged) != nullptr;
}

class Partitioner {
 public:
  Partitioner(Connection& connection, const protocol::NodeJob& job)
      : connection_(connection), job_(job), partitioning_(job.partitioning.value()) {
    const auto outputs = static_cast<size_t>(
        std::ranges::count(job.tasks, protocol::Task::Kind::kStore, &protocol::Task::kind));
    collected_.resize(outputs);
    std::vector<uint64_t> first(outputs);
    for (const Json& part :
         Json::parse(partitioning_.before_parts.empty() ? "[]" : partitioning_.before_parts)) {
      for (size_t i = 0; i < outputs; ++i) {
        const uint64_t rows = part.at("rows").at(i);
        before_[part.at("digest")].emplace_back(first[i], rows);
        first[i] += rows;
      }
    }
  }

  // Replaces the queries of the job's outputs with all of their parts.
  void Run(protocol::NodeJob& whole, protocol::NodeResult& result) {
    const std::vector<Row> keys = Split();
    size_t computed = 0;
    for (size_t part = 0; part < std::max<size_t>(1, keys.size()); ++part) {
      const std::string digest = keys.empty() ? "" : keys[part][1].value();
      key_ =
          keys.empty() ? "no rows" : partitioning_.column + " = " + keys[part][0].value_or("NULL");
      parts_.push_back({{"digest", digest}, {"rows", Json::array()}});
      const auto known = before_.find(digest);
      known != before_.end() ? Copy(known->second) : Compute(part + 1);
      computed += known != before_.end() || keys.empty() ? 0 : 1;
    }
    for (size_t i = 0; i < collected_.size(); ++i)
      whole.relations[job_.tasks[i].relation] = {.sql = collected_[i].rows, .may_collate = true};
    messages_.push_back({MessageLevel::kInfo, fmt::format("computed {} of {}", computed,
                                                          Counted(keys.size(), "partition"))});
    result.parts = parts_.dump();
  }

  size_t failed_task() const { return failed_task_; }
  std::vector<Message> TakeMessages() { return std::move(messages_); }

 private:
  struct Collected {
    std::string rows;
    std::vector<Column> columns;
    std::string key;  // Of its first part.
    bool is_empty = true;

    std::string table() const { return rows.substr(std::string_view("FROM ").size()); }
  };

  // Each key as text, with a digest of its rows in their order.
  std::vector<Row> Split() {
    Relations relations(connection_, job_.relations);
    input_may_collate_ = relations.MayCollate(partitioning_.relation);
    const Statement source = relations.Query(partitioning_.relation).text();
    const std::vector<Column> columns = connection_.Describe(source);
    const std::string input = connection_.Materialize(source);
    std::vector<std::string> names;
    std::string types =
        Listed(columns) + Join(CollatedConstants(connection_, source, columns), "\n");
    for (const Column& column : columns) names.push_back(column.name);
    if (std::ranges::none_of(
            names, [&](const std::string& name) { return SameWord(name, partitioning_.column); })) {
      throw JobError(fmt::format("its input '{}' has no column '{}' to partition by",
                                 partitioning_.slot, partitioning_.column),
                     Suggest(partitioning_.column, names));
    }
    const std::string key = lang::QuoteName(partitioning_.column);
    split_ = connection_.Materialize(fmt::format(
        R"(SELECT *, dense_rank() OVER (ORDER BY {0} NULLS LAST) AS "weir part", )"
        R"(row_number() OVER (PARTITION BY {0} ORDER BY "weir row") AS "weir place" )"
        R"(FROM (SELECT *, row_number() OVER () AS "weir row" {1}) ORDER BY "weir part", "weir place")",
        key, input));
    connection_.Execute("DROP TABLE " + input.substr(std::string_view("FROM ").size()));
    std::vector<std::string> values = {R"("weir place")"};
    for (const std::string& name : names) values.push_back(lang::QuoteName(name));
    std::vector<Row> keys = connection_.Fetch(fmt::format(
        R"(SELECT any_value(k)::VARCHAR, md5({} || sum(h >> 64) || ' ' || sum(h % (1::UHUGEINT << 64))) )"
        R"(FROM (SELECT {} AS k, "weir part" AS p, md5_number(json_array({}::VARCHAR)) AS h {}) GROUP BY p ORDER BY p LIMIT {})",
        lang::QuoteText(types), key, Join(values, "::VARCHAR, "), split_, kMostPartitions + 1));
    if (keys.size() > kMostPartitions)
      throw JobError("a node has at most 10,000 partitions", "partition it by a coarser column");
    if (std::ranges::any_of(columns, HasAmbiguousText)) {
      for (size_t part = 0; part < keys.size(); ++part)
        keys[part][1] = Digest(keys[part][1].value() + DigestStored(part + 1));
    }
    return keys;
  }

  std::string RowsOf(size_t part) const {
    return fmt::format(
        R"(SELECT * EXCLUDE ("weir row", "weir part", "weir place") {} WHERE "weir part" = {})",
        split_, part);
  }

  // A stored file holds every value with its type.
  std::string DigestStored(size_t part) {
    const std::string path = connection_.engine().NewScratchPath();
    WriteParquet(connection_, RowsOf(part), false, path);
    std::string digest = DigestFile(path);
    RemoveTree(path);
    return digest;
  }

  // Another language knows a type only by its values: NULLs fit any, and whole numbers a DOUBLE.
  bool Fit(Collected& all, const std::vector<Column>& columns, const std::string& rows) {
    if (!std::ranges::equal(all.columns, columns, {}, &Column::name, &Column::name)) return false;
    for (size_t i = 0; i < columns.size(); ++i) {
      std::string& type = all.columns[i].type;
      const std::string name = lang::QuoteName(columns[i].name);
      const auto holds = [&](const std::string& from, const std::string& to,
                             const std::string& query) {
        return from == to || from == "\"NULL\"" ||
               (from == "BIGINT" && to == "DOUBLE" &&
                connection_
                    .Fetch(fmt::format(
                        "SELECT '' FROM ({0}) WHERE {1}::DOUBLE::HUGEINT <> {1} LIMIT 1", query,
                        name))
                    .empty());
      };
      if (holds(columns[i].type, type, rows)) continue;
      if (!holds(type, columns[i].type, all.rows)) return false;
      type = columns[i].type;
      connection_.Execute(fmt::format("ALTER TABLE {} ALTER {} TYPE {}", all.table(), name, type));
    }
    return true;
  }

  void Add(size_t output, const std::string& rows, uint64_t count) {
    const std::vector<Column> columns = connection_.Describe(rows);
    Collected& all = collected_[output];
    parts_.back()["rows"].push_back(count);
    if (all.rows.empty() || (all.is_empty && count > 0)) {
      all = {connection_.Materialize(rows), columns, key_, count == 0};
      return;
    }
    if (count == 0) return;
    if (!Fit(all, columns, rows)) {
      throw JobError(fmt::format("for {} it gives the columns ({}), but for {} ({})", key_,
                                 Listed(columns), all.key, Listed(all.columns)),
                     "give every partition the same columns and types");
    }
    connection_.Execute(fmt::format("INSERT INTO {} {}", all.table(), rows));
  }

  void Copy(const std::vector<std::pair<uint64_t, uint64_t>>& ranges) {
    for (size_t i = 0; i < ranges.size(); ++i) {
      const protocol::Relation& stored = partitioning_.before.at(i);
      const auto [first, count] = ranges[i];
      Add(i,
          fmt::format("FROM ({}) LIMIT {} OFFSET {}", ReadParquet(stored.path, stored.schema),
                      count, first),
          count);
    }
  }

  void Compute(size_t part) {
    protocol::NodeJob one{.relations = job_.relations, .program = job_.program};
    one.relations.push_back({.sql = RowsOf(part), .may_collate = input_may_collate_});
    for (size_t i = 0; i < collected_.size(); ++i) {
      one.tasks.push_back(
          {.relation = job_.tasks[i].relation, .path = connection_.engine().NewScratchPath()});
      for (protocol::TableBinding& table : one.relations[job_.tasks[i].relation].tables) {
        if (table.name == partitioning_.slot)
          table.relation = static_cast<uint32_t>(one.relations.size() - 1);
      }
    }
    const protocol::NodeResult result = RunNodeJob(connection_, one);
    for (size_t i = 0; i < result.tasks.size(); ++i) {
      const protocol::TaskResult& task = result.tasks[i];
      for (const Message& message : task.messages) Note(message);
      if (std::optional<protocol::Failure> failure = task.failure) {
        failed_task_ = i;
        failure->message.insert(0, "for " + key_ + ": ");
        throw JobError(*failure);
      }
      Add(i, ReadParquet(one.tasks[i].path, task.schema), task.rows);
      RemoveTree(one.tasks[i].path);
    }
  }

  void Note(Message message) {
    if (message.level == MessageLevel::kOutput) message.text.insert(0, "for " + key_ + ": ");
    const auto is_same = [&](const Message& other) { return other.text == message.text; };
    if (messages_.size() < kMostMergedMessages && std::ranges::none_of(messages_, is_same))
      messages_.push_back(std::move(message));
  }

  Connection& connection_;
  const protocol::NodeJob& job_;
  const protocol::Partitioning& partitioning_;
  // By digest, where its rows are in each earlier output.
  std::map<std::string, std::vector<std::pair<uint64_t, uint64_t>>> before_;
  std::string split_;
  bool input_may_collate_ = false;
  std::string key_;
  std::vector<Collected> collected_;
  Json parts_ = Json::array();
  std::vector<Message> messages_;
  size_t failed_task_ = 0;
};

}  // namespace

protocol::NodeResult RunPartitioned(Connection& connection, const protocol::NodeJob& job) {
  protocol::NodeJob whole = job;
  whole.partitioning.reset();
  whole.program.reset();
  Partitioner partitioner(connection, job);
  protocol::NodeResult result;
  try {
    partitioner.Run(whole, result);
    result.tasks = RunNodeJob(connection, whole).tasks;
  } catch (const JobError& error) {
    result.tasks.resize(partitioner.failed_task() + 1);
    result.tasks.back().failure = error.failure();
  }
  const std::vector<Message> messages = partitioner.TakeMessages();
  result.tasks[0].messages.insert(result.tasks[0].messages.begin(), messages.begin(),
                                  messages.end());
  return result;
}

}  // namespace weir::worker
