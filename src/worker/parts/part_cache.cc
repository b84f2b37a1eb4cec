#include "worker/parts/part_cache.h"

#include "base/bytes.h"
#include "base/files.h"
#include "base/hash.h"

namespace weir::worker {

PartCache::PartCache(protocol::PartReuse reuse, Listener on_finished)
    : reuse_(std::move(reuse)), on_finished_(std::move(on_finished)) {
  for (const protocol::KeptPart& part : reuse_.known) {
    parts_[part.key] = &part;
    known_.insert(part.key);
  }
  for (const protocol::FileVersion& file : reuse_.versions) versions_[file.path] = file.version;
}

std::string PartCache::KeyOf(KeyParts ingredients) const {
  std::string text = reuse_.salt;
  for (const std::string_view ingredient : ingredients)
    text.append("\n").append(std::to_string(ingredient.size())).append(" ").append(ingredient);
  return Digest(text);
}

std::string PartCache::VersionOf(const std::string& path) const {
  const auto given = versions_.find(path);
  return path + '\0' + (given != versions_.end() ? given->second : FileIdentity(path));
}

const protocol::KeptPart* PartCache::Find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = parts_.find(key);
  if (found == parts_.end()) return nullptr;
  in_use_.insert(key);
  return found->second;
}

const protocol::KeptPart& PartCache::Keep(protocol::KeptPart part, uint64_t number) {
  const std::lock_guard lock(mutex_);
  if (on_finished_) on_finished_({part.key, part.file.object, number, part.file.rows, part.note});
  const protocol::KeptPart& kept = finished_.emplace_back(std::move(part));
  parts_[kept.key] = &kept;
  in_use_.insert(kept.key);
  return kept;
}

const protocol::KeptPart& PartCache::KeepNote(const std::string& key, std::string note) {
  return Keep({.key = key, .note = std::move(note)}, 0);
}

const protocol::KeptPart& PartCache::KeepFile(const std::string& key, const Writer& write) {
  std::unique_lock lock(mutex_);
  const uint64_t number = ++files_;
  lock.unlock();
  protocol::KeptPart part{.key = key, .file = {.path = reuse_.PartPath(number)}};
  part.file.rows = write(part.file.path, part.note);
  part.file.object = DigestFile(part.file.path);
  StartSync(part.file.path);
  return Keep(std::move(part), number);
}

Row PartCache::Remembered(KeyParts ingredients, const std::function<Row()>& ask) {
  const std::string key = KeyOf(ingredients);
  if (const protocol::KeptPart* known = Find(key)) return FromBytes<Row>(known->note);
  Row answer = ask();
  KeepNote(key, ToBytes(answer));
  return answer;
}

void PartCache::Release(const std::string& key) {
  const std::lock_guard lock(mutex_);
  in_use_.erase(key);
}

}  // namespace weir::worker
