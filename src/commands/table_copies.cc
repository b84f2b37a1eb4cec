#include "commands/table_copies.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/process.h"
#include "base/text.h"
#include "store/history.h"

namespace weir::commands {
namespace {

// The same folder in the main worktree; empty unless this one is in a linked worktree.
std::string InMainWorktree(const std::string& folder) try {
  const ProgramOutput inside = RunProgram({"git", "-C", folder, "rev-parse", "--show-prefix"});
  const ProgramOutput listed =
      RunProgram({"git", "-C", folder, "worktree", "list", "--porcelain", "-z"});
  if (!inside.succeeded || !listed.succeeded) return {};
  const std::string first = Split(listed.out, '\0').at(0);
  const std::string main =
      JoinPath(first.substr(first.find(' ') + 1), Split(inside.out, '\n').at(0));
  return StatFile(main) && !std::filesystem::equivalent(main, folder) ? NormalPath(main) : "";
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;
  return {};  // There is no Git.
}

}  // namespace

TableOriginals::TableOriginals(FlowSession& session, std::string environment)
    : session_(session), environment_(std::move(environment)) {
  const graph::Flow& flow = session.flow;
  if (!graph::IsId(environment_))
    throw Error::Refused(fmt::format("'{}' cannot name an environment", environment_));
  const store::FlowId from{flow.file.name, environment_};
  const std::string main = flow.host->KeepsFlowInFolder() ? "" : InMainWorktree(flow.file.folder);
  if (!main.empty()) {
    lease_.emplace(main, store::Store::Access::kRead);
    if (!tables_.emplace(session.services.store(), from, main).records().empty()) return;
  }
  if (environment_ == flow.environment)
    throw Error::Refused(fmt::format("{} cannot start from its own tables", environment_),
                         "name another environment with --env");
  if (tables_.emplace(session.services.store(), from).records().empty())
    throw Error::Refused(fmt::format("the flow has no accumulated table in {}", environment_));
}

bool TableOriginals::CopyTo(size_t node) {
  const graph::Node& owner = session_.flow.nodes[node];
  store::AccumulatedTables& originals = tables_.value();
  const store::TableState* state =
      owner.table && owner.definition != nullptr ? originals.CurrentState(owner.id) : nullptr;
  if (state == nullptr) return false;
  if (!session_.services.store().MayRead(state->sources)) {
    throw Error::Coded(kForbidden, fmt::format("the table of '{}' in {} is withheld: {}", owner.id,
                                               environment_, store::kWithheld));
  }
  session_.services.tables().RequireReadable(node);
  originals.RequireIntact(*state);
  session_.services.tables().stored().Add(
      owner.id, *state, {.time = UnixMilliseconds(), .cause = "copy of " + environment_},
      owner.table.value().earlier_states);
  return true;
}

}  // namespace weir::commands
