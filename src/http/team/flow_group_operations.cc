#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flow_groups/flow_groups.h"

namespace weir::http {
namespace {

team::GroupPlan DecodePlan(const Json& body) {
  const Json& json = body.at("plan");
  team::GroupPlan plan{.version = body.value("version", int64_t{0})};
  plan.retry_seconds = json.value("retry_seconds", plan.retry_seconds);
  for (const auto& step : json.at("steps").get<std::vector<std::vector<Json>>>()) {
    plan.steps.emplace_back();
    for (const Json& cell : step) {
      plan.steps.back().push_back(
          {cell.at("item"), cell.value("environment", ""), cell.value("retries", int64_t{0})});
    }
  }
  return plan;
}

Json EncodeFlowGroup(const team::FlowGroup& group) {
  const auto encode_step = [](const std::vector<team::Cell>& step) {
    return EncodeEach(step, [](const team::Cell& cell) {
      Json json = {{"item", cell.item}, {"retries", cell.retries}};
      PutText(json, "environment", cell.environment);
      return json;
    });
  };
  Json json = {{"item", Encode(group.shown)},
               {"version", group.plan.version},
               {"plan",
                {{"steps", EncodeEach(group.plan.steps, encode_step)},
                 {"retry_seconds", group.plan.retry_seconds}}},
               {"items", EncodeAll(group.items)}};
  if (group.last_run) json["last_run"] = Encode(*group.last_run);
  return json;
}

Answer OnCreateFlowGroup(const team::Caller& caller, const Call& call) {
  return EncodeFlowGroup(
      team::CreateFlowGroup(caller, DecodeWanted(call.body), DecodePlan(call.body)));
}

Answer OnGetFlowGroup(const team::Caller& caller, const Call& call) {
  return EncodeFlowGroup(team::GetFlowGroup(caller, call["id"]));
}

Answer OnSaveFlowGroup(const team::Caller& caller, const Call& call) {
  return EncodeFlowGroup(team::SaveFlowGroup(caller, call["id"], DecodePlan(call.body)));
}

}  // namespace

TeamOperations FlowGroupOperations() {
  return {{"createFlowGroup", {OnCreateFlowGroup}},
          {"getFlowGroup", {OnGetFlowGroup}},
          {"saveFlowGroup", {OnSaveFlowGroup}}};
}

}  // namespace weir::http
