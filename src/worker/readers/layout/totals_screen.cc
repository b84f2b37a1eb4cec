#include "worker/readers/layout/totals_screen.h"

#include <map>

#include "worker/readers/layout/totals.h"

namespace weir::worker {
namespace {

std::optional<Addend> EitherAddend(std::string_view text) {
  const std::optional<Addend> point = ReadAddend(text, '.');
  return point ? point : ReadAddend(text, ',');
}

std::vector<std::string> ValuesOf(const FileRow& row, size_t width) {
  std::vector<std::string> values;
  for (size_t field = 0; field < width; ++field) values.emplace_back(row.At(field));
  return values;
}

}  // namespace

TotalsScreen::TotalsScreen(const TableHead& head, std::span<const FileRow> last_rows)
    : head_(head), largest_(head.patterns.size()) {
  constexpr int kOften = 3;
  TotalsFinder finder(head);
  std::map<std::string, int> misses;
  for (const FileRow& row : head.first_rows) {
    const std::optional<TotalCandidate> candidate = finder.Classify(row);
    if (!candidate) {
      finder.Accumulate(row);
      for (size_t field = 0; field < row.cells.size(); ++field) {
        if (MayLabelTotal(row.At(field))) ++misses[std::string(row.At(field))];
      }
      continue;
    }
    const bool is_labelled = candidate->kind != TotalLabel::Kind::kNone;
    const bool adds_up = finder.AddCandidate(row, *candidate);
    if (candidate->kind != TotalLabel::Kind::kCertain && !(is_labelled && candidate->is_sparse))
      misses[std::string(is_labelled ? row.At(candidate->field) : "")] += adds_up ? -kOften : 1;
  }
  for (const auto& [label, count] : misses) {
    if (count >= kOften) usual_labels_.insert(label);
  }
  const std::span<const FileRow> before_last = last_rows.first(last_rows.size() / 2);
  for (const std::span<const FileRow> rows : {std::span(head.first_rows), before_last}) {
    for (const FileRow& row : rows) {
      for (size_t field = 0; field < largest_.size(); ++field) {
        const double value = EitherAddend(row.At(field)).value_or(Addend()).value;
        largest_[field] = value < 0 || largest_[field] < 0 ? -1 : std::max(largest_[field], value);
      }
    }
  }
}

bool TotalsScreen::MayBeAmongData(const FileRow& row, const FileRow& above) const {
  return AsTotalCandidate(row, ValuesOf(above, largest_.size()), head_).has_value();
}

bool TotalsScreen::MayCloseTable(const FileRow& row, const FileRow& above) const {
  const std::optional<TotalCandidate> candidate =
      AsTotalCandidate(row, ValuesOf(above, largest_.size()), head_);
  if (!candidate) return false;
  if ((candidate->kind >= TotalLabel::Kind::kPlain || candidate->ends_with_total) &&
      !IsUsualLabel(row.At(candidate->field)))
    return true;
  for (size_t field = 0; field < largest_.size(); ++field) {
    const std::optional<Addend> addend = EitherAddend(row.At(field));
    if (addend && (largest_[field] < 0 || addend->value > largest_[field])) return true;
  }
  return false;
}

}  // namespace weir::worker
