#pragma once

#include "worker/duck/parallel_scan.h"
#include "worker/readers/values/plain_values.h"

namespace weir::worker {

struct PlainColumn {
  PlainValues::Kind kind = PlainValues::Kind::kNone;  // None unless every value is plain.
  PlainValues values;
};

// Writes each value into `data`, which is a vector of that type. It stops at the first that is not
// plain or that the type does not hold.
PlainColumn ConvertPlainColumn(const StringColumn& texts, const ScannedType& type, void* data);

}  // namespace weir::worker
