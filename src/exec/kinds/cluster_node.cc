#include "exec/kinds/cluster_node.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "exec/kinds/kinds.h"

namespace weir::exec {
namespace {

const std::string& ClusterOf(const NodeWork& work) {
  return std::get<graph::ClusterNode>(work.node().kind).connection;
}

// Writes a node's queries with a common table expression for each table that they read.
class Composer {
 public:
  explicit Composer(const NodeWork& work)
      : work_(work), node_(work.node()), dialect_(node_.arguments.engine.value()) {}

  // Later queries read this output from its table.
  void Stored(const std::string& schema, const std::string& table) {
    stored_.push_back(sql::QuoteTable(dialect_, schema, table));
  }
  void Limit(uint64_t rows) { limit_ = fmt::format(" LIMIT {}", rows); }

  std::string Compose(size_t query) {
    std::vector<std::string> tables;
    for (const lang::TableName& table : node_.code.queries[query].tables)
      tables.push_back(
          fmt::format("{} AS ({})", sql::QuoteName(dialect_, table.name), RowsOf(table)));
    return fmt::format("{}SELECT * FROM (\n{}\n)",
                       tables.empty() ? "" : "WITH " + Join(tables, ", ") + " ",
                       node_.code.queries[query].sql.text());
  }

 private:
  std::string RowsOf(const lang::TableName& table) {
    if (table.kind == lang::TableName::Kind::kOutput)
      return table.index < stored_.size() ? "SELECT * FROM " + stored_[table.index]
                                          : Compose(table.index);
    if (table.kind == lang::TableName::Kind::kDatabase) {
      const lang::DatabaseRead& read = node_.code.reads[table.index];
      const std::string& query = work_.traits().fetches[table.index].query.text();
      return "SELECT * FROM " +
             (read.query ? "(" + query + ")" : sql::QuoteTable(dialect_, read.schema, read.table)) +
             limit_;
    }
    const graph::OutputRef& from = node_.inputs[table.index];
    const store::ClusterTable placed = work_.services.clusters().Place(
        work_.results[from.node].value().outputs.at(from.output), ClusterOf(work_),
        "'" + work_.preparer.nodes()[from.node].id + "'");
    return "SELECT * FROM " + sql::QuoteTable(dialect_, placed.schema, placed.name) + limit_;
  }

  const NodeWork& work_;
  const graph::Node& node_;
  sql::Dialect dialect_;
  std::vector<std::string> stored_;
  std::string limit_;
};

// The node's last output of this name, if its table is still in the node's cluster.
const store::Output* FindLastTable(const NodeWork& work, size_t position) {
  const std::optional<store::Result>& last = work.last();
  if (!last || !last->IsInCluster()) return nullptr;
  const auto output =
      std::ranges::find(last->outputs, work.node().outputs()[position], &store::Output::name);
  if (output == last->outputs.end()) return nullptr;
  const bool is_there =
      output->table()->connection == ClusterOf(work) &&
      work.services.clusters().TablesOf(ClusterOf(work)).contains(output->table()->name);
  return is_there ? &*output : nullptr;
}

class ClusterRunner : public KindRunner {
 public:
  // It first copies the inputs that are elsewhere. Unless the run is forced, an output whose rows
  // turn out to be those of the last run keeps the table of that run.
  void PlanJobs(const NodeWork& work, Attempt& attempt) const override {
    ClusterTables& clusters = work.services.clusters();
    protocol::ClusterNodeJob job{clusters.Get(ClusterOf(work))};
    clusters.TablesOf(ClusterOf(work));
    Composer composer(work);
    for (size_t query = 0; query < work.node().code.queries.size(); ++query) {
      const lang::Block& block = *work.node().code.queries[query].block;
      protocol::ClusterTask& task = job.tasks.emplace_back(protocol::ClusterTask{
          .blocking = block.severity == Severity::kError, .sql = composer.Compose(query)});
      if (block.kind != lang::Block::Kind::kOutput) {
        task.kind = block.kind == lang::Block::Kind::kTest ? protocol::Task::Kind::kTest
                                                           : protocol::Task::Kind::kMessage;
        continue;
      }
      task.table = clusters.NewName(Digest(attempt.recipe.Text()));
      const store::Output* before = work.is_forced ? nullptr : FindLastTable(work, query);
      if (before != nullptr) task.known_digest = before->version;
      composer.Stored(job.cluster.schema, task.table);
    }
    attempt.job = std::move(job);
  }

  std::vector<store::Output> TakeOutputs(const NodeWork& work, const Attempt& attempt,
                                         const protocol::Reply& reply) const override {
    const auto& job = std::get<protocol::ClusterNodeJob>(attempt.job.value());
    std::vector<store::Output> outputs;
    for (size_t i = 0; i < work.node().outputs().size(); ++i) {
      const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks[i];
      if (stored.digest == job.tasks[i].known_digest) {
        outputs.push_back(*FindLastTable(work, i));
        continue;
      }
      outputs.push_back(
          {work.node().outputs()[i], stored.digest,
           store::ClusterTable{ClusterOf(work), job.cluster.schema, job.tasks[i].table},
           stored.schema, static_cast<int64_t>(stored.rows)});
    }
    return outputs;
  }
};

}  // namespace

const KindRunner& RunnerFor(const graph::ClusterNode& /*kind*/) {
  static const ClusterRunner runner;
  return runner;
}

std::string PreviewSql(const NodeWork& work, size_t output, std::optional<uint64_t> rows) {
  Composer composer(work);
  if (rows) composer.Limit(*rows);
  return composer.Compose(output);
}

}  // namespace weir::exec
