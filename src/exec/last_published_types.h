#pragma once

#include <string>
#include <vector>

#include "exec/run_services.h"

namespace weir::exec {

// Remembers the columns of numbers and dates with which rows last left a node, as a published
// table, a datasource or an export. They count for as long as that node and all above it are
// written the same, so that any change in them is then the data's doing. An accumulated table above
// such a node counts too, since it would keep the text after the value had been corrected.
class LastPublishedTypes {
 public:
  explicit LastPublishedTypes(RunServices& services);

  // For the node's output or, past its outputs, for its export. None if those rows do not leave.
  std::vector<Column> Before(size_t node, size_t output);
  // Whether no such column of its outputs has become text.
  bool AreKeptBy(size_t node, const store::Result& result);
  // `schema` is that of rows that have passed.
  void Note(size_t node, size_t output, const std::string& schema);

 private:
  bool Leaves(size_t node, size_t output) const;
  std::string KeyOf(size_t node, size_t output) const;
  const std::string& CodeOf(size_t node);

  RunServices& services_;
  std::vector<graph::OutputRef> published_;
  std::vector<std::string> code_;  // By node, once it is asked for.
};

}  // namespace weir::exec
