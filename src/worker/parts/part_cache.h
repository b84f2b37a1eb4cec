#pragma once

#include <functional>
#include <initializer_list>
#include <list>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "protocol/jobs.h"

namespace weir::worker {

// The parts that earlier runs of a node have left, and those that its job finishes. Threads may
// call it together.
class PartCache {
 public:
  using Listener = std::function<void(protocol::FinishedPart)>;
  using KeyParts = std::initializer_list<std::string_view>;

  PartCache(protocol::PartReuse reuse, Listener on_finished);

  const protocol::PartReuse& reuse() const { return reuse_; }
  // `ingredients` are all that decides a part, besides the salt.
  std::string KeyOf(KeyParts ingredients) const;
  // Changes whenever the file may have.
  std::string VersionOf(const std::string& path) const;

  // Null when there is none. A part that is found or kept is in use.
  const protocol::KeptPart* Find(const std::string& key);
  // Whether an earlier run has left it.
  bool WasKnown(const std::string& key) const { return known_.contains(key); }
  const protocol::KeptPart& KeepNote(const std::string& key, std::string note);
  // `write` makes the file, gives it a note if it wants, and returns its number of rows.
  using Writer = std::function<uint64_t(const std::string& path, std::string& note)>;
  const protocol::KeptPart& KeepFile(const std::string& key, const Writer& write);
  // What `ask` answered for these ingredients, now or in an earlier run.
  Row Remembered(KeyParts ingredients, const std::function<Row()>& ask);

  // For a part that only serves should the job not get to its end.
  void Release(const std::string& key);
  std::vector<std::string> KeysInUse() const { return {in_use_.begin(), in_use_.end()}; }

 private:
  const protocol::KeptPart& Keep(protocol::KeptPart part, uint64_t number);

  protocol::PartReuse reuse_;
  Listener on_finished_;
  std::unordered_map<std::string, std::string> versions_;
  std::unordered_set<std::string_view> known_;
  std::mutex mutex_;
  std::unordered_map<std::string, const protocol::KeptPart*> parts_;
  std::list<protocol::KeptPart> finished_;
  std::set<std::string> in_use_;
  uint64_t files_ = 0;
};

}  // namespace weir::worker
