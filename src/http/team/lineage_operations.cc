#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/lineage/item_lineage.h"

namespace weir::http {
namespace {

Answer OnGetLineage(const team::Caller& caller, const Call& call) {
  const team::LineageDirection direction = call["direction"].empty()
                                               ? team::LineageDirection::kBoth
                                               : team::LineageDirectionNamed(call["direction"]);
  const team::Lineage lineage = team::GetLineage(caller, call["id"], direction);
  const auto encode_node = [](const team::LineageNode& node) {
    Json json = {{"item", Encode(node.shown)},
                 {"has_contract", node.has_contract},
                 {"is_scheduled", node.is_scheduled}};
    if (node.freshness) json["freshness"] = team::NameOf(*node.freshness);
    PutTime(json, "succeeded", node.succeeded);
    if (const std::optional<team::FailedRun>& failure = node.failure)
      json["failure"] = {
          {"item", failure->item}, {"run", failure->run}, {"ended", UtcText(failure->ended)}};
    return json;
  };
  const auto encode_edge = [](const team::LineageEdge& edge) {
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

}  // namespace weir::http
