#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flows/extract_rollbacks.h"

namespace weir {
namespace {

Json EncodeGeneration(const Manifest& manifest) {
  uint64_t rows = 0;
  for (const LoadedTable& table : manifest.tables) rows += table.rows;
  return {
      {"generation", manifest.generation}, {"refreshed", manifest.published_at}, {"rows", rows}};
}

Answer OnListGenerations(const Caller& caller, const Call& call) {
  const Generations generations = GenerationsOf(caller, call["id"], call["env"]);
  Json json = {{"kept", EncodeEach(generations.kept, EncodeGeneration)}};
  if (generations.published) json["published"] = EncodeGeneration(*generations.published);
  return json;
}

Answer OnRollBackExtract(const Caller& caller, const Call& call) {
  StartRollback(caller, call["id"], call["env"], call.Number("to"));
  return {};
}

}  // namespace

TeamOperations ExtractOperations() {
  return {{"listGenerations", {OnListGenerations}}, {"rollBackExtract", {OnRollBackExtract}}};
}

}  // namespace weir
