#pragma once

#include <map>
#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"
#include "worker/exact/exact_inputs.h"
#include "worker/readers/reading.h"

namespace weir::worker {

// Turns the relations of one job into queries that stand alone. Each query's tables become common
// table expressions around it, so the user's text is never changed and DuckDB plans the whole.
class Relations {
 public:
  // With a `cache`, it has outlines too, and reads again only the files that have changed.
  Relations(Connection& connection, std::vector<protocol::Relation> relations,
            PartCache* cache = nullptr);

  // Throws if DuckDB would round a number in it to bring two types together.
  Statement Query(uint32_t index);
  // The same, but it only names its stored tables and its files, which are among the `inputs`.
  Statement Outline(uint32_t index);
  NamedInputs& inputs() { return inputs_; }
  // Hands the query to `consume`, which must run it to its end. It may be called a second time, to
  // replace what it made.
  void Consume(uint32_t index, const std::function<void(const Statement&)>& consume);
  void CreateViews(const std::vector<protocol::View>& views);
  bool ReadsFiles(uint32_t index) const { return !relations_.at(index).files.empty(); }
  // Its columns come from the data of an input that has parts.
  bool PivotsParts(uint32_t index) const;
  bool MayCollate(uint32_t index) const;
  // From now on the relation is read from there.
  void Store(uint32_t index, protocol::Relation stored);

  // What the file readers have decided since the last call.
  std::vector<Message> TakeNotes() { return reading_.TakeNotes(); }

 private:
  Statement Rows(uint32_t index);
  Statement AllRows(const protocol::Relation& relation);
  std::string StoredRows(const protocol::Relation& relation);
  Statement UserQuery(const protocol::Relation& relation);
  Statement MaterializePivot(const protocol::Relation& relation);

  Connection& connection_;
  std::vector<protocol::Relation> relations_;
  NamedInputs inputs_;
  std::map<const protocol::Relation*, std::string> named_;
  FileReading reading_;
  ExactInputs exact_;
  std::map<const protocol::Relation*, Statement> prepared_;
  bool has_collating_view_ = false;
};

}  // namespace weir::worker
