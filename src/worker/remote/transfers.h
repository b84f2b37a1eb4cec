#pragma once

#include "protocol/jobs.h"

// The jobs that use the network. Each holds only its own connection's keys, and none uses DuckDB.
// They throw JobError.

namespace weir::worker {

protocol::RemoteFiles RunListJob(const protocol::ListJob& job);
void RunFetchJob(const protocol::FetchJob& job);
void RunUploadJob(const protocol::UploadJob& job);

}  // namespace weir::worker
