#include "worker/readers/table_profile.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "lang/lexer.h"
#include "lang/literal.h"

namespace weir {
namespace {

constexpr std::string_view kTrimSql = "trim({}, e' \\t\\r\\n')";

bool IsFilled(std::string_view text) {
  return !text.empty() && (text[0] > ' ' || !Trim(text).empty());
}

bool LooksLikeTotal(std::string_view text) {
  constexpr size_t kLongest = 12;
  if (text.size() > kLongest || std::string_view("tTsSgG").find(text[0]) == std::string_view::npos)
    return false;
  if (text.ends_with(':')) text.remove_suffix(1);
  return SameWord(text, "grand total") ||
         IsOneOf(text, "total totals sum summe gesamt totaal totale");
}

// DuckDB's own spelling of a type that a user wrote.
std::string CanonicalType(const Column& column, Connection& connection) {
  const std::vector<Token> tokens = Lex(column.type);
  int depth = 0;
  const bool stays_inside = std::ranges::all_of(tokens, [&](const Token& token) {
    depth += token.Opens() ? 1 : token.Closes() ? -1 : 0;
    return depth >= 0 && !token.Is(';') && token.kind != Token::Kind::kUnterminated;
  });
  try {
    if (stays_inside)
      return connection.FetchValue("SELECT typeof(CAST(NULL AS " + column.type + "\n))");
  } catch (const JobError&) {
    // Said below, in the user's terms.
  }
  throw JobError(
      fmt::format("schema: '{}', for column '{}', is not a DuckDB type", column.type, column.name));
}

}  // namespace

std::vector<size_t> TableProfile::AddHeader(const std::vector<std::string>& names) {
  std::set<std::string> written;
  for (const std::string& name : names) written.insert(Lower(Trim(name)));
  std::set<std::string> taken;
  std::vector<size_t> columns;
  for (size_t i = 0; i < names.size(); ++i) {
    const bool unnamed = Trim(names[i]).empty();
    const std::string base = unnamed ? fmt::format("column_{}", i + 1)
                                     : ReplaceAll(Trim(names[i]), std::string_view("\0", 1), "");
    std::string name = base;
    for (int n = 2;
         taken.contains(Lower(name)) || ((unnamed || n > 2) && written.contains(Lower(name)));
         ++n) {
      name = fmt::format("{}_{}", base, n);
    }
    taken.insert(Lower(name));
    const auto [entry, is_new] = by_name_.try_emplace(Lower(name), columns_.size());
    if (is_new) {
      columns_.push_back({.name = name, .unnamed = unnamed && options_.header != false});
      if (!unnamed && name != base) {
        reading_.Inform(fmt::format("a second column '{}' is named '{}'", base, name));
      }
    }
    columns.push_back(entry->second);
  }
  return columns;
}

void TableProfile::AddCell(const FileCell& cell, size_t column, const Place& place) {
  Entry& entry = columns_[column];
  const bool is_tight = !cell.text.empty() && static_cast<unsigned char>(cell.text.front()) > ' ' &&
                        static_cast<unsigned char>(cell.text.back()) > ' ';
  const std::string_view text = is_tight ? cell.text : Trim(cell.text);
  if (text.size() != cell.text.size()) entry.padded.Add(cell.text, place);
  if (text.empty()) {
    entry.has_blanks = true;
  } else if (!options_.null_values.empty() && Contains(options_.null_values, text)) {
    return;
  } else if (cell.mark == FileCell::Mark::kJsonString || options_.all_varchar) {
    entry.profile.AddText(text, place);
  } else if (cell.mark == FileCell::Mark::kTextCell) {
    entry.profile.AddTextCell(text, place);
  } else {
    entry.profile.Add(text, place);
  }
}

void TableProfile::NoteRow(std::string_view first, const Place& place) {
  if (!first.empty() && !LooksLikeTotal(first)) return;
  const std::lock_guard lock(rows_mutex_);
  (first.empty() ? empty_rows_ : total_rows_).Add(first, place);
}

void TableProfile::AddRow(std::span<const FileCell> cells, std::span<const size_t> columns,
                          const Place& place) {
  const auto first = std::ranges::find_if(cells, IsFilled, &FileCell::text);
  NoteRow(first == cells.end() ? "" : first->text, place);
  for (size_t i = 0; i < cells.size(); ++i) AddCell(cells[i], columns[i], place);
}

void TableProfile::AddChunk(std::span<const StringColumn> fields, std::span<const size_t> columns,
                            size_t file) {
  const size_t rows = fields[0].size();
  for (size_t row = 0; row < rows; ++row) {
    size_t first = 0;
    while (first < fields.size() && !IsFilled(fields[first][row])) ++first;
    const bool is_empty = first == fields.size();
    NoteRow(is_empty ? "" : fields[first][row], {file, 0, is_empty ? Place::kWholeRow : first});
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::lock_guard lock(*columns_[columns[i]].mutex);
    for (size_t row = 0; row < rows; ++row) AddCell({fields[i][row]}, columns[i], {file, 0, i});
  }
}

std::string TableProfile::ValueSql(size_t column, bool as_text) const {
  const Entry& entry = columns_[column];
  const std::string raw = fmt::format("c{}", column);
  const std::string trimmed = entry.padded.count > 0 ? fmt::format(kTrimSql, raw) : raw;
  std::string value = as_text && !options_.trim ? raw : trimmed;
  if (!as_text && entry.has_blanks) value = "nullif(" + value + ", '')";
  if (options_.null_values.empty()) return value;
  std::vector<std::string> nulls;
  for (const std::string& text : options_.null_values) nulls.push_back(QuoteText(text));
  return fmt::format("CASE WHEN {} NOT IN ({}) THEN {} END", trimmed, Join(nulls, ", "), value);
}

std::vector<std::string> TableProfile::PinnedTypes() {
  std::vector<std::string> types(columns_.size());
  for (const Column& pinned : options_.schema) {
    const auto column = by_name_.find(Lower(pinned.name));
    if (column == by_name_.end()) {
      std::vector<std::string> names;
      for (const Entry& entry : columns_) names.push_back(entry.name);
      throw JobError(fmt::format("schema: the file has no column '{}'", pinned.name),
                     Suggest(pinned.name, names));
    }
    types[column->second] = CanonicalType(pinned, reading_.connection());
  }
  return types;
}

// Which columns the user's date format reads in full.
std::vector<bool> TableProfile::FitDateFormat(const std::string& source) {
  std::vector<bool> fits(columns_.size());
  if (options_.date_format.empty() || options_.all_varchar) return fits;
  std::vector<std::string> tests;
  for (size_t i = 0; i < columns_.size(); ++i) {
    // %Y%m%d would also read 123411, as the first of January 1234.
    const bool is_number = columns_[i].profile.with_point.misfits.count == 0;
    const std::string value = columns_[i].own_type.empty() ? ValueSql(i, false) : "NULL::VARCHAR";
    const std::string format = QuoteText(options_.date_format);
    std::string read = fmt::format("try_strptime({}, {})", value, format);
    if (is_number)
      read = fmt::format("CASE WHEN strftime({}, {}) = {} THEN 1 END", read, format, value);
    tests.push_back(
        fmt::format("(count({0}) > 0 AND count({0}) = count({1}))::VARCHAR", value, read));
  }
  const Row row =
      reading_.connection().Fetch("SELECT " + Join(tests, ", ") + " FROM " + source).at(0);
  for (size_t i = 0; i < row.size(); ++i) fits[i] = row[i] == "true";
  return fits;
}

TypedColumn TableProfile::TypeColumn(size_t column, ColumnTyper& typer, const std::string& pinned,
                                     bool fits_format) {
  const Entry& entry = columns_[column];
  if (!entry.own_type.empty()) return {entry.own_type, fmt::format("c{}", column)};
  const std::string value = ValueSql(column, false);
  if (fits_format && (pinned.empty() || pinned == "DATE" || pinned.starts_with("TIMESTAMP"))) {
    const std::string& format = options_.date_format;
    const auto has = [&](const char* piece) { return format.find(piece) != std::string::npos; };
    const bool has_time = has("%H") || has("%I") || has("%-H") || has("%-I") || has("%c");
    const std::string type = has("%z") || has("%Z") ? "TIMESTAMPTZ"
                             : has_time             ? "TIMESTAMP"
                                                    : "DATE";
    const std::string& wanted = pinned.empty() || (pinned == "DATE" && has_time) ? type : pinned;
    if (pinned.empty() || wanted == pinned) {
      return {wanted, fmt::format("CAST(strptime({}, {}) AS {})", value, QuoteText(format), wanted),
              QuoteText(format)};
    }
  }
  TypedColumn typed = pinned.empty() ? typer.Infer(entry.name, entry.profile, value)
                                     : typer.Pin(entry.name, entry.profile, value, pinned);
  if (!typed.sql.empty()) return typed;
  typed.sql = ValueSql(column, true);
  if (entry.padded.count > 0 && !options_.trim && !options_.all_varchar) {
    reading_.Inform(
        fmt::format("{}: column '{}' keeps the spaces around {}; set trim to remove them",
                    locate_(entry.padded), entry.name, Counted(entry.padded.count, "value")));
  }
  return typed;
}

std::string TableProfile::RowFilter() {
  if (total_rows_.count > 0) {
    reading_.Warn(fmt::format("{}: the row '{}' looks like a totals row, and is read as data",
                              locate_(total_rows_), total_rows_.example));
  }
  if (empty_rows_.count == 0) return {};
  reading_.Inform(
      fmt::format("{}: skipped {}", locate_(empty_rows_), Counted(empty_rows_.count, "empty row")));
  std::vector<std::string> all;
  for (size_t i = 0; i < columns_.size(); ++i) all.push_back(fmt::format("c{}", i));
  return " WHERE " + fmt::format(kTrimSql, "concat(" + Join(all, ", ") + ")") + " <> ''";
}

std::string TableProfile::Query(const std::string& source, NumberCustom custom) {
  if (custom.mark == 0 && !options_.decimal_separator.empty())
    custom.mark = options_.decimal_separator[0];
  for (const Entry& entry : columns_) {
    const NumberProfile& point = entry.profile.with_point;
    const NumberProfile& comma = entry.profile.with_comma;
    const auto shows = [](const NumberProfile& own, const NumberProfile& other) {
      return own.misfits.count < other.misfits.count && own.shape.has_mark && !own.shape.is_code &&
             own.misfits.count < own.separated.count;
    };
    custom.shows_point |= shows(point, comma);
    custom.shows_comma |= shows(comma, point);
  }
  ColumnTyper typer(options_, custom, locate_, reading_);
  const std::vector<std::string> pinned = PinnedTypes();
  const std::vector<bool> fits_format = FitDateFormat(source);
  std::vector<std::string> selected;
  std::vector<std::string> decided;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].unnamed && columns_[i].profile.values == 0) continue;
    const TypedColumn typed = TypeColumn(i, typer, pinned[i], fits_format[i]);
    selected.push_back(typed.sql + " AS " + QuoteName(columns_[i].name));
    decided.push_back(columns_[i].name + " " + typed.type +
                      (typed.remark.empty() ? "" : " (" + typed.remark + ")"));
  }
  const std::string filter = RowFilter();
  reading_.Inform("columns: " + Join(decided, ", "));
  return "SELECT " + Join(selected, ", ") + " FROM " + source + filter;
}

}  // namespace weir
