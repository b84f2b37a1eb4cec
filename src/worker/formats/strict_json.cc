#include "worker/formats/strict_json.h"

#include <fmt/core.h>

#include "worker/duck/text_function.h"

namespace weir::worker {
namespace {

std::string QuoteNonNumbers(std::string_view text) {
  std::string json(text);
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') {
      for (++i; i < json.size() && json[i] != '"'; ++i) i += json[i] == '\\' ? 1 : 0;
      continue;
    }
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (json.compare(i, word.size(), word) != 0) continue;
      json.replace(i, word.size(), fmt::format("\"{}\"", word));
      i += word.size() + 1;
      break;
    }
  }
  return json;
}

}  // namespace

std::string StrictJsonSql(const std::string& value) {
  return fmt::format("weir_strict_json(CAST(to_json({}) AS VARCHAR))", value);
}

void RegisterStrictJson(duckdb_connection connection) {
  RegisterTextFunction(connection, "weir_strict_json", QuoteNonNumbers);
}

}  // namespace weir::worker
