#pragma once

#include "protocol/jobs.h"

namespace weir::worker {

// Takes from this process, for good, all that the confinement does not give it. The process must
// still have one thread, since Landlock binds only a thread and those that it starts.
void Confine(const protocol::Confinement& confinement);

}  // namespace weir::worker
