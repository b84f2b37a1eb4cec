#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flows/extract_rollbacks.h"

namespace weir::http {
namespace {

Json EncodeGeneration(const protocol::Manifest& manifest) {
  uint64_t rows = 0;
  for (const protocol::LoadedTable& table : manifest.tables) rows += table.rows;
  return {
      {"generation", manifest.generation}, {"refreshed", manifest.published_at}, {"rows", rows}};
}

Answer OnListGenerations(const team::Caller& caller, const Call& call) {
  const commands::Generations generations = team::GenerationsOf(caller, call["id"], call["env"]);
  Json json = {{"kept", EncodeEach(generations.kept, EncodeGeneration)}};
  if (generations.published) json["published"] = EncodeGeneration(*generations.published);
  return json;
}

Answer OnRollBackExtract(const team::Caller& caller, const Call& call) {
  team::StartRollback(caller, call["id"], call["env"], call.Number("to"));
  return {};
}

}  // namespace

TeamOperations ExtractOperations() {
  return {{"listGenerations", {OnListGenerations}}, {"rollBackExtract", {OnRollBackExtract}}};
}

}  // namespace weir::http
