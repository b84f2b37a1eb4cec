#include "exec/last_published_types.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "graph/graph.h"
#include "protocol/schema.h"

namespace weir::exec {
namespace {

bool IsInCluster(const graph::Node& node) {
  return !node.kind_traits().connection.empty();
}

}  // namespace

LastPublishedTypes::LastPublishedTypes(RunServices& services)
    : services_(services), code_(services.flow().nodes.size()) {
  const graph::Flow& flow = services.flow();
  if (flow.publication) {
    for (const graph::PublishedTable& table : flow.publication->tables)
      published_.push_back(table.from);
  }
  for (const graph::OutputRef& output : graph::DatasourceOutputs(flow))
    published_.push_back(output);
  std::vector<bool> leads_out(flow.nodes.size());
  for (const graph::OutputRef& output : published_) leads_out[output.node] = true;
  for (size_t i = 0; i < leads_out.size(); ++i)
    leads_out[i] = leads_out[i] || flow.nodes[i].code.exported;
  graph::MarkAncestors(flow, leads_out);
  for (size_t i = 0; i < leads_out.size(); ++i) {
    if (leads_out[i] && flow.nodes[i].table) published_.push_back({i, 0});
  }
}

bool LastPublishedTypes::Leaves(size_t node, size_t output) const {
  const graph::Flow& flow = services_.flow();
  if (IsInCluster(flow.nodes[node])) return false;
  if (output == flow.nodes[node].outputs().size())
    return flow.nodes[node].code.exported.has_value();
  return std::ranges::any_of(published_, [&](const graph::OutputRef& from) {
    return from.node == node && from.output == output;
  });
}

std::string LastPublishedTypes::KeyOf(size_t node, size_t output) const {
  return std::string(store::kLastingKey) +
         Digest(fmt::format("types\n{}\n{}\n{}\n{}", services_.flow_id().flow,
                            services_.flow_id().environment, services_.flow().nodes[node].id,
                            output));
}

// Without recursion, since a chain of nodes may be long.
const std::string& LastPublishedTypes::CodeOf(size_t node) {
  const graph::Flow& flow = services_.flow();
  for (auto next = flow.order.begin(); code_[node].empty(); ++next) {
    if (!code_[*next].empty()) continue;
    const graph::Node& above = flow.nodes[*next];
    std::string text = above.definition != nullptr ? above.definition->fingerprint : "";
    // As it is written, so that a variable which names this month's file is data.
    text += above.arguments.values.Texts();
    for (const graph::OutputRef& input : above.inputs)
      text += code_[input.node] + std::to_string(input.output);
    code_[*next] = Digest(text);
  }
  return code_[node];
}

std::vector<Column> LastPublishedTypes::Before(size_t node, size_t output) {
  if (!Leaves(node, output)) return {};
  const std::string& code = CodeOf(node);
  const std::optional<std::string> known = services_.store().Recall(KeyOf(node, output));
  if (!known || !known->starts_with(code)) return {};
  return protocol::StoredColumns(known->substr(code.size()));
}

bool LastPublishedTypes::AreKeptBy(size_t node, const store::Result& result) {
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const std::vector<Column> before = Before(node, i);
    if (!before.empty() &&
        !protocol::TurnedToText(before, protocol::StoredColumns(result.outputs[i].schema)).empty())
      return false;
  }
  return true;
}

void LastPublishedTypes::Note(size_t node, size_t output, const std::string& schema) {
  const bool may_leave = services_.flow().host->HasDatasources()
                             ? !IsInCluster(services_.flow().nodes[node])
                             : Leaves(node, output);
  if (schema.empty() || !may_leave) return;
  std::vector<Column> columns = protocol::StoredColumns(schema);
  // Such a column has passed only since it has no value, which says nothing of its type.
  const std::vector<Column> emptied = protocol::TurnedToText(Before(node, output), columns);
  std::erase_if(columns,
                [](const Column& column) { return !protocol::IsNumberOrTime(column.type); });
  columns.insert(columns.end(), emptied.begin(), emptied.end());
  std::string entry = CodeOf(node) + protocol::SchemaOf(columns);
  const std::string key = KeyOf(node, output);
  if (services_.store().Recall(key) != entry) services_.store().Remember(key, std::move(entry));
}

}  // namespace weir::exec
