#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/readers/values/column_part.h"

namespace weir::worker {

// Decides the type of a column of text so that no value changes, and throws when the files do not
// decide it.
TypedColumn InferType(std::span<const ColumnPart> parts, const ReadOptions& options,
                      std::vector<Message>& notes);

// Converts to the type that the user asked for, unless that would round or cut a value.
TypedColumn PinType(std::span<const ColumnPart> parts, const std::string& type,
                    const ReadOptions& options);

// Reads the column by the option date_format. Nothing when that is not meant for this column;
// throws when it is, and a value does not fit. `pinned` is the type in `schema`, if any.
std::optional<TypedColumn> ApplyDateFormat(std::span<const ColumnPart> parts,
                                           const std::string& pinned, const ReadOptions& options,
                                           FileReading& reading);

}  // namespace weir::worker
