#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/lineage/item_lineage.h"

namespace weir {
namespace {

Answer OnGetLineage(const Caller& caller, const Call& call) {
  const LineageDirection direction = call["direction"].empty()
                                         ? LineageDirection::kBoth
                                         : LineageDirectionNamed(call["direction"]);
  const Lineage lineage = GetLineage(caller, call["id"], direction);
  const auto encode_node = [](const LineageNode& node) {
    Json json = {{"item", Encode(node.shown)},
                 {"has_contract", node.has_contract},
                 {"is_scheduled", node.is_scheduled}};
    if (node.freshness) json["freshness"] = NameOf(*node.freshness);
    PutTime(json, "succeeded", node.succeeded);
    if (const std::optional<FailedRun>& failure = node.failure)
      json["failure"] = {
          {"item", failure->item}, {"run", failure->run}, {"ended", UtcText(failure->ended)}};
    return json;
  };
  const auto encode_edge = [](const LineageEdge& edge) {
    return Json{{"from", edge.from}, {"to", edge.to}, {"kind", edge.is_data ? "data" : "runs"}};
  };
  return Json{{"nodes", EncodeEach(lineage.nodes, encode_node)},
              {"edges", EncodeEach(lineage.edges, encode_edge)},
              {"total", lineage.total}};
}

}  // namespace

TeamOperations LineageOperations() {
  return {{"getLineage", {OnGetLineage}}};
}

}  // namespace weir
