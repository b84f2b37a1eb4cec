#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "cli/terminal.h"
#include "commands/read_results.h"

namespace weir::cli {

// Prints rows to standard output as they come: `format` is table, csv or json.
class RowPrinter {
 public:
  RowPrinter(std::string format, std::optional<uint64_t> limit);

  // The reader refers to this printer.
  commands::Reader MakeReader();
  void Finish();

 private:
  void Print(Rows batch);

  std::string format_;
  std::optional<uint64_t> limit_;
  Rows held_;  // The columns; for a table also the rows, since they set its widths.
  uint64_t printed_ = 0;
};

// Aligned columns, with `indent` before each line.
std::string FormatTable(const Rows& table, const Terminal& terminal, std::string_view indent = {});

// On standard output, one or the other.
void PrintJsonOrTable(bool as_json, const nlohmann::ordered_json& json, const Rows& table);
std::string JsonString(std::string_view text);

}  // namespace weir::cli
