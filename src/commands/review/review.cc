#include "commands/review/review.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "commands/last_results.h"
#include "commands/review/commit_copy.h"
#include "commands/review/node_pairs.h"
#include "commands/review/trial_run.h"
#include "exec/worker_settings.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir::commands {
namespace {

constexpr std::string_view kGitPrefix = "git:";

// Gives one side's rows, or throws why it cannot. Empty where that side has no such output.
using RowsSource = std::function<ComparedTable()>;

struct Comparison {
  std::string node;
  std::string output;
  RowsSource before;
  RowsSource now;
  std::vector<std::string> key;
};

using ComparisonTaker = std::function<void(const Comparison&)>;

std::vector<std::string> UniqueColumns(const graph::Node& node, size_t output) {
  for (const graph::NodeRule& rule : node.rules) {
    if (rule.output == output && rule.rule.kind == lang::Rule::Kind::kUnique)
      return rule.rule.columns;
  }
  const bool is_merged = node.HasTable(TableMode::kMerge);
  return is_merged ? node.table->key : std::vector<std::string>();
}

// Says which side a failure is on.
RowsSource RowsAt(TrialRun& run, size_t node, size_t output, const std::string& side = {}) {
  return [&run, node, output, side] {
    try {
      return run.RowsOf(node, output);
    } catch (const Error& error) {
      if (side.empty() || error.kind() != Error::Kind::kFailed) throw;
      throw Error::Failed(fmt::format("in {}, {}", side, error.what()),
                          error.diagnostics().at(0).hint);
    }
  };
}

// The commit's flow, with the data, the connections and the results of the project as it is.
class CommitReview {
 public:
  CommitReview(FlowSession& now, const DiffRequest& request)
      : now_(now),
        against_(request.against),
        copy_(now.flow.file.folder, against_.substr(kGitPrefix.size())),
        before_(OptionsOfCopy(request.parameters)) {
    RequireValidCopy();
    const std::string resources = before_.flow.resources.substr(copy_.PathOf("").size());
    for (const plan::SqlTraits& traits : before_.checked.traits()) {
      for (const plan::FileRead& file : traits.files) copy_.ShareUntracked(resources, file.pattern);
    }
    pairs_ = PairNodes(now_, before_);
  }

  // Of the one node, or else of all that may differ.
  void Compare(std::optional<size_t> only, exec::Progress& progress, const ComparisonTaker& take) {
    std::vector<bool> wanted(now_.flow.nodes.size());
    std::vector<bool> wanted_before(before_.flow.nodes.size(), !only);
    std::vector<std::optional<size_t>> same_as(wanted_before.size());
    for (size_t node = 0; node < wanted.size(); ++node) {
      // What an unchanged export writes follows from its inputs.
      const bool may_differ =
          now_.flow.nodes[node].code.exported ? !pairs_.has_same_code[node] : !pairs_.is_same[node];
      wanted[node] =
          only ? node == *only : may_differ && !TrialRun::OutputsOf(now_.flow.nodes[node]).empty();
      if (const std::optional<size_t> earlier = pairs_.earlier[node]) {
        wanted_before[*earlier] = wanted[node];
        if (pairs_.is_same[node]) same_as[*earlier] = node;
      }
    }
    std::vector<bool> computed = wanted;
    std::vector<bool> computed_before = wanted_before;
    const MovedTables moved = only ? MovedTables() : FindMovedTables();
    for (const auto& [name, table] : moved) {
      if (table.now) computed[table.now->node] = true;
      if (table.before) computed_before[table.before->node] = true;
      if (table.before && same_as[table.before->node])
        computed[same_as[table.before->node].value()] = true;
    }
    TrialRun before(before_, computed_before);
    const std::vector<size_t> shared =
        before.LeaveOut([&](size_t node) { return same_as[node].has_value(); });
    for (const size_t node : shared) computed[same_as[node].value()] = true;
    TrialRun now(now_, computed);
    now.Run(progress);
    for (const size_t node : shared) before.Give(node, now.ResultOf(same_as[node].value()));
    before.Run(progress);
    for (const size_t node : now_.flow.order) {
      if (!wanted[node]) continue;
      CompareNode(now, before, node, take);
      if (pairs_.earlier[node]) wanted_before[pairs_.earlier[node].value()] = false;
    }
    for (const size_t node : before_.flow.order) {
      if (wanted_before[node]) TakeLostOutputs(before, node, {}, take);
    }
    for (const auto& [name, table] : moved) {
      Comparison comparison{"publish", name};
      if (table.now) comparison.now = RowsAt(now, table.now->node, table.now->output);
      if (table.before) {
        const auto [node, output] = *table.before;
        comparison.before = same_as[node] ? RowsAt(now, same_as[node].value(), output)
                                          : RowsAt(before, node, output, against_);
      }
      take(comparison);
    }
  }

