#pragma once

#include <duckdb.h>

#include <memory>
#include <string>
#include <string_view>

namespace weir::worker {

// Chooses a column's type from all of its values, where the declared type is wider than any of
// DuckDB's.
class TypeFit {
 public:
  struct Choice {
    std::string type;
    std::string convert;  // As a column's.
    std::string warning;  // Follows "column 'x' ".
  };

  TypeFit() = default;
  TypeFit(const TypeFit&) = delete;
  TypeFit& operator=(const TypeFit&) = delete;
  virtual ~TypeFit() = default;

  virtual void See(std::string_view text) = 0;
  // `before` is the type that an earlier load chose, or empty. It stays if it holds these values.
  virtual Choice Choose(const std::string& before) const = 0;
  // The type that a value must have to be written to the column; empty when it goes as it is.
  virtual std::string WrittenAs() const { return {}; }
};

// A column of a database's result, and how it becomes one of DuckDB's.
struct SourceColumn {
  std::string name;         // Empty when the query gave it none.
  std::string source_type;  // As the database calls it.
  std::string type = "VARCHAR";
  // How the driver hands over its values: as text, as bytes (BLOB), or in DuckDB's own layout of a
  // type of fixed width. DECIMAL is an int64_t, with `scale`.
  duckdb_type wire = DUCKDB_TYPE_VARCHAR;
  // SQL that makes a `type` of the value, which it calls {}. Empty for a plain cast.
  std::string convert;
  std::shared_ptr<TypeFit> fit;  // It has the last word on `type` and `convert`.
  int scale = -1;                // The digits that a decimal or a time keeps after its point.
  int64_t length = -1;  // The characters of a text, past which a server drops spaces in silence.
};

// These set `type`, and what else it takes, for values that are handed over as text.

// A precision of 0, or above 38, is fitted to the values: a DECIMAL if one holds them, or else
// text.
void AsDecimal(SourceColumn& column, int precision, int scale);
// `type` is TIME, TIMETZ, TIMESTAMP or TIMESTAMPTZ, and values are in ISO form, with a numeric
// offset for the last. Past 6 `digits` of a second, a TIMESTAMP becomes TIMESTAMP_NS if its years
// allow; otherwise the values that lose digits are counted in a warning.
void AsTime(SourceColumn& column, const std::string& type, int digits);

}  // namespace weir::worker
