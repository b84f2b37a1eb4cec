#include "editor/served_project.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "load/load_flow.h"
#include "store/data_folder.h"

namespace weir::editor {
namespace {

std::vector<std::string> Entries(const std::string& text, char end = '\n') {
  std::vector<std::string> lines = Split(text, end);
  std::erase(lines, "");
  return lines;
}

}  // namespace

ServedProject::ServedProject(graph::FlowOptions options)
    : options_(std::move(options)), file_(load::FindFlowFile(options_.path)) {
  Problems unused;
  commands::RequireFlow(load::LoadFlow(options_, unused));
  store::MigrateDataFolder(file_.folder);
}

std::string ServedProject::Git(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"git", "-C", file_.folder});
  ProgramOutput output = RunProgram(arguments);
  if (!output.succeeded)
    throw Error::Refused("git: " + ReplaceAll(Trim(output.err), "fatal: ", ""));
  if (output.out.ends_with('\n')) output.out.pop_back();
  return output.out;
}

Branches ServedProject::ListBranches() const {
  Branches branches;
  try {
    const std::string current = Git({"branch", "--show-current"});
    branches.names = Entries(Git({"for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"}));
    branches.current = current.empty() ? "HEAD" : current;
    // It is detached, or has no commit yet.
    if (!Contains(branches.names, *branches.current)) branches.names.push_back(*branches.current);
  } catch (const Error&) {
    // There is no repository, or no Git.
  }
  return branches;
}

void ServedProject::CreateBranch(const std::string& name, const std::string& from) const {
  const std::string start = from.empty() || from == "HEAD" ? "HEAD" : "refs/heads/" + from;
  const bool has_file = StatFile(JoinPath(file_.folder, file_.name)).has_value();
  try {
    Git({"cat-file", "-e", fmt::format("{}:./{}", start, has_file ? file_.name : "")});
  } catch (const Error&) {
    throw Error::Refused((has_file ? file_.name : "the project") +
                             " is not committed, so a new branch would not have it",
                         "commit the project first");
  }
  Git({"branch", "--", name, start});
}

// Returns the project's folder in the branch's worktree.
std::string ServedProject::CheckOut(const std::string& branch) const {
  const Branches branches = ListBranches();
  if (branch == branches.current) return file_.folder;
  if (!Contains(branches.names, branch)) {
    throw Error::NotFound(fmt::format("there is no branch '{}'", branch),
                          Suggest(branch, branches.names));
  }
  const std::string inside = Git({"rev-parse", "--show-prefix"});
  std::string root;
  for (const std::string& line : Entries(Git({"worktree", "list", "--porcelain", "-z"}), '\0')) {
    if (line.starts_with("worktree ")) root = line.substr(line.find(' ') + 1);
    if (line != "branch refs/heads/" + branch) continue;
    if (StatFile(root)) return NormalPath(JoinPath(root, inside));
    Git({"worktree", "remove", "--",
         root});  // Its folder was deleted; only Git's note of it is left.
  }
  root = store::DataPath(file_.folder, fmt::format("worktrees/{}-{}", ReplaceAll(branch, "/", "-"),
                                                   Digest(branch).substr(0, 6)));
  store::MakeDataFolder(file_.folder);
  Git({"worktree", "add", "--", root, branch});
  return NormalPath(JoinPath(root, inside));
}

Worktree& ServedProject::Open(const std::string& branch) {
  const std::lock_guard lock(mutex_);
  std::string path = JoinPath(file_.folder, file_.name);
  if (!branch.empty()) {
    // Git is asked again only when that worktree may have moved to another branch.
    auto place = places_.find(branch);
    if (place == places_.end() || FileIdentity(place->second.head) != place->second.identity ||
        !load::HasFlow(place->second.flow_path)) {
      const std::string folder = CheckOut(branch);
      if (!load::HasFlow(JoinPath(folder, file_.name))) {
        throw Error::NotFound(fmt::format("the branch '{}' has no {}", branch, file_.name));
      }
      const std::string head = Git({"-C", folder, "rev-parse", "--absolute-git-dir"}) + "/HEAD";
      place = places_
                  .insert_or_assign(branch,
                                    Place{JoinPath(folder, file_.name), head, FileIdentity(head)})
                  .first;
    }
    path = place->second.flow_path;
  }
  const auto [worktree, is_new] = worktrees_.try_emplace(path);
  if (is_new) worktree->second.flow_path = path;
  return worktree->second;
}

}  // namespace weir::editor
