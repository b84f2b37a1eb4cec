#include "exec/node_parts.h"

#include <cstdlib>
#include <utility>

#include "base/diagnostic.h"
#include "base/hash.h"

namespace weir::exec {
namespace {

std::string KeyOfCopy(const std::string& version) {
  return Digest("copy\n" + version);
}

}  // namespace

protocol::Relation RelationOf(const store::Output& output, const store::Objects& objects) {
  protocol::Relation relation{.schema = output.schema};
  for (const store::Part& part : std::get<store::StoredParts>(output.place).parts) {
    relation.parts.push_back(
        {part.object, objects.PathOf(part.object), static_cast<uint64_t>(part.rows)});
  }
  return relation;
}

uint64_t PartRows() {
  constexpr uint64_t kUsual = 20'000;
  const char* chosen = std::getenv("WEIR_PART_ROWS");
  return chosen == nullptr ? kUsual : std::max<uint64_t>(1, std::strtoull(chosen, nullptr, 10));
}

uint64_t LeastRowsForParts() {
  return 5 * PartRows();
}

NodeParts::NodeParts(store::Objects& objects, store::PartChange empty_change,
                     std::vector<store::KeptPart> kept, bool is_confined)
    : objects_(objects), change_(std::move(empty_change)), is_confined_(is_confined) {
  for (store::KeptPart& part : kept) {
    objects_in_.insert(part.object);
    const std::string key = part.key;
    entries_[key] = {std::move(part), ++ages_};
  }
}

protocol::PartReuse NodeParts::Offer(std::string salt) {
  protocol::PartReuse reuse{.salt = std::move(salt),
                            .versions = copies_,
                            .path_prefix = objects_.NewStagingPath() + "-",
                            .part_rows = PartRows(),
                            .least_rows = LeastRowsForParts()};
  std::map<size_t, const store::KeptPart*> by_age;
  for (const auto& [key, entry] : entries_) {
    if (entry.IsUsable()) by_age[entry.age] = &entry.part;
  }
  for (const auto& [age, part] : by_age) {
    const std::string path = part->object.empty() ? "" : objects_.PathOf(part->object);
    reuse.known.push_back(
        {part->key, {part->object, path, static_cast<uint64_t>(part->rows)}, part->note});
  }
  return reuse;
}

void NodeParts::Keep(store::KeptPart part, const std::string& path) {
  if (part.object.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error::Failed("the worker named a part wrongly");
  if (!part.object.empty()) objects_.Stage(part.object, path, is_confined_);
  objects_in_.insert(part.object);
  change_.added.push_back(part);
  const std::string key = part.key;
  entries_[key] = {std::move(part), ++ages_, true};
}

void NodeParts::Take(const protocol::FinishedPart& part, const protocol::PartReuse& offered) {
  Keep({part.key, part.object, static_cast<int64_t>(part.rows), part.note},
       offered.PartPath(part.number));
}

const store::KeptPart* NodeParts::FindInUse(const std::string& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() && found->second.IsUsable() && found->second.part.is_in_use
             ? &found->second.part
             : nullptr;
}

std::vector<std::string> NodeParts::NotesInUse(std::string_view prefix) const {
  std::vector<std::string> notes;
  for (const auto& [key, entry] : entries_) {
    if (entry.part.is_in_use && entry.part.note.starts_with(prefix))
      notes.push_back(entry.part.note);
  }
  return notes;
}

bool NodeParts::HasCopy(const std::string& version) const {
  const auto found = entries_.find(KeyOfCopy(version));
  return found != entries_.end() && found->second.IsUsable();
}

void NodeParts::RestoreCopy(const std::string& version, const std::string& path) {
  objects_.LinkForRun(entries_.at(KeyOfCopy(version)).part.object, path);
}

void NodeParts::UseCopy(const std::string& version, const std::string& path) {
  if (!HasCopy(version)) Keep({KeyOfCopy(version), DigestFile(path)}, path);
  copies_.push_back({path, version});
}

void NodeParts::Finish(const std::vector<std::string>& keys_in_use) {
  std::set<std::string> in_use(keys_in_use.begin(), keys_in_use.end());
  for (const protocol::FileVersion& copy : copies_) in_use.insert(KeyOfCopy(copy.version));
  std::erase_if(change_.added,
                [&](const store::KeptPart& part) { return !in_use.contains(part.key); });
  for (auto& [key, entry] : entries_) {
    if (in_use.contains(key) == entry.part.is_in_use) continue;
    entry.part.is_in_use = !entry.part.is_in_use;
    (in_use.contains(key) ? change_.used_again
     : entry.is_new       ? change_.removed
                          : change_.no_longer_used)
        .push_back(key);
  }
}

bool NodeParts::HasChange() const {
  return change_.forgets_earlier || !change_.added.empty() || !change_.used_again.empty() ||
         !change_.no_longer_used.empty() || !change_.removed.empty();
}

store::PartChange NodeParts::TakeChange() {
  return std::exchange(change_, {change_.node, change_.sources});
}

NodeParts& RunParts::Open(const std::string& node, const std::string& sources, bool is_forced) {
  if (NodeParts* open = Find(node)) return *open;
  if (!nodes_with_parts_) {
    const std::vector<std::string> nodes = store::NodesWithKeptParts(store_, flow_id_);
    nodes_with_parts_.emplace(nodes.begin(), nodes.end());
  }
  const bool has_parts = nodes_with_parts_->contains(node);
  std::vector<store::KeptPart> kept;
  if (has_parts && !is_forced) kept = store::KeptPartsOf(store_, flow_id_, node, sources);
  return nodes_
      .try_emplace(node, store_.objects(), store::PartChange{node, sources, has_parts && is_forced},
                   std::move(kept), is_confined_)
      .first->second;
}

NodeParts RunParts::Peek(const std::string& node, const std::string& sources) {
  return {store_.objects(),
          {node, sources},
          store::KeptPartsOf(store_, flow_id_, node, sources),
          is_confined_};
}

NodeParts* RunParts::Find(const std::string& node) {
  const auto found = nodes_.find(node);
  return found == nodes_.end() ? nullptr : &found->second;
}

std::vector<store::PartChange> RunParts::TakeChanges() {
  std::vector<store::PartChange> changes;
  for (auto& [node, parts] : nodes_) {
    if (parts.HasChange()) changes.push_back(parts.TakeChange());
  }
  return changes;
}

}  // namespace weir::exec
