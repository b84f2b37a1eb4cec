#include "ide/shortlist.h"

#include "base/text.h"

namespace weir::ide {
namespace {

// Whether the label has the typed letters in order, from the start of one of its words.
bool HasLetters(const std::string& label, const std::string& typed) {
  size_t at = label.find(typed[0]);
  while (at != std::string::npos && at > 0 && label[at - 1] >= 'a' && label[at - 1] <= 'z') {
    at = label.find(typed[0], at + 1);
  }
  for (size_t i = 1; i < typed.size() && at != std::string::npos; ++i) {
    at = label.find(typed[i], at + 1);
  }
  return at != std::string::npos;
}

}  // namespace

Shortlist::Shortlist(std::string_view text, TextRange range, size_t offset)
    : typed_(Lower(text.substr(range.start, offset - range.start))) {
  result_.range = range;
  if (typed_.starts_with('"') || typed_.starts_with('\'')) {
    result_.lead = typed_.substr(0, 1);
    typed_.erase(0, 1);
  }
}

bool Shortlist::Wants(std::string_view label) const {
  return typed_.empty() || HasLetters(Lower(label), typed_);
}

void Shortlist::Add(Completion item) {
  if (!Wants(item.label)) return;
  const bool starts = SameWord(std::string_view(item.label).substr(0, typed_.size()), typed_);
  std::vector<Completion>& items = starts ? result_.items : loose_;
  if (items.size() > kMostCompletions) return;
  if (item.text.empty()) item.text = item.label;
  items.push_back(std::move(item));
}

Completions Shortlist::Finish() && {
  std::ranges::move(loose_, std::back_inserter(result_.items));
  result_.is_incomplete = result_.items.size() > kMostCompletions;
  if (result_.is_incomplete) result_.items.resize(kMostCompletions);
  return std::move(result_);
}

}  // namespace weir::ide
