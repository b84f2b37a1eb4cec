#include "exec/cluster_nodes.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"

namespace weir {
namespace {

// Writes a node's queries with a common table expression for each table that they read.
class Composer {
 public:
  Composer(OpenFlow& open, const Results& results, size_t node)
      : open_(open),
        results_(results),
        index_(node),
        node_(open.flow().nodes[node]),
        dialect_(node_.arguments.engine.value()) {}

  // Later queries read this output from its table.
  void Stored(const std::string& schema, const std::string& table) {
    stored_.push_back(QuoteTable(dialect_, schema, table));
  }
  void Limit(uint64_t rows) { limit_ = fmt::format(" LIMIT {}", rows); }

  std::string Compose(size_t query) {
    std::vector<std::string> tables;
    for (const TableName& table : node_.code.queries[query].tables)
      tables.push_back(fmt::format("{} AS ({})", QuoteName(dialect_, table.name), RowsOf(table)));
    return fmt::format("{}SELECT * FROM (\n{}\n)",
                       tables.empty() ? "" : "WITH " + Join(tables, ", ") + " ",
                       node_.code.queries[query].sql.text());
  }

 private:
  std::string RowsOf(const TableName& table) {
    if (table.kind == TableName::Kind::kOutput)
      return table.index < stored_.size() ? "SELECT * FROM " + stored_[table.index]
                                          : Compose(table.index);
    if (table.kind == TableName::Kind::kDatabase) {
      const DatabaseRead& read = node_.code.reads[table.index];
      const std::string& query = open_.traits()[index_].fetches[table.index].query.text();
      return "SELECT * FROM " +
             (read.query ? "(" + query + ")" : QuoteTable(dialect_, read.schema, read.table)) +
             limit_;
    }
    const OutputRef& from = node_.inputs[table.index];
    const ClusterTable placed =
        open_.clusters().Place(results_[from.node].value().outputs.at(from.output), node_.engine,
                               "'" + open_.flow().nodes[from.node].id + "'");
    return "SELECT * FROM " + QuoteTable(dialect_, placed.schema, placed.name) + limit_;
  }

  OpenFlow& open_;
  const Results& results_;
  size_t index_;
  const Node& node_;
  Dialect dialect_;
  std::vector<std::string> stored_;
  std::string limit_;
};

// The node's last output of this name, if its table is still in the node's cluster.
const Output* FindBefore(OpenFlow& open, size_t node, size_t position) {
  const Node& owner = open.flow().nodes[node];
  const std::optional<Result>& last = open.last()[node];
  if (!last || !last->IsInCluster()) return nullptr;
  const auto output = std::ranges::find(last->outputs, owner.outputs()[position], &Output::name);
  if (output == last->outputs.end()) return nullptr;
  const ClusterTable table = ClusterTable::Of(*output);
  const bool is_there = table.connection == owner.engine &&
                        open.clusters().TablesOf(owner.engine).contains(table.name);
  return is_there ? &*output : nullptr;
}

ClusterTablesJob ViewsJob(ClusterTablesJob::Kind kind, const Flow& flow) {
  const Publication& publication = flow.publication.value();
  ClusterTablesJob job{.kind = kind, .schema = publication.schema, .environment = flow.environment};
  for (const PublishedTable& table : publication.tables) job.views.push_back(table.name);
  return job;
}

[[noreturn]] void BlamePublication(const Flow& flow, const Error& error, Error::Kind kind,
                                   const char* code) {
  if (error.kind() == Error::Kind::kInterrupted) throw error;
  throw Error(kind, {Diagnose(code, flow.publication.value().location,
                              std::string("cannot publish ") + error.what(),
                              error.diagnostics().at(0).hint)});
}

}  // namespace

ClusterNodeJob ClusterJobOf(OpenFlow& open, const Results& results, size_t node,
                            const std::string& recipe, bool may_keep_tables) {
  const Node& owner = open.flow().nodes[node];
  ClusterNodeJob job{open.clusters().Get(owner.engine)};
  open.clusters().TablesOf(owner.engine);
  Composer composer(open, results, node);
  for (size_t query = 0; query < owner.code.queries.size(); ++query) {
    const Block& block = *owner.code.queries[query].block;
    ClusterTask& task = job.tasks.emplace_back(ClusterTask{
        .blocking = block.severity == Severity::kError, .sql = composer.Compose(query)});
    if (block.kind != Block::Kind::kOutput) {
      task.kind = block.kind == Block::Kind::kTest ? Task::Kind::kTest : Task::Kind::kMessage;
      continue;
    }
    task.table = open.clusters().NewName(Digest(recipe));
    const Output* before = may_keep_tables ? FindBefore(open, node, query) : nullptr;
    if (before != nullptr) task.known_digest = before->version;
    composer.Stored(job.cluster.schema, task.table);
  }
  return job;
}

Output ClusterOutput(OpenFlow& open, size_t node, size_t position, const ClusterTask& task,
                     const TaskResult& stored) {
  if (stored.digest == task.known_digest) return *FindBefore(open, node, position);
  const Node& owner = open.flow().nodes[node];
  const ClusterTable table{owner.engine, open.clusters().Get(owner.engine).schema, task.table};
  return {owner.outputs()[position], stored.digest, table.Object(), stored.schema,
          static_cast<int64_t>(stored.rows)};
}

std::string PreviewSql(OpenFlow& open, const Results& results, const OutputRef& output,
                       std::optional<uint64_t> rows) {
  Composer composer(open, results, output.node);
  if (rows) composer.Limit(*rows);
  return composer.Compose(output.output);
}

void CheckPublishedViews(OpenFlow& open) try {
  open.clusters().Call(ViewsJob(ClusterTablesJob::Kind::kCheck, open.flow()),
                       open.flow().publication.value().connection);
} catch (const Error& error) {
  BlamePublication(open.flow(), error, Error::Kind::kRefused, "publish-refused");
}

bool PublishViews(OpenFlow& open, const Results& results) try {
  const Publication& publication = open.flow().publication.value();
  ClusterTablesJob job = ViewsJob(ClusterTablesJob::Kind::kPublish, open.flow());
  for (const PublishedTable& table : publication.tables) {
    const Output& output = results[table.from.node].value().outputs.at(table.from.output);
    job.tables.push_back(
        open.clusters().Place(output, publication.connection, "'" + table.name + "'").name);
  }
  return !open.clusters().Call(std::move(job), publication.connection).empty();
} catch (const Error& error) {
  BlamePublication(open.flow(), error, Error::Kind::kFailed, "publish-failed");
}

}  // namespace weir
