#include "exec/node_preparer.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "exec/engine_name.h"
#include "exec/kinds/kinds.h"
#include "exec/sql_facts_cache.h"
#include "graph/compile_node.h"
#include "graph/variable_declarations.h"
#include "lang/literal.h"
#include "plan/fusion.h"
#include "plan/sent_filters.h"
#include "plan/sources.h"

namespace weir::exec {
namespace {

// Changes when the zone that DuckDB would take from the machine does.
std::string MachineTimezone() {
  if (const char* zone = std::getenv("TZ")) return zone;
  return StatFile("/etc/localtime") ? DigestFile("/etc/localtime") : "UTC";
}

// A parent's last result may be from before it had this output.
const store::Output& OutputIn(const store::Results& inputs, const graph::OutputRef& from) {
  const std::vector<store::Output>& outputs = inputs[from.node].value().outputs;
  if (from.output >= outputs.size())
    throw Error::Failed("a node upstream had other outputs when it ran");
  return outputs[from.output];
}

// Its own, those that its inputs have, and its table's `sources`.
std::string SourcesOf(const graph::HostPolicy& host, const graph::Node& node,
                      const store::Results& inputs, graph::SourceSet sources) {
  if (!host.HidesResults()) return {};
  sources.merge(host.SourcesOf(node));
  for (const size_t parent : node.parents) {
    if (inputs[parent]) sources.merge(plan::ReadSources(inputs[parent]->sources));
  }
  return plan::WriteSources(sources);
}

}  // namespace

NodePreparer::NodePreparer(const plan::CheckedFlow& checked, RunServices& services)
    : checked_(checked),
      services_(services),
      engine_(std::string(EngineName()) + Join(checked.flow().extensions, "+")),
      timezone_(checked.flow().timezone.empty() ? MachineTimezone() : checked.flow().timezone) {
  const graph::Flow& flow = checked.flow();
  const auto has_periods = [](const graph::Node& node) {
    return node.HasTable(TableMode::kPeriods);
  };
  if (!flow.computed_variables.empty() || std::ranges::any_of(flow.nodes, has_periods))
    copy_ = {flow.nodes, checked.traits(), flow.variables};
}

plan::Recipe NodePreparer::Prepare(size_t node, const store::Results& inputs) {
  using enum plan::Ingredient::Kind;
  const graph::Node& owner = nodes()[node];
  if (!owner.computed_variables.empty()) ApplyComputedVariables(node, inputs);
  // A period's values and files do not count, since a period that is done stays as it is.
  const bool has_periods = owner.HasTable(TableMode::kPeriods);
  plan::Recipe recipe =
      plan::RecipeOfCode(checked_.flow(), has_periods ? checked_.flow().nodes[node] : owner);
  const std::string cluster = owner.kind_traits().connection;
  recipe.Add(kEngine, {},
             cluster.empty() ? engine_ : engine_ + services_.clusters().IdentityOf(cluster));
  recipe.Add(kTimezone, {}, timezone_);
  RunnerOf(owner).AddIngredients(services_, owner, recipe);
  for (const plan::FileRead& file : traits()[node].files) {
    if (!has_periods) recipe.Add(kFile, PublicUrl(file.pattern), services_.IdentityOf(file));
  }
  for (size_t i = 0; i < owner.inputs.size(); ++i) {
    recipe.Add(kInput, owner.arguments.inputs[i], OutputIn(inputs, owner.inputs[i]).version);
  }
  if (std::string sources =
          SourcesOf(*checked_.flow().host, owner, inputs, services_.tables().SourcesOf(node));
      !sources.empty())
    recipe.Add(kSources, {}, std::move(sources));
  if (const sql::RowFilter filter = SentFilter(node); filter.Filters())
    recipe.Add(kFilter, {}, Digest(filter.Text()));
  return recipe;
}

plan::Recipe NodePreparer::PreparePeriod(size_t node, const graph::Period& period,
                                         Queries queries) {
  graph::Node& owner = copy_.value().nodes[node];
  owner.arguments.own.period = owner.table.value().calendar.value().ValuesOf(period);
  Recompile(node, nullptr);
  std::vector<plan::FileRead>& files = copy_.value().traits[node].files;
  std::erase_if(files, [&](const plan::FileRead& file) {
    return file.is_for_output != (queries == Queries::kOutput);
  });
  plan::Recipe recipe;
  for (const plan::FileRead& file : files)
    recipe.Add(plan::Ingredient::Kind::kFile, PublicUrl(file.pattern), services_.IdentityOf(file));
  return recipe;
}

sql::RowFilter NodePreparer::SentFilter(size_t node) const {
  if (nodes()[node].code.reads.empty()) return {};
  const std::optional<store::Result>& last = services_.last()[node];
  const bool sends = plan_ != nullptr ? plan_->why_stored[node] == plan::kStoredAsVolatile
                                      : last && last->IsFiltered();
  return sends ? plan::FilterOfReaders(checked_, node) : sql::RowFilter();
}

void NodePreparer::ApplyComputedVariables(size_t node, const store::Results& inputs) {
  const graph::Flow& flow = checked_.flow();
  graph::Node& owner = copy_->nodes[node];
  Problems problems;
  for (const size_t index : owner.computed_variables) {
    const graph::ComputedVariable& variable = flow.computed_variables[index];
    const store::Output& output = OutputIn(inputs, variable.from);
    const Value text = Value::Text(ReadVariable(variable, output), variable.column.location);
    Value value = graph::AsVariable(variable.name, variable.type, text, problems);
    if (!value.IsNull()) copy_->variables[variable.name] = std::move(value);
  }
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
  Recompile(node, &services_.store());
}

// Without a `cache`, what is learnt of its SQL is not kept.
void NodePreparer::Recompile(size_t node, store::Store* cache) {
  const graph::Flow& flow = checked_.flow();
  graph::Node& owner = copy_->nodes[node];
  Problems problems;
  const SqlParser parse = [&](const protocol::ParseJob& job) {
    return services_.side_jobs()
        .Get("parse " + Join(job.sql, {"\0", 1}), [&] { return job; })
        .reply;
  };
  const plan::FactsLookup lookup = [&](const std::vector<std::string>& sql) {
    return LookUpFacts(sql, cache, cache != nullptr ? services_.pool() : nullptr, parse);
  };
  graph::CompileNode(flow, copy_->variables, owner, problems);
  if (!problems.HasErrors())
    copy_->traits[node] = plan::Guard(flow, {&owner, 1}, lookup, problems)[0];
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
}

std::string NodePreparer::ReadVariable(const graph::ComputedVariable& variable,
                                       const store::Output& output) {
  const std::string key =
      Digest(fmt::format("variable\n{}\n{}\n{}\n{}", output.version, variable.column.text,
                         variable.type.is_list, timezone_));
  if (std::optional<std::string> known = services_.store().Recall(key)) return *known;
  const auto fail = [&](const std::string& cause) {
    throw Error(Error::Kind::kFailed,
                {Diagnose("computed-variable", variable.column.location,
                          fmt::format("cannot compute variable '{}' from '{}': {}", variable.name,
                                      variable.node.text, cause))});
  };
  if (output.IsFused()) fail("its result is not stored");
  if (output.rows != 1)
    fail("it needs exactly one row, and there are " + std::to_string(output.rows));

  const std::string column = "t." + lang::QuoteName(variable.column.text);
  const protocol::Relation value{
      .sql = variable.type.is_list
                 ? fmt::format("SELECT to_json(CAST({} AS VARCHAR[])) FROM t", column)
                 : fmt::format("SELECT {} FROM t", column),
      .tables = {{"t", 0}}};
  const SideJobs::Answer& answer = services_.side_jobs().Get(key, [&] {
    return protocol::QueryJob{.relations = {services_.RowsOf(output), value}};
  });
  if (const protocol::Failure* failure = answer.failure()) fail(failure->message);
  const std::optional<std::string>& text = answer.rows.at(0).at(0);
  if (!text) fail("the value is NULL");
  services_.store().Remember(key, text.value());
  return text.value();
}

}  // namespace weir::exec
