#pragma once

#include <gmock/gmock.h>

#include <string>

#include "ide/context.h"

namespace weir::ide {

// A text whose cursor was marked with ‸.
struct Marked {
  explicit Marked(std::string marked) : text(std::move(marked)), offset(text.find("‸")) {
    text.erase(offset, std::string_view("‸").size());
  }

  std::string text;
  size_t offset;
};

// Declares what ShopContext() knows.
inline std::string ShopNode(const std::string& blocks) {
  return "-- @input orders\n-- @input customers\n-- @param status: text = \"paid\"\n" + blocks;
}

inline NodeContext ShopContext() {
  using Origin = KnownTable::Origin;
  return {
      .inputs = {{"orders",
                  "load.result",
                  Origin::kResult,
                  {{"id", "BIGINT"}, {"amount", "DECIMAL(18,2)"}, {"Order Date", "DATE"}}},
                 {"customers",
                  "people.default",
                  Origin::kDescribed,
                  {{"id", "INTEGER"}, {"name", "VARCHAR"}, {"group", "VARCHAR"}}}},
      .outputs = {{"paid", "", Origin::kResult, {{"total", "DOUBLE"}}}},
      .values = {{"status", "'open'", {"wanted"}}},
      .connections = {{"lake", "s3"}, {"shop", "postgres"}},
  };
}

inline const Vocabulary& SmallVocabulary() {
  const char* rounds = "Rounds a number.";
  static const Vocabulary vocabulary = {
      .functions =
          {
              {"concat", "scalar", {"value"}, {"ANY"}, "ANY", "VARCHAR"},
              {"duckdb_tables", "table"},
              {"range", "scalar", {"stop"}, {"BIGINT"}, "", "BIGINT[]"},
              {"range", "table", {"start", "stop"}, {"BIGINT", "BIGINT"}},
              {"read_csv", "table", {"path", "header", "delim"}, {"VARCHAR", "BOOLEAN", "VARCHAR"}},
              {"round", "scalar", {"x"}, {"DOUBLE"}, "", "DOUBLE", rounds, "round(4.2)"},
              {"round", "scalar", {"x", "digits"}, {"DOUBLE", "INTEGER"}, "", "DOUBLE", rounds},
              {"round", "scalar", {"x", "digits"}, {"FLOAT", "INTEGER"}, "", "FLOAT", rounds},
              {"sum", "aggregate", {"arg"}, {"DOUBLE"}, "", "DOUBLE"},
          },
      .keywords = {{"from", true}, {"group", true}, {"name"}, {"select", true}, {"vacuum"}},
      .types = {"UUID", "VARCHAR", "VARIANT"},
  };
  return vocabulary;
}

}  // namespace weir::ide
