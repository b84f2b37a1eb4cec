#include "worker/readers/typed_query.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "lang/literal.h"
#include "sql/tokens.h"
#include "worker/readers/united_columns.h"
#include "worker/readers/values/column_types.h"

namespace weir::worker {
namespace {

constexpr std::string_view kTrimSql = "trim({}, e' \\t\\r\\n')";

// DuckDB's own spelling of a type that a user wrote.
std::string CanonicalType(const Column& column, Connection& connection) {
  const std::vector<sql::Token> tokens = sql::Lex(column.type);
  int depth = 0;
  const bool stays_inside = std::ranges::all_of(tokens, [&](const sql::Token& token) {
    depth += token.Opens() ? 1 : token.Closes() ? -1 : 0;
    return depth >= 0 && !token.Is(';') && token.kind != sql::Token::Kind::kUnterminated;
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

template <class Texts>
std::string QuotedList(const Texts& texts) {
  std::vector<std::string> quoted;
  for (const std::string& text : texts) quoted.push_back(lang::QuoteText(text));
  return Join(quoted, ", ");
}

class QueryWriter {
 public:
  QueryWriter(std::span<const FileTable> files, const ReadOptions& options, FileReading& reading,
              const QueryWatch& watch)
      : files_(files),
        options_(options),
        reading_(reading),
        watch_(watch),
        columns_(UniteColumns(files, options, notes_)),
        selected_(files.size()) {}

  TypedQuery Write() && {
    RefuseMixedHeaders();
    CheckSchemaNames();
    for (const FileTable& file : files_) {
      if (file.empty_rows > 0)
        notes_.push_back({MessageLevel::kInfo,
                          file.name + ": skipped " + Counted(file.empty_rows, "empty row")});
    }
    std::vector<std::string> decided;
    for (const UnitedColumn& column : columns_) decided.push_back(AddColumn(column));
    AddOrigin("file_column", options_.file_column,
              [&](const FileTable& file) { return options_.ShortName(file.path); });
    AddOrigin("sheet_column", options_.sheet_column,
              [](const FileTable& file) { return file.sheet; });
    notes_.push_back({MessageLevel::kInfo, "columns: " + Join(decided, ", ")});
    for (size_t file = 0; file < files_.size(); ++file)
      query_.files.push_back({Join(selected_[file], ", "), Filter(files_[file], watch_.condition)});
    query_.notes = std::move(notes_);
    return std::move(query_);
  }

 private:
  // A column that says where each row is from, if the option names one.
  void AddOrigin(const char* option, const std::string& name,
                 const std::function<std::string(const FileTable&)>& value_of) {
    if (name.empty()) return;
    if (std::ranges::any_of(query_.columns,
                            [&](const Column& it) { return SameWord(it.name, name); }))
      throw JobError(fmt::format("{}: there is a column '{}' already", option, name),
                     "give it another name");
    query_.columns.push_back({name, "VARCHAR"});
    for (size_t file = 0; file < files_.size(); ++file)
      selected_[file].push_back(lang::QuoteText(value_of(files_[file])) + " AS " +
                                lang::QuoteName(name));
  }

  // Their columns could not be matched by name.
  void RefuseMixedHeaders() const {
    const auto with = std::ranges::find(files_, true, &FileTable::has_header);
    const auto without = std::ranges::find(files_, false, &FileTable::has_header);
    if (with == files_.end() || without == files_.end()) return;
    throw JobError(
        fmt::format("{} has a header, but {} starts with data", with->name, without->name),
        "set header to true if both have one, or to false if neither has");
  }

  void CheckSchemaNames() const {
    std::vector<std::string> names;
    for (const UnitedColumn& column : columns_) names.push_back(column.name);
    for (const Column& pinned : options_.schema) {
      if (std::ranges::any_of(names, [&](auto& name) { return SameWord(name, pinned.name); }))
        continue;
      throw JobError(fmt::format("schema: the file has no column '{}'", pinned.name),
                     Suggest(pinned.name, names));
    }
  }

  static std::string Filter(const FileTable& file, const std::string& condition) {
    if (!file.scans_empty_rows) return condition.empty() ? "" : " WHERE " + condition;
    const std::string is_filled = fmt::format(kTrimSql, "concat(*COLUMNS(*))") + " <> ''";
    return " WHERE " + (condition.empty()
                            ? is_filled
                            : fmt::format("CASE WHEN {} THEN {} END", condition, is_filled));
  }

  // `no_values` are the texts that are NULL, besides those of the option.
  std::string ValueSql(const FileField& field, size_t index, bool as_text,
                       const std::set<std::string, std::less<>>& no_values = {}) const {
    const std::string raw = fmt::format("c{}", index);
    const std::string trimmed = field.padded.count > 0 ? fmt::format(kTrimSql, raw) : raw;
    const std::string& value = as_text && !options_.trim ? raw : trimmed;
    std::vector<std::string> nulls = options_.null_values;
    nulls.insert(nulls.end(), no_values.begin(), no_values.end());
    if (!as_text && field.has_blanks) nulls.emplace_back();
    if (nulls.empty()) return value;
    return fmt::format("CASE WHEN {} NOT IN ({}) THEN {} END", trimmed, QuotedList(nulls), value);
  }

  // Beside infinities, or where the user asks for a floating type, NaN is a value.
  std::vector<ColumnPart> PartsOf(const UnitedColumn& column, const std::string& pinned,
                                  std::set<std::string, std::less<>>& no_values) const {
    std::vector<ColumnPart> parts;
    bool keeps_nan = IsOneOf(pinned, "double float");
    for (size_t file = 0; file < files_.size(); ++file) {
      if (column.fields[file] == UnitedColumn::kAbsent) continue;
      const ColumnProfile& profile =
          parts.emplace_back(ColumnPart{&files_[file], column.fields[file], column.name}).profile();
      no_values.insert(profile.no_values.begin(), profile.no_values.end());
      keeps_nan |= profile.with_point.non_finite > 0;
    }
    if (keeps_nan) std::erase_if(no_values, [](auto& text) { return SameWord(text, "nan"); });
    // An enumeration or a JSON value may well be spelled so.
    if (pinned.starts_with("ENUM") || IsOneOf(pinned, "json blob")) no_values.clear();
    for (ColumnPart& part : parts)
      part.value = ValueSql(part.file->fields[part.field], part.field, false, no_values);
    return parts;
  }

  TypedColumn TypeOf(std::span<const ColumnPart> parts, const std::string& pinned) {
    if (const std::string& own = parts[0].file->fields[parts[0].field].own_type; !own.empty()) {
      TypedColumn column{own};
      for (const ColumnPart& part : parts) column.sql.push_back(fmt::format("c{}", part.field));
      return column;
    }
    if (std::optional<TypedColumn> dates = ApplyDateFormat(parts, pinned, options_, reading_))
      return std::move(*dates);
    return pinned.empty() ? InferType(parts, options_, notes_) : PinType(parts, pinned, options_);
  }

  // Returns what it decided.
  std::string AddColumn(const UnitedColumn& column) {
    const std::string written = options_.PinnedType(column.name);
    const std::string pinned =
        written.empty() ? "" : CanonicalType({column.name, written}, reading_.connection());
    std::set<std::string, std::less<>> no_values;
    const std::vector<ColumnPart> parts = PartsOf(column, pinned, no_values);
    const TypedColumn typed = TypeOf(parts, pinned);
    size_t part = 0;
    for (size_t file = 0; file < files_.size(); ++file) {
      const size_t field = column.fields[file];
      const std::string value = field == UnitedColumn::kAbsent ? "CAST(NULL AS " + typed.type + ")"
                                : typed.sql.empty()
                                    ? ValueSql(files_[file].fields[field], field, true)
                                    : Watched(typed.sql[part++], field, typed.type);
      selected_[file].push_back(value + " AS " + lang::QuoteName(column.name));
    }
    query_.columns.push_back({column.name, typed.type});
    typed.sql.empty() ? NoteSpaces(parts) : NoteNoValues(column.name, parts, no_values);
    return column.name + " " + typed.type + (typed.remark.empty() ? "" : " (" + typed.remark + ")");
  }

  std::string Watched(const std::string& sql, size_t field, const std::string& type) const {
    const bool is_bare = watch_.convert && sql == fmt::format("CAST(c{} AS {})", field, type);
    const std::string converted = is_bare ? watch_.convert(field, type) : "";
    return converted.empty() ? sql : converted;
  }

  void NoteSpaces(std::span<const ColumnPart> parts) {
    if (options_.trim || options_.all_varchar) return;
    for (const ColumnPart& part : parts) {
      const Tally& padded = part.file->fields[part.field].padded;
      if (padded.count == 0) continue;
      return notes_.push_back(
          {MessageLevel::kInfo,
           fmt::format("{}: column '{}' keeps the spaces around {}; set trim to remove them",
                       part.file->name, part.name, Counted(padded.count, "value"))});
    }
  }

  void NoteNoValues(const std::string& name, std::span<const ColumnPart> parts,
                    const std::set<std::string, std::less<>>& no_values) {
    if (no_values.empty()) return;
    uint64_t count = 0;
    for (const ColumnPart& part : parts) count += part.profile().no_value_count;
    notes_.push_back({MessageLevel::kInfo,
                      fmt::format("column '{}': {} read as NULL ({}); to keep them, set its "
                                  "type in schema to VARCHAR",
                                  name, Counted(count, "value"), QuotedList(no_values))});
    for (const ColumnPart& part : parts) {
      const Tally& errors = part.profile().sheet_errors;
      if (errors.count == 0) continue;
      return notes_.push_back(
          {MessageLevel::kWarning,
           fmt::format("{} is the error of a formula, and has no value ({} like it)",
                       part.Cite(errors), Counted(errors.count, "cell"))});
    }
  }

  std::span<const FileTable> files_;
  const ReadOptions& options_;
  FileReading& reading_;
  const QueryWatch& watch_;
  std::vector<Message> notes_;
  std::vector<UnitedColumn> columns_;
  std::vector<std::vector<std::string>> selected_;  // For each file.
  TypedQuery query_;
};

}  // namespace

// Neighbours that are alike share a scan, so that a glob of many files stays a small query.
std::string TypedQuery::Sql(std::span<const FileTable> tables,
                            std::span<const size_t> wanted) const {
  const auto are_alike = [&](size_t a, size_t b) {
    return files[a].select_list == files[b].select_list && files[a].filter == files[b].filter &&
           tables[a].scan.arguments == tables[b].scan.arguments;
  };
  std::vector<std::string> queries;
  for (size_t next = 0; next < wanted.size();) {
    const size_t first = wanted[next];
    std::vector<std::string> paths;
    for (; next < wanted.size() && are_alike(first, wanted[next]); ++next)
      paths.push_back(tables[wanted[next]].ScanPath());
    queries.push_back(fmt::format("SELECT {} FROM {}{}", files[first].select_list,
                                  tables[first].scan.Sql(paths), files[first].filter));
  }
  return Join(queries, " UNION ALL ");
}

std::string TypedQuery::Sql(std::span<const FileTable> tables) const {
  return Sql(tables, IndexesBelow(tables.size()));
}

TypedQuery WriteTypedQuery(std::span<const FileTable> files, const ReadOptions& options,
                           FileReading& reading, const QueryWatch& watch) {
  return QueryWriter(files, options, reading, watch).Write();
}

}  // namespace weir::worker
