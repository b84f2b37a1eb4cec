#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/jobs.h"
#include "store/kept_parts.h"

namespace weir::exec {

// Of an output that is stored as parts.
protocol::Relation RelationOf(const store::Output& output, const store::Objects& objects);

// A part costs a few milliseconds whatever its size, which is what reading this many rows does.
uint64_t PartRows();

// A table with fewer is not worth parts.
uint64_t LeastRowsForParts();

// The kept parts of one node, for the length of a run.
class NodeParts {
 public:
  NodeParts(store::Objects& objects, store::PartChange empty_change,
            std::vector<store::KeptPart> kept, bool is_confined);

  // For one try of the node's job.
  protocol::PartReuse Offer(std::string salt);
  void Take(const protocol::FinishedPart& part, const protocol::PartReuse& offered);
  // Whether the job may give this object as a part of an output.
  bool HasObject(const std::string& object) const { return objects_in_.contains(object); }

  // Of a remote file in some version. `path` is where the job reads it.
  bool HasCopy(const std::string& version) const;
  void RestoreCopy(const std::string& version, const std::string& path);
  void UseCopy(const std::string& version, const std::string& path);

  // For work that is not done inside the job. The file at `path` stays where it is.
  void Keep(store::KeptPart part, const std::string& path);
  // Null unless it is intact.
  const store::KeptPart* FindInUse(const std::string& key) const;
  std::vector<std::string> NotesInUse(std::string_view prefix) const;

  // Once the node has succeeded. Any other part is then no longer in use.
  void Finish(const std::vector<std::string>& keys_in_use);
  // What the store has yet to learn.
  bool HasChange() const;
  store::PartChange TakeChange();

 private:
  struct Entry {
    store::KeptPart part;
    size_t age = 0;  // The newest has the highest.
    bool is_new = false;

    bool IsUsable() const { return !part.object.empty() || !part.note.empty(); }
  };

  store::Objects& objects_;
  store::PartChange change_;
  bool is_confined_;
  std::map<std::string, Entry> entries_;
  size_t ages_ = 0;
  std::set<std::string> objects_in_;
  std::vector<protocol::FileVersion> copies_;
};

// Those of all the nodes that a run or its explanation has got to.
class RunParts {
 public:
  RunParts(store::Store& store, store::FlowId flow_id, bool is_confined)
      : store_(store), flow_id_(std::move(flow_id)), is_confined_(is_confined) {}

  // A forced run uses none of the parts that are kept, and forgets them.
  NodeParts& Open(const std::string& node, const std::string& sources, bool is_forced);
  // Only to look at. It does not open them.
  NodeParts Peek(const std::string& node, const std::string& sources);
  // Null unless it has been opened.
  NodeParts* Find(const std::string& node);
  std::vector<store::PartChange> TakeChanges();

 private:
  store::Store& store_;
  store::FlowId flow_id_;
  bool is_confined_;
  std::optional<std::set<std::string>> nodes_with_parts_;
  std::map<std::string, NodeParts> nodes_;
};

}  // namespace weir::exec