 private:
  struct MovedTable {
    std::optional<graph::OutputRef> before;
    std::optional<graph::OutputRef> now;
  };
  using MovedTables = std::map<std::string, MovedTable>;

  // The published tables that are new or gone, or come from another output than they did.
  MovedTables FindMovedTables() const {
    MovedTables tables;
    const auto published = [](const graph::Flow& flow) {
      return flow.publication.value_or(graph::Publication()).tables;
    };
    for (const graph::PublishedTable& table : published(before_.flow))
      tables[table.name].before = table.from;
    for (const graph::PublishedTable& table : published(now_.flow))
      tables[table.name].now = table.from;
    std::erase_if(tables, [&](const auto& entry) {
      const auto& [before, now] = entry.second;
      return before && now && pairs_.earlier[now->node] == before->node &&
             now->output == before->output;
    });
    return tables;
  }

  SessionOptions OptionsOfCopy(std::vector<std::string> parameters) {
    const graph::Flow& flow = now_.flow;
    graph::FlowOptions options{.path = copy_.PathOf(JoinPath(flow.file.folder, flow.file.name)),
                               .environment = flow.environment,
                               .home = flow.file.folder};
    if (!load::HasFlow(options.path)) WriteFile(options.path, "nodes: []\n");
    MakeFolders(copy_.PathOf(flow.resources));
    Problems unused;
    const graph::Flow committed = load::LoadFlow(options, unused);
    for (const auto& [id, paths] : flow.found.value_or(graph::FoundFiles()).data) {
      if (committed.found && committed.found->data.contains(id)) continue;
      for (const std::string& path : paths) copy_.ShareUntracked(flow.resources, EscapeGlob(path));
    }
    std::erase_if(parameters, [&](const std::string& it) {
      return !committed.variables.contains(it.substr(0, it.find('=')));
    });
    options.parameters = std::move(parameters);
    return {.flow = options, .store = &now_.services.store()};
  }

  void RequireValidCopy() const {
    std::vector<Diagnostic> problems = before_.checked.problems().Sorted();
    if (!graph::HasError(problems)) return;
    for (Diagnostic& problem : problems) problem.message.insert(0, "in " + against_ + ", ");
    throw Error(Error::Kind::kRefused, std::move(problems));
  }

  void CompareNode(TrialRun& now, TrialRun& before, size_t index, const ComparisonTaker& take) {
    const graph::Node& node = now_.flow.nodes[index];
    const std::optional<size_t> earlier = pairs_.earlier[index];
    const std::vector<std::string> names = TrialRun::OutputsOf(node);
    std::vector<std::string> others;
    if (earlier) others = TrialRun::OutputsOf(before_.flow.nodes[*earlier]);
    // A node's only output is the same one under any name.
    const bool is_only = names.size() == 1 && others.size() == 1;
    for (size_t i = 0; i < names.size(); ++i) {
      Comparison comparison{node.id, names[i], {}, RowsAt(now, index, i), UniqueColumns(node, i)};
      const auto other =
          static_cast<size_t>(is_only ? 0 : std::ranges::find(others, names[i]) - others.begin());
      if (earlier && other < others.size())
        comparison.before =
            pairs_.is_same[index] ? comparison.now : RowsAt(before, *earlier, other, against_);
      take(comparison);
    }
    if (earlier && !is_only) TakeLostOutputs(before, *earlier, names, take);
  }

  void TakeLostOutputs(TrialRun& before, size_t index, const std::vector<std::string>& kept,
                       const ComparisonTaker& take) const {
    const graph::Node& node = before_.flow.nodes[index];
    const std::vector<std::string> names = TrialRun::OutputsOf(node);
    for (size_t i = 0; i < names.size(); ++i) {
      if (!Contains(kept, names[i])) take({node.id, names[i], RowsAt(before, index, i, against_)});
    }
  }

