#include "commands/review/commit_copy.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/process.h"
#include "base/text.h"

namespace weir::commands {

CommitCopy::CommitCopy(const std::string& project_folder, const std::string& ref)
    : top_(project_folder), root_(NewTemporaryPath()) {
  // Git lists and checks out only the folder that it runs in, and a project may read beside its
  // own.
  top_ = NormalPath(JoinPath(top_, std::string(Trim(Git({"rev-parse", "--show-cdup"}))) + "."));
  const std::string commit = FindCommit(ref);
  for (const std::string& path : Split(Git({"ls-files", "-z"}), '\0'))
    tracked_.insert(JoinPath(top_, path));

  try {
    MakeFolders(root_);
    std::filesystem::permissions(root_, std::filesystem::perms::owner_all);
    MakeFolders(PathOf(project_folder));
    // Through an index of its own, so that line ends and large files come as in a checkout.
    Git({"read-tree", commit});
    Git({"checkout-index", "--all", "--prefix=" + PathOf(top_) + "/"});
  } catch (const Error&) {
    RemoveTree(root_);
    throw;
  }
}

CommitCopy::~CommitCopy() {
  std::error_code unused;
  std::filesystem::remove_all(root_, unused);
}

void CommitCopy::ShareUntracked(const std::string& folder, const std::string& pattern) const {
  if (IsUrl(pattern) || pattern.starts_with('/') || pattern.starts_with('~')) return;
  const std::vector<std::string> paths = FindFiles(folder, pattern);
  for (const std::string& path : paths) {
    const std::string original = NormalPath(JoinPath(folder, path));
    if (tracked_.contains(original) || StatFile(PathOf(original))) continue;
    MakeFolders(FolderOf(PathOf(original)));
    std::filesystem::create_symlink(original, PathOf(original));
  }
  // The search of a whole folder passes over links.
  const std::vector<std::string> found = FindFiles(PathOf(folder), pattern);
  for (const std::string& path : paths) {
    const std::string original = NormalPath(JoinPath(folder, path));
    if (std::ranges::binary_search(found, path) || !std::filesystem::is_symlink(PathOf(original)))
      continue;
    RemoveTree(PathOf(original));
    CopyFile(original, PathOf(original));
  }
}

std::string CommitCopy::Git(std::vector<std::string> arguments) const {
  const bool has_own_index = IsOneOf(arguments[0], "read-tree checkout-index");
  arguments.insert(arguments.begin(), {"git", "-C", top_, "-c", "core.sparseCheckout=false"});
  if (has_own_index)
    arguments.insert(arguments.begin(), {"env", "GIT_INDEX_FILE=" + root_ + "/index"});
  ProgramOutput output = RunProgram(arguments);
  if (!output.succeeded)
    throw Error::Refused("git: " + ReplaceAll(Trim(output.err), "fatal: ", ""));
  return std::move(output.out);
}

std::string CommitCopy::FindCommit(const std::string& ref) const {
  for (const std::string& name : {ref, "origin/" + ref}) {
    try {
      return std::string(
          Trim(Git({"rev-parse", "--verify", "--end-of-options", name + "^{commit}"})));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kRefused) throw;
    }
  }
  throw Error::NotFound(
      fmt::format("Git has no commit '{}'", ref),
      "a shallow clone may lack it; get it with 'git fetch origin " + ref + ":" + ref + "'");
}

}  // namespace weir::commands
