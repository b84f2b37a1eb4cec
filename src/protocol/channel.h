#pragma once

#include <optional>

#include "base/files.h"
#include "protocol/jobs.h"

// Messages on a socket, each after its length. Both programs come from one build, so a message
// carries the layout's fingerprint rather than a version to negotiate.

namespace weir::protocol {

// False when the other end is gone.
bool Send(const File& socket, const Request& request);
bool Send(const File& socket, const Reply& reply);

// These block. Nothing when the other end is gone.
std::optional<Request> ReceiveRequest(const File& socket);
// Throws for a larger one, after which the socket is of no more use.
std::optional<Reply> ReceiveReply(const File& socket, uint64_t most_bytes = UINT64_MAX);

}  // namespace weir::protocol
