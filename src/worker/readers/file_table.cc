#include "worker/readers/file_table.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"

namespace weir::worker {

void FileField::AddLoose(std::string_view text, FileCell::Mark mark, const ReadOptions& options) {
  const std::string_view trimmed = Trim(text);
  if (trimmed.size() != text.size()) padded.Add(text);
  has_blanks |= trimmed.empty();
  if (!trimmed.empty() && !options.IsNullValue(trimmed)) profile.Add(trimmed, mark);
}

std::string FileListSql(const std::vector<std::string>& paths) {
  std::vector<std::string> quoted;
  for (const std::string& path : paths) quoted.push_back(lang::QuoteText(EscapeGlob(path)));
  return "[" + Join(quoted, ", ") + "]";
}

std::string FileScan::Sql(const std::vector<std::string>& paths) const {
  return fmt::format("{}({}, hive_partitioning = false, {}){}", function, FileListSql(paths),
                     arguments, alias);
}

FileScan DelimitedScan(std::string path, size_t fields, const std::string& options) {
  std::vector<std::string> columns;
  for (size_t field = 0; field < fields; ++field)
    columns.push_back(fmt::format("c{}: 'VARCHAR'", field));
  return {
      "read_csv", std::move(path),
      fmt::format("columns = {{{}}}, auto_detect = false, header = false, strict_mode = true, {}",
                  Join(columns, ", "), options)};
}

FileTable::FileTable(std::string file, const std::vector<std::string>& names,
                     const ReadOptions& options)
    : name(file),
      path(std::move(file)),
      locate([file = name](size_t, std::string_view) { return file; }) {
  for (const std::string& field_name : names) AddField(field_name, options);
}

void FileTable::AddField(const std::string& field_name, const ReadOptions& options) {
  FileField& field = fields.emplace_back();
  field.name = Trim(field_name);
  field.profile.is_text = options.all_varchar;
  field.profile.checks_float = IsOneOf(options.PinnedType(field.name), "float real float4");
}

}  // namespace weir::worker
