#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/jobs.h"
#include "worker/tables/driver_thread.h"

namespace weir::worker {
namespace {

using Names = std::vector<std::string>;

// A published view's comment is this, its environment, " from " and its table. Clusters keep it
// across releases of Weir, so it never changes.
constexpr std::string_view kMark = "Published by Weir (format 1) in ";

class ClusterTables {
 public:
  ClusterTables(Driver& driver, const protocol::ClusterTablesJob& job)
      : driver_(driver), job_(job), sql_(driver.cluster_sql()) {}

  Names Run() {
    if (job_.kind == protocol::ClusterTablesJob::Kind::kList) return List();
    if (job_.kind == protocol::ClusterTablesJob::Kind::kSweep) return Sweep();
    const Names comments = CheckViews();
    return job_.kind == protocol::ClusterTablesJob::Kind::kPublish ? Publish(comments) : Names();
  }

 private:
  std::string Folded(const std::string& name) const {
    const sql::NameTraits::Folding folding = sql::TraitsOf(driver_.dialect()).names.folding;
    return folding == sql::NameTraits::Folding::kAllToLower ? Lower(name) : name;
  }

  bool Has(const std::string& schema) { return Contains(driver_.ListSchemas(), Folded(schema)); }

  std::string Working(const std::string& table) const {
    return sql::QuoteTable(driver_.dialect(), job_.cluster.schema, table);
  }

  Names List() {
    // A login may be allowed to use the schema, and not to make it.
    if (!Has(job_.cluster.schema)) driver_.Execute(sql_.CreateSchema(job_.cluster.schema));
    return driver_.ListTables(job_.cluster.schema);
  }

  Names Sweep() {
    std::string views;
    driver_.Ask(sql_.ViewsWith(job_.prefix),
                [&](const Row& row) { views += row.at(0).value_or("") + "\n"; });
    Names dropped = driver_.ListTables(job_.cluster.schema);
    std::erase_if(dropped, [&](const std::string& table) {
      return !table.starts_with(job_.prefix) || Contains(job_.tables, table) ||
             views.find(table) != std::string::npos;
    });
    for (const std::string& table : dropped) driver_.Execute(sql_.DropTable(Working(table)));
    return dropped;
  }

  // Returns the comment of each; empty for one that does not exist.
  Names CheckViews() {
    std::map<std::string, std::string> present;
    driver_.Ask(sql_.Comments(job_.schema),
                [&](const Row& row) { present[row.at(0).value_or("")] = row.at(1).value_or(""); });
    Names comments;
    for (const std::string& view : job_.views) {
      const auto found = present.find(Folded(view));
      const std::string& comment =
          comments.emplace_back(found != present.end() ? found->second : "");
      if (found == present.end() || comment.starts_with(Comment(""))) continue;
      if (!comment.starts_with(kMark)) {
        throw JobError(fmt::format("{}.{} exists, and Weir did not publish it", job_.schema, view),
                       "rename it, or publish under another name");
      }
      throw JobError(
          fmt::format("{}.{} belongs to the environment '{}', and this run is in '{}'", job_.schema,
                      view, Split(comment.substr(kMark.size()), ' ').at(0), job_.environment),
          "give each environment a schema of its own under publish.environments");
    }
    return comments;
  }

  std::string Comment(const std::string& table) const {
    return fmt::format("{}{} from {}", kMark, job_.environment, table);
  }

  Names Publish(const Names& comments) {
    if (!Has(job_.schema)) driver_.Execute(sql_.CreateSchema(job_.schema));
    Names switched;
    for (size_t i = 0; i < job_.views.size(); ++i) {
      if (comments[i] == Comment(job_.tables[i])) continue;
      try {
        driver_.Execute(
            sql_.ReplaceView(sql::QuoteTable(driver_.dialect(), job_.schema, job_.views[i]),
                             Working(job_.tables[i]), Comment(job_.tables[i])));
      } catch (const JobError& error) {
        if (switched.empty()) throw;
        throw JobError(error.what(),
                       Join(switched, ", ") + " switched before this; run again for the rest");
      }
      switched.push_back(job_.views[i]);
    }
    return switched;
  }

  Driver& driver_;
  const protocol::ClusterTablesJob& job_;
  const ClusterSql& sql_;
};

}  // namespace

protocol::Catalog RunClusterTablesJob(Connection& connection,
                                      const protocol::ClusterTablesJob& job) {
  const Names names = DriverThread(connection, job.cluster.endpoint, DriverThread::Use::kEngine,
                                   job.cluster.timeout_secs)
                          .Ask([job](Driver& driver) { return ClusterTables(driver, job).Run(); });
  protocol::Catalog catalog;
  for (const std::string& name : names) catalog.entries.push_back({.name = name});
  return catalog;
}

}  // namespace weir::worker
