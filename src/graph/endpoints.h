#pragma once

#include "graph/value_fields.h"
#include "sql/endpoint.h"

namespace weir {

// The keys that ReadEndpoint reads, apart by spaces.
std::string_view EndpointKeys(Dialect dialect);

// Relative files start in `folder`. No message quotes the URL.
Endpoint ReadEndpoint(Dialect dialect, const Fields& fields, const std::string& folder,
                      Problems& problems);

}  // namespace weir
