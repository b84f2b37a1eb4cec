#pragma once

#include <mysql.h>

#include "worker/drivers/row_sink.h"

namespace weir::worker {

SourceColumn MapMySqlType(const MYSQL_FIELD& field);

// Hands over a value that came as text or bytes.
void TakeMySqlValue(const SourceColumn& column, std::string_view value, RowSink& sink);

}  // namespace weir::worker
