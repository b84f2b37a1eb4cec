#include "worker/duck/row_digest.h"

#include <fmt/core.h>
#include <xxhash.h>

#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/duck/scalar_function.h"
#include "worker/duck/strings.h"

namespace weir::worker {
namespace {

void DigestChunk(duckdb_function_info /*info*/, duckdb_data_chunk chunk, duckdb_vector output) {
  const StringColumn texts(chunk, 0);
  auto* digests = static_cast<uint64_t*>(duckdb_vector_get_data(output));
  for (size_t row = 0; row < texts.size(); ++row)
    digests[row] = texts.IsNull(row) ? 0 : XXH3_64bits(texts[row].data(), texts[row].size());
}

bool IsOneMachineWord(const std::string& type) {
  constexpr int kDigitsOfWord = 18;
  if (type.starts_with("DECIMAL(") && type.ends_with(')'))
    return std::stoi(type.substr(type.find('(') + 1)) <= kDigitsOfWord;
  return IsOneOf(lang::ParseType(type).name,
                 "boolean tinyint smallint integer bigint utinyint usmallint uinteger ubigint date "
                 "time timestamp timestamp_s timestamp_ms timestamp_ns timestamp_with_time_zone");
}

}  // namespace

void RegisterRowDigest(duckdb_connection connection) {
  const OwnedType result(duckdb_create_logical_type(DUCKDB_TYPE_UBIGINT));
  RegisterScalar(connection, {"weir_text_digest", {DUCKDB_TYPE_VARCHAR}, DigestChunk}, result);
  RegisterScalar(connection, {"weir_blob_digest", {DUCKDB_TYPE_BLOB}, DigestChunk}, result);
}

std::string RowDigestSql(const std::vector<Column>& columns, const std::string& qualifier) {
  std::vector<std::string> words;
  for (const Column& column : columns) {
    const std::string name = qualifier + lang::QuoteName(column.name);
    if (IsOneMachineWord(column.type)) {
      words.push_back(name);
    } else if (IsOneOf(column.type, "FLOAT DOUBLE")) {
      words.push_back(fmt::format("{0}, signbit({0})", name));
    } else {
      // Where DuckDB knows that a value is NULL, it answers NULL without calling the function.
      words.push_back(fmt::format("coalesce(weir_text_digest(CAST({} AS VARCHAR)), 0)", name));
      if (column.type == "VARCHAR") continue;
      // Without the empty text, the key of a short type would be a number.
      words.push_back(fmt::format(
          "weir_blob_digest(create_sort_key({}, 'ASC NULLS LAST', '', 'ASC NULLS LAST'))", name));
    }
  }
  // The digests are added up, so the last column's is mixed once more.
  return "hash(hash(" + Join(words, ", ") + "))";
}

}  // namespace weir::worker
