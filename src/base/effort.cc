#include "base/effort.h"

#include "base/text.h"

namespace weir {

std::string Effort::Text() const {
  if (IsEmpty()) return {};
  if (!why_whole.empty()) return "all rows, " + why_whole;
  return WithSeparators(computed) + " of " +
         Counted(total, counts_partitions ? "partition" : "part");
}

}  // namespace weir
