#include "store/output_links.h"

#include <unistd.h>

#include <algorithm>

#include "store/ownership.h"

namespace weir::store {
namespace {

void Unlink(const std::string& folder, const Output& output) {
  const std::string path = folder + "/" + output.name + ".parquet";
  if (!StatFile(path)) return;
  RemoveTree(path);
  rmdir(folder.c_str());
}

}  // namespace

OutputLinks::OutputLinks(Store& store, std::string flow)
    : store_(store),
      flow_(std::move(flow)),
      owners_(ListOwners(store)),
      has_aside_(StatFile(AsideFolder("")).has_value()) {}

// No node is named as the file is, since an id has no dot.
std::string OutputLinks::AsideFolder(const std::string& node) const {
  return store_.project_folder() + "/outputs/" + flow_ + "/" + node;
}

void OutputLinks::Claim(const NodeChange& change) {
  const std::string place = "outputs/" + change.node;
  if (change.after == nullptr) {
    store_.database().Run("DELETE FROM owners WHERE place = ? AND flow = ?", place, flow_);
  } else if (!change.after->outputs.empty() && owners_.try_emplace(place, flow_).second) {
    SetOwner(store_, place, flow_);
  }
}

void OutputLinks::Update(const NodeChange& change) {
  const std::string place = "outputs/" + change.node;
  const auto owner = owners_.find(place);
  const bool is_aside = owner == owners_.end() || owner->second != flow_;
  const std::string folder =
      is_aside ? AsideFolder(change.node) : JoinPath(store_.project_folder(), place);
  const bool stored = change.after != nullptr && !change.after->IsFused() &&
                      !change.after->IsInCluster() && !change.after->IsFiltered();
  for (const Result* result : {change.before, change.after}) {
    if (result == nullptr) continue;
    for (const Output& output : result->outputs) {
      if (!stored || std::ranges::count(change.after->outputs, output.name, &Output::name) == 0)
        Unlink(folder, output);
      if (has_aside_ && !is_aside) Unlink(AsideFolder(change.node), output);
    }
  }
  if (!stored) return;
  for (const Output& output : change.after->outputs) {
    const std::vector<std::string> objects = ObjectsOf(output.place);
    const std::string path = folder + "/" + output.name + ".parquet";
    objects.size() == 1 ? store_.objects().Link(objects[0], path)
                        : store_.objects().LinkAll(objects, path);
  }
}

void HideOutputsFromGit(const std::string& project_folder) {
  const std::string folder = project_folder + "/outputs";
  if (StatFile(folder) && !StatFile(folder + "/.gitignore"))
    WriteFile(folder + "/.gitignore", "*\n");
}

}  // namespace weir::store
