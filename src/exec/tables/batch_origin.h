#pragma once

#include <string>

#include "exec/attempt.h"

// Two batches of an append table may have equal rows and yet be two, as the counts of two days may.
// A recipe cannot tell: a touched file, a new Weir or a restored backup changes it too.
namespace weir::exec {

// The digest of the data that the node takes besides its inputs: the names and contents of its
// files, its datasources and the values of its variables.
std::string OriginOfBatch(const NodeWork& work, const plan::Recipe& recipe);

// The inputs that have another version than under the `earlier` recipe, if that one is still
// stored.
std::vector<protocol::ChangedInput> ChangedInputs(const NodeWork& work,
                                                  const plan::Recipe& earlier);

}  // namespace weir::exec
