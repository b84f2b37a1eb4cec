#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/contracts/contracts.h"

namespace weir {
namespace {

Answer OnGetContract(const Caller& caller, const Call& call) {
  return ParseJson(WriteContract(GetContract(caller, call["id"])));
}

Answer OnSetContract(const Caller& caller, const Call& call) {
  SetContract(caller, call["id"], ReadContract(Dump(call.body)));
  return OnGetContract(caller, call);
}

Answer OnProposeContract(const Caller& caller, const Call& call) {
  return ParseJson(WriteContract(ProposeContract(caller, call["id"])));
}

Answer OnCheckContract(const Caller& caller, const Call& call) {
  const std::vector<Rule> rules = ReadContract(Dump(call.body));
  return Json{{"findings", ParseJson(ToJson(TryContract(caller, call["id"], rules)))}};
}

}  // namespace

TeamOperations ContractOperations() {
  return {{"getContract", {OnGetContract}},
          {"setContract", {OnSetContract}},
          {"proposeContract", {OnProposeContract}},
          {"checkContract", {OnCheckContract}}};
}

}  // namespace weir
