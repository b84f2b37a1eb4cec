#pragma once

#include <map>
#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"
#include "worker/readers/reading.h"

namespace weir {

// Turns the relations of one job into queries that stand alone. Each query's tables become common
// table expressions around it, so the user's text is never changed and DuckDB plans the whole.
class Relations {
 public:
  Relations(Connection& connection, std::vector<Relation> relations)
      : connection_(connection), relations_(std::move(relations)), reading_(connection) {}

  Statement Query(uint32_t index);
  void CreateViews(const std::vector<View>& views);
  bool MayCollate(uint32_t index) const;
  // From now on the relation is read from a file.
  void Store(uint32_t index, const std::string& path, const std::string& schema);

  // What the file readers have decided since the last call.
  std::vector<Message> TakeNotes() { return reading_.TakeNotes(); }

 private:
  Statement AllRows(const Relation& relation);
  Statement UserQuery(const Relation& relation);
  Statement MaterializePivot(const Relation& relation);

  Connection& connection_;
  std::vector<Relation> relations_;
  FileReading reading_;
  std::map<const Relation*, Statement> prepared_;
  bool has_collating_view_ = false;
};

}  // namespace weir
