#include "worker/drivers/odbc/odbc_insert.h"

#include <fmt/core.h>

#include "base/hex.h"
#include "base/text.h"

namespace weir::worker {
namespace {

constexpr size_t kMostRows = 1000;
constexpr size_t kMostParameterBytes = 4U << 20U;

SQLSMALLINT CTypeFor(SQLSMALLINT code, bool is_wide) {
  switch (code) {
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
      return SQL_C_BINARY;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
      return SQL_C_DOUBLE;
    default:
      return is_wide ? SQL_C_WCHAR : SQL_C_CHAR;
  }
}

// The bytes that a driver takes for `value`, without a terminator.
std::string Encode(const SourceColumn& column, SQLSMALLINT c_type, const std::string& value) {
  if (c_type == SQL_C_BINARY) return FromHex(value);
  if (c_type == SQL_C_DOUBLE) {
    const double number = column.type == "FLOAT" ? std::strtof(value.c_str(), nullptr)
                                                 : std::strtod(value.c_str(), nullptr);
    return {reinterpret_cast<const char*>(&number), sizeof number};
  }
  if (c_type == SQL_C_CHAR) return value;
  const std::u16string wide = ToUtf16(value);
  return {reinterpret_cast<const char*>(wide.data()), wide.size() * 2};
}

// The values of one parameter, for some rows.
struct ParameterArray {
  SQLSMALLINT c_type = SQL_C_CHAR;
  std::vector<std::optional<std::string>> values;
  size_t longest = 0;
  // What the driver reads while the statement runs.
  std::string data;
  std::vector<SQLLEN> lengths;
};

class BoundInsert {
 public:
  BoundInsert(OdbcConnection& connection, const std::string& sql,
              const std::vector<OdbcParameter>& parameters,
              const std::vector<SourceColumn>& columns)
      : parameters_(parameters), columns_(columns), statement_(connection) {
    for (const OdbcParameter& each : parameters) {
      arrays_.push_back({CTypeFor(each.code, connection.is_wide())});
    }
    statement_.Prepare(sql);
    most_rows_ = SetRows(kMostRows) == SQL_SUCCESS ? kMostRows : 1;
  }

  void Add(Row row) {
    size_t row_bytes = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      std::optional<std::string>& value = row[i];
      if (value && parameters_[i].spell != nullptr) parameters_[i].spell(columns_[i], *value);
      if (value) value = Encode(columns_[i], arrays_[i].c_type, *value);
      row_bytes += std::max(arrays_[i].longest, value ? value->size() : 0);
    }
    // Each value takes as much room as the longest of its column.
    if (rows_ == most_rows_ || row_bytes * (rows_ + 1) > kMostParameterBytes) Send();
    for (size_t i = 0; i < row.size(); ++i) {
      arrays_[i].longest = std::max(arrays_[i].longest, row[i] ? row[i]->size() : 0);
      arrays_[i].values.push_back(std::move(row[i]));
    }
    ++rows_;
  }

  void Send() {
    if (rows_ == 0) return;
    for (size_t i = 0; i < arrays_.size(); ++i) Bind(i);
    statuses_.assign(rows_, SQL_PARAM_SUCCESS);
    if (most_rows_ > 1) {
      statement_.Check(SetRows(rows_));
      statement_.Check(
          SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAM_STATUS_PTR, statuses_.data(), 0));
    }
    statement_.Await([&] { return SQLExecute(statement_.get()); });
    statement_.Finish();
    if (Contains(statuses_, SQL_PARAM_ERROR)) throw JobError("the database refused a row");
    for (ParameterArray& array : arrays_) array = {array.c_type};
    rows_ = 0;
  }

 private:
  SQLRETURN SetRows(size_t rows) {
    return SQLSetStmtAttrW(statement_.get(), SQL_ATTR_PARAMSET_SIZE,
                           reinterpret_cast<SQLPOINTER>(rows), 0);
  }

  void Bind(size_t index) {
    ParameterArray& array = arrays_[index];
    const OdbcParameter& parameter = parameters_[index];
    const size_t width = array.c_type == SQL_C_DOUBLE ? sizeof(double) : array.longest + 2;
    for (const std::optional<std::string>& value : array.values) {
      array.lengths.push_back(value ? static_cast<SQLLEN>(value->size()) : SQL_NULL_DATA);
      if (value) array.data += *value;
      array.data.resize(array.lengths.size() * width);
    }
    const size_t characters = array.longest / (array.c_type == SQL_C_WCHAR ? 2 : 1);
    const SQLULEN size =
        parameter.size > 0 ? static_cast<SQLULEN>(parameter.size) : std::max<size_t>(characters, 1);
    statement_.Check(SQLBindParameter(statement_.get(), static_cast<SQLUSMALLINT>(index + 1),
                                      SQL_PARAM_INPUT, array.c_type, parameter.code, size,
                                      static_cast<SQLSMALLINT>(parameter.digits), array.data.data(),
                                      static_cast<SQLLEN>(width), array.lengths.data()));
  }

  const std::vector<OdbcParameter>& parameters_;
  const std::vector<SourceColumn>& columns_;
  std::vector<ParameterArray> arrays_;
  std::vector<SQLUSMALLINT> statuses_;
  OdbcStatement statement_;  // After what it points to.
  size_t most_rows_ = 1;
  size_t rows_ = 0;
};

}  // namespace

void InsertBound(OdbcConnection& connection, const std::string& head,
                 const std::vector<OdbcParameter>& parameters, const TableWrite& write) {
  std::vector<std::string> markers;
  for (const OdbcParameter& parameter : parameters) markers.push_back(parameter.marker);
  BoundInsert insert(connection, fmt::format("{} VALUES ({})", head, Join(markers, ", ")),
                     parameters, write.columns);
  write.stream([&](std::vector<Row> rows) {
    for (Row& row : rows) insert.Add(std::move(row));
  });
  insert.Send();
}

}  // namespace weir::worker
