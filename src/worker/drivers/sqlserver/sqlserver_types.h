#pragma once

#include <string>

#include "lang/types.h"
#include "worker/drivers/odbc/odbc_columns.h"

namespace weir::worker {

// A session that is `to_write` gets a decimal's declared type, whatever its scale.
OdbcColumn MapSqlServerType(const OdbcField& field, bool to_write);
// Whether the column is a decimal that is read with fewer digits than it has.
bool IsRounded(const SourceColumn& column);
// As Driver::TypeFor.
std::string SqlServerTypeFor(const lang::Type& type);
// A value of a TableWrite. Throws for one that the server would change without a word.
std::string SqlServerConstant(const SourceColumn& column, const std::string& value);
// Whether a Windows code page has every character of `text`.
bool FitsCodePage(std::string text, const std::string& code_page);

}  // namespace weir::worker
