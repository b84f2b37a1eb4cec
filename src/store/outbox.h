#pragma once

#include <string>
#include <vector>

#include "store/store.h"

// What committed runs have still to deliver. A record is added in its run's transaction, so a kill
// cannot lose it.

namespace weir::store {

struct Delivery {
  enum class Kind { kFile, kObject, kTable, kViews };
  // Only a write to a table has the later ones.
  enum class State {
    kDue,
    kInDoubt,    // It was reported as failed, and may have committed.
    kUndecided,  // The database cannot say, and the user has been told.
    kSent,       // It is remembered so that the same rows are not sent again.
  };

  int64_t id = 0;
  int64_t run = 0;
  std::string node;  // Empty for what is published.
  Kind kind = Kind::kFile;
  State state = State::kDue;
  std::string destination;  // A file, from the project's folder if it is in there; or a name.
  std::string staged;       // Likewise.
  // For a file, the identity of the one that it is to replace. For a table, the name of the witness
  // that writes of the same rows share.
  std::string target;
  std::string details;  // The sender's own.
};

// An export of a run that has failed, which no later run has finished yet.
struct Retry {
  int64_t run = 0;  // The last one that worked on it, or on another export of the same run.
  std::string node;
  std::string destination;
  bool is_owed = false;  // Otherwise it is an append that got through.
};

// Where rows wait that are to go to a bucket or a table, from the project's folder.
constexpr const char* kOutboxFolder = ".weir/outbox";

// Part of the caller's transaction. Gives it its id.
void AddDelivery(Store& store, const FlowId& flow_id, Delivery& delivery);
// Oldest first.
std::vector<Delivery> ListDeliveries(Store& store, const FlowId& flow_id);
// The writes that flows of this environment had sent when their files were renamed or removed.
std::vector<Delivery> ListOrphanedWrites(Store& store, const std::string& environment);
// Whether it is due and has not been delivered yet.
bool IsUndelivered(const Store& store, const Delivery& delivery);
void SetState(Store& store, Delivery& delivery, Delivery::State state);
void ForgetDelivery(Store& store, const Delivery& delivery);
// Removes the files of kOutboxFolder that no record names.
void TidyOutbox(Store& store);

std::vector<Retry> ListRetries(Store& store, const FlowId& flow_id);
// Part of the caller's transaction. They replace those of the flow in its environment.
void SetRetries(Store& store, const FlowId& flow_id, const std::vector<Retry>& retries);

// Renames a staged file into place, and forgets it.
void DeliverFile(Store& store, const FlowId& flow_id, const Delivery& file);
// Whether the file that it was to replace has changed since its run.
bool IsSuperseded(const Store& store, const Delivery& file);
// Says so in its run's history, and forgets it.
void AbandonFile(Store& store, const Delivery& file);

}  // namespace weir::store
