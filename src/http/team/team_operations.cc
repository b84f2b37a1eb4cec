#include "http/team/team_operations.h"

#include "team/records/record_versions.h"

namespace weir::http {
namespace {

// Gives the answer about a record its version, and lets a change commit only on the one that it
// saw.
Answer WithVersion(team::Team& team, const Call& call, const TeamOperation& operation) {
  team::Caller caller = CallerOf(team, call);
  if (call.route->record.empty()) return operation.serve(caller, call);
  const auto read = [&call, find = operation.find_record](SqliteDatabase& records) {
    return team::RecordVersion(records, call.route->record,
                               find != nullptr ? find(records, call) : call["id"]);
  };
  // Taken first: a change made on what is read later than this is then at worst refused.
  const auto condition = std::make_shared<team::Precondition>(
      team::Precondition{read, call.Find("seen"), read(*team.data_folder.Connect())});
  if (call.route->method != "get") caller.precondition = condition;
  Answer answer = operation.serve(caller, call);
  if (answer.body.empty()) return answer;
  Json json = Json::parse(answer.body);
  if (!json.contains("version")) json["version"] = condition->committed;
  return json;
}

}  // namespace

team::Caller CallerOf(team::Team& team, const Call& call) {
  return {team, call.signed_in.value().user, call.address};
}

void AddTeamOperations(team::Team& team, Operations& operations) {
  for (const auto group :
       {AccountOperations, ContractOperations, DatasourceOperations, ExploreOperations,
        ExtractOperations, FlowGroupOperations, ItemRunOperations, LineageOperations,
        ScheduleOperations, ScriptOperations}) {
    for (const auto& entry : group()) {
      operations[entry.first].serve = [&team, operation = entry.second](const Call& call) {
        if (operation.needs_disk_room) team.RequireRoom();
        return WithVersion(team, call, operation);
      };
    }
  }
}

}  // namespace weir::http
