#pragma once

#include "graph/value_fields.h"
#include "sql/endpoint.h"

namespace weir::graph {

// The keys that ReadEndpoint reads, apart by spaces.
std::string_view EndpointKeys(sql::Dialect dialect);

// Relative files start in `folder`. No message quotes the URL.
sql::Endpoint ReadEndpoint(sql::Dialect dialect, const Fields& fields, const std::string& folder,
                           Problems& problems);

}  // namespace weir::graph
