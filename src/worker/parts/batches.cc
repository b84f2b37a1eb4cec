#include "worker/parts/batches.h"

#include "base/hash.h"
#include "base/text.h"

namespace weir::worker {

std::vector<std::vector<size_t>> StableRuns(std::span<const Slice> slices, uint64_t rows) {
  constexpr int kHex = 16;
  std::vector<std::vector<size_t>> runs;
  bool is_open = false;
  for (size_t i = 0; i < slices.size(); ++i) {
    if (!is_open || slices[i].rows >= rows) runs.emplace_back();
    runs.back().push_back(i);
    // A slice ends its run with a chance that is in proportion to its size.
    is_open =
        std::stoull(Digest(slices[i].name).substr(0, kHex), nullptr, kHex) % rows >= slices[i].rows;
  }
  return runs;
}

std::string Batch::RowsOf(size_t input, const NamedInputs& inputs) const {
  std::vector<std::string> queries;
  for (const Selection& selection : selections) {
    if (selection.input != input) continue;
    queries.push_back("FROM (" + inputs[input].rows(selection.slices) + ")" +
                      (selection.condition.empty() ? "" : " WHERE " + selection.condition));
  }
  return queries.empty() ? inputs[input].no_rows : Join(queries, " UNION ALL ");
}

std::vector<Batch> BatchesOf(size_t input, const NamedInputs& inputs, uint64_t rows) {
  const std::vector<Slice>& slices = inputs[input].slices;
  std::vector<Batch> batches;
  for (std::vector<size_t>& run : StableRuns(slices, rows)) {
    Batch& batch = batches.emplace_back(Batch{inputs[input].name});
    for (const size_t slice : run) {
      batch.version += " " + slices[slice].version;
      batch.rows += slices[slice].rows;
    }
    batch.selections.push_back({input, std::move(run)});
  }
  return batches;
}

}  // namespace weir::worker
