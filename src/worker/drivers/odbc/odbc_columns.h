#pragma once

#include <string>
#include <vector>

#include "worker/drivers/odbc/odbc_connection.h"
#include "worker/drivers/row_sink.h"

namespace weir::worker {

// How the values of a column are asked for.
struct OdbcColumn {
  SourceColumn column;
  // For a VARCHAR wire: the values are only ever ASCII, which every driver gives as it is.
  bool is_ascii = false;
  // Puts such a value into a form that DuckDB reads. It may throw.
  void (*tidy)(const SourceColumn& column, std::string& value) = nullptr;
};

// By the standard's type codes; text for any other. A session that is `to_write` gets each column's
// declared type, whatever its values are.
OdbcColumn MapOdbcType(const OdbcField& field, bool to_write);

// Whether a type's name, in lower case, says that it has a time zone.
bool IsZoned(const std::string& type_name);
// A column with the field's name and type name, that is read as text.
OdbcColumn TextColumn(const OdbcField& field);
// Has the declared type if that holds its values, and otherwise one that does.
void AsDoubtfulDecimal(OdbcColumn& mapped, const OdbcField& field, bool to_write);
// "-.5" becomes "-0.5", and "1E+3" becomes "1000". Throws for what is not a number.
void TidyNumber(const SourceColumn& column, std::string& value);
// Removes the space before an offset. Throws where there is no offset.
void TidyInstant(const SourceColumn& column, std::string& value);
// Throws where there is an offset, which a cast would drop.
void TidyTimestamp(const SourceColumn& column, std::string& value);

// Gives the sink the rest of a result.
void ReadRows(OdbcStatement& statement, const std::vector<OdbcColumn>& mapped, RowSink& sink);

}  // namespace weir::worker
