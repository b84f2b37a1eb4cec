#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/history.h"
#include "store/kept_parts.h"
#include "store/outbox.h"
#include "store/store.h"
#include "store/tables/accumulated_tables.h"

namespace weir::store {

struct NodeChange {
  std::string node;
  const Result* before = nullptr;
  const Result* after = nullptr;  // Null when the node has left the flow.
  bool is_database_read = false;
};

// Something that is to leave Weir, and its staged file if it has one.
struct Outgoing {
  Delivery delivery;
  std::optional<StagedFile> file;
};

// A file that is to be renamed into place. `node` is empty for what is published.
Outgoing OutgoingFile(const Store& store, StagedFile file, std::string node = {});

// Everything that one run changes.
struct Changes {
  std::vector<NodeChange> nodes;
  std::vector<PartChange> parts;
  std::vector<Outgoing> outgoing;          // In the order of delivery.
  std::optional<PublishedFile> published;  // Describes one of those.
  AccumulatedTables* tables = nullptr;     // With the changes that are yet to be saved.
  RunRecord run;
};

struct FinishedResult {
  std::string node;
  Result* result = nullptr;
  bool is_database_read = false;
};

// While a run goes on: makes these durable, where a later run finds them by their keys. The results
// get their ids.
void SaveFinished(Store& store, const FlowId& flow_id, const std::vector<FinishedResult>& results,
                  const std::vector<PartChange>& parts);

// Gives the run its id, and delivers the files. The other deliveries are left due.
void Commit(Store& store, Changes& changes);
bool MovesAnyPointer(const Changes& changes);

}  // namespace weir::store
