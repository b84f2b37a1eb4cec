#include "worker/readers/reader_options.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace weir::worker {
namespace {

size_t RowCount(const std::string& name, const nlohmann::ordered_json& value, size_t most) {
  if (value.is_number_unsigned() && value <= most) return value.get<size_t>();
  throw JobError(name + " takes a whole number, up to " + Counted(most, "row"));
}

void CheckOptions(const ReadOptions& options) {
  if (options.quote.size() > 1) throw JobError("quote takes one character, or none");
  if (options.delimiter.size() > 4) throw JobError("delimiter takes at most 4 bytes");
  if (!options.decimal_separator.empty() && !IsOneOf(options.decimal_separator, ". ,"))
    throw JobError("decimal_separator takes '.' or ','");
  if (!options.totals.empty() && options.totals != "keep" && options.totals != "drop")
    throw JobError("totals takes keep or drop");
}

}  // namespace

const OwnReader* FindOwnReader(std::string_view name) {
  static const std::string values =
      "decimal_separator date_format schema null_values trim all_varchar file_column";
  static const std::string layout = "header header_rows skip skip_footer totals comment all_rows ";
  static const std::array<OwnReader, 3> readers = {{
      {"load_csv", ReadCsv, "delimiter encoding quote null_padding " + layout + values},
      {"load_json", ReadJson, "encoding " + values},
      {"read_xlsx", ReadXlsx,
       "sheet sheet_column range trust_formulas fill_merged " + layout + values},
  }};
  const auto* found = std::ranges::find(readers, name, &OwnReader::name);
  return found == readers.end() ? nullptr : found;
}

void SetOption(ReadOptions& options, const std::string& name, const nlohmann::ordered_json& value) {
  constexpr size_t kMostSkipped = 1'000'000;
  constexpr size_t kMostHeaderRows = 20;
  if (name == "header") options.header = value.get<bool>();
  if (name == "trim") options.trim = value;
  if (name == "null_padding") options.null_padding = value;
  if (name == "all_varchar") options.all_varchar = value;
  if (name == "all_rows") options.all_rows = value;
  if (name == "trust_formulas") options.trust_formulas = value;
  if (name == "fill_merged") options.fill_merged = value;
  if (name == "quote") options.quote = value;
  if (name == "comment") options.comment = value.get<std::string>();
  if (name == "totals") options.totals = value;
  if (name == "encoding") options.encoding = Lower(value.get<std::string>());
  if (name == "decimal_separator") options.decimal_separator = value;
  if (name == "date_format") options.date_format = value;
  if (name == "sheet") options.sheet = value;
  if (name == "file_column") options.file_column = value;
  if (name == "sheet_column") options.sheet_column = value;
  if (name == "range") options.range = value;
  if (name == "skip") options.skip = RowCount(name, value, kMostSkipped);
  if (name == "skip_footer") options.skip_footer = RowCount(name, value, kMostSkipped);
  if (name == "header_rows") options.header_rows = RowCount(name, value, kMostHeaderRows);
  if (name == "delimiter")
    options.delimiter =
        IsOneOf(value.get<std::string>(), "\\t tab") ? "\t" : value.get<std::string>();
  if (name == "null_values") {
    for (const auto& item : value.get<std::vector<nlohmann::ordered_json>>())
      options.null_values.push_back(item.is_number() ? item.dump() : item.get<std::string>());
  }
  if (name == "schema") {
    for (const auto& [column, type] : value.items()) options.schema.push_back({column, type});
  }
  CheckOptions(options);
}

}  // namespace weir::worker
