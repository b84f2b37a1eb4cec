#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/contracts/contracts.h"

namespace weir::http {
namespace {

Answer OnGetContract(const team::Caller& caller, const Call& call) {
  return ParseJson(team::WriteContract(team::GetContract(caller, call["id"])));
}

Answer OnSetContract(const team::Caller& caller, const Call& call) {
  team::SetContract(caller, call["id"], team::ReadContract(Dump(call.body)));
  return OnGetContract(caller, call);
}

Answer OnProposeContract(const team::Caller& caller, const Call& call) {
  return ParseJson(team::WriteContract(team::ProposeContract(caller, call["id"])));
}

Answer OnCheckContract(const team::Caller& caller, const Call& call) {
  const std::vector<team::Rule> rules = team::ReadContract(Dump(call.body));
  return Json{{"findings", ParseJson(team::ToJson(team::TryContract(caller, call["id"], rules)))}};
}

}  // namespace

TeamOperations ContractOperations() {
  return {{"getContract", {OnGetContract}},
          {"setContract", {OnSetContract}},
          {"proposeContract", {OnProposeContract}},
          {"checkContract", {OnCheckContract}}};
}

}  // namespace weir::http