  FlowSession& now_;
  std::string against_;
  CommitCopy copy_;
  FlowSession before_;
  NodePairs pairs_;
};

std::vector<std::string> TablesOfFile(FlowSession& session, const protocol::Relation& file) {
  // Not by the session's worker, whose connections would then all have that file.
  exec::Worker worker(exec::ReaderSettings(session.flow.file.folder));
  std::vector<std::string> tables;
  const protocol::Relation names{.sql =
                                     "SELECT table_name FROM duckdb_tables() WHERE schema_name = "
                                     "'main' AND database_name = current_database()"};
  for (const Row& row : FetchRows(worker, {.relations = {names}, .database = file.path}).rows)
    tables.push_back(row[0].value_or(""));
  return tables;
}

// Each table goes with the output that the flow publishes under its name. Without such a name, it
// goes with the node of that id.
void ReviewPublished(FlowSession& session, const std::string& against, std::optional<size_t> only,
                     exec::Progress& progress, const ComparisonTaker& take) {
  const graph::Flow& flow = session.flow;
  const protocol::Relation file{.path = std::filesystem::absolute(against), .is_read_only = true};
  if (!StatFile(file.path))
    throw Error::NotFound(fmt::format("there is no file '{}'", against),
                          "--against takes an environment, git:REF or a published file");
  std::vector<std::string> unmatched = TablesOfFile(session, file);
  const auto rows_of = [&](const std::string& name) -> RowsSource {
    protocol::Relation table = file;
    table.table = name;
    return [&session, table] {
      return StoreRows(session.services, {table}, "the table '" + table.table + "'");
    };
  };
  std::vector<graph::PublishedTable> tables =
      flow.publication.value_or(graph::Publication()).tables;
  for (size_t node = 0; !flow.publication && node < flow.nodes.size(); ++node) {
    if (!flow.nodes[node].outputs().empty() && Contains(unmatched, flow.nodes[node].id))
      tables.push_back({flow.nodes[node].id, {}, {node, 0}});
  }
  std::erase_if(
      tables, [&](const graph::PublishedTable& table) { return only && table.from.node != *only; });
  std::vector<bool> wanted(flow.nodes.size());
  for (const graph::PublishedTable& table : tables) wanted[table.from.node] = true;
  TrialRun now(session, wanted);
  now.Run(progress);
  for (const auto& [name, written, from] : tables) {
    const graph::Node& node = flow.nodes[from.node];
    const bool is_there = std::erase_if(unmatched, [&, own = name](const std::string& it) {
                            return SameWord(it, own);
                          }) > 0;
    take({node.id, node.outputs()[from.output], is_there ? rows_of(name) : RowsSource(),
          RowsAt(now, from.node, from.output), UniqueColumns(node, from.output)});
  }
  for (const std::string& name : only ? std::vector<std::string>() : unmatched)
    take({name, "default", rows_of(name)});
}

void ForEachComparison(FlowSession& session, const DiffRequest& request, std::optional<size_t> only,
                       exec::Progress& progress, const ComparisonTaker& take) {
  if (session.flow.host != graph::HostPolicy::OwnMachine())
    throw Error::Refused("here, only an environment can be compared against");
  RequireFlow(session.flow);
  session.checked.RequireValid();
  if (!request.against.starts_with(kGitPrefix))
    return ReviewPublished(session, request.against, only, progress, take);
  CommitReview(session, request).Compare(only, progress, take);
}

DataDiff DiffOf(FlowSession& session, const DiffRequest& request, const Comparison& comparison) {
  DataDiff diff{.node = comparison.node,
                .output = comparison.output,
                .environment = session.flow.environment,
                .against = request.against};
  diff.after = comparison.now();
  diff.before = comparison.before();
  const auto is_on_both_sides = [&](const std::string& name) {
    const auto is_it = [&](const Column& column) { return SameWord(column.name, name); };
    return std::ranges::any_of(diff.before.columns, is_it) &&
           std::ranges::any_of(diff.after.columns, is_it);
  };
  const bool takes_rule =
      request.key.empty() && std::ranges::all_of(comparison.key, is_on_both_sides);
  CompareTables(session.services.worker(), takes_rule ? comparison.key : request.key,
                request.samples, diff);
  return diff;
}

}  // namespace

bool IsReview(const std::string& against) {
  return !against.empty() && !graph::IsId(against);
}

DataDiff ReviewOutput(FlowSession& session, const DiffRequest& request, exec::Progress& progress) {
  const graph::OutputRef subject = RequireOutput(session.checked, request.node, request.output);
  const graph::Node& node = session.flow.nodes[subject.node];
  std::optional<DataDiff> diff;
  ForEachComparison(session, request, subject.node, progress, [&](const Comparison& comparison) {
    if (comparison.before && comparison.now && comparison.output == node.outputs()[subject.output])
      diff = DiffOf(session, request, comparison);
  });
  if (diff) return std::move(*diff);
  throw Error(Error::Kind::kFailed,
              {Diagnose(kNotFound, {},
                        fmt::format("{} has no '{}'", request.against,
                                    OutputName(node.id, node.outputs()[subject.output])))});
}

FlowDiff ReviewFlow(FlowSession& session, const DiffRequest& request, exec::Progress& progress) {
  FlowDiff all;
  ForEachComparison(session, request, std::nullopt, progress, [&](const Comparison& comparison) {
    try {
      if (!comparison.before || !comparison.now) {
        const bool is_new = !comparison.before;
        all.lone.push_back({comparison.node, comparison.output, is_new,
                            (is_new ? comparison.now : comparison.before)().rows});
      } else if (DataDiff diff = DiffOf(session, request, comparison); !diff.IsEmpty()) {
        all.changed.push_back(std::move(diff));
      }
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kFailed) throw;
      all.uncompared.push_back({comparison.node, comparison.output, error.what()});
    }
  });
  return all;
}

}  // namespace weir::commands
