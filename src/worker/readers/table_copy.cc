#include "worker/readers/table_copy.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <utility>

#include "base/files.h"
#include "base/text.h"

namespace weir::worker {
namespace {

void CheckRow(const RowSource& source, const TableHead& head, const FileRow& row,
              const ReadOptions& options) {
  if (row.has_broken_quote) throw BrokenQuote(source, row);
  const bool is_short = row.cells.size() < head.names.size();
  if (source.is_sheet || head.Fits(row) || (is_short && options.null_padding)) return;
  throw JobError(
      fmt::format("{}: this row has {}, but the table has {}", source.Where(row.line),
                  Counted(row.cells.size(), "field"), Counted(head.names.size(), "column")),
      is_short ? "if the missing fields are empty, set null_padding to true; if the row is below "
                 "the table, set skip_footer"
               : "quote a field that holds the delimiter; if the header is further down, set skip");
}

void AppendField(std::string& line, const FileCell& cell) {
  if (cell.IsNull()) return;
  line += '"';
  line +=
      cell.text.find('"') == std::string::npos ? cell.text : ReplaceAll(cell.text, "\"", "\"\"");
  line += '"';
}

}  // namespace

std::function<std::string(size_t, std::string_view)> LocatorIn(RowSource source,
                                                               const TableHead& head,
                                                               LeftOut left_out) {
  return [source = std::move(source), first = head.first_data_row, left_out = std::move(left_out)](
             size_t field, std::string_view value) {
    std::string where = source.name;
    source.read([&](const FileRow& row) {
      const bool is_there = row.number >= first && field < row.cells.size() &&
                            (row.At(field) == value || row.cells[field].text == value) &&
                            !left_out.Has(row);
      if (is_there) where = source.Where(row.line);
      return !is_there;
    });
    return where;
  };
}

FileTable CopyTable(const RowSource& source, const TableHead& head, const LeftOut& left_out,
                    const ReadOptions& options, FileReading& reading) {
  constexpr size_t kBlock = 1U << 20U;
  constexpr size_t kUsualLineLimit = 2'000'000;
  FileTable table(source.name, head.names, options);
  table.has_header = !head.header_rows.empty();
  table.locate = LocatorIn(source, head, left_out);
  const std::string path = reading.NewTemporaryFile();
  const File output = File::Open(path, O_WRONLY | O_CREAT);
  std::string text;
  size_t longest_line = 0;
  source.read([&](const FileRow& row) {
    if (row.number < head.first_data_row || left_out.Has(row)) return true;
    if (row.Extent() == 0 && !row.has_broken_quote) {
      table.empty_rows += row.cells.size() > 1 ? 1 : 0;
      return true;
    }
    CheckRow(source, head, row, options);
    const size_t start = text.size();
    for (size_t field = 0; field < table.fields.size(); ++field) {
      if (field > 0) text += ',';
      if (field >= row.cells.size()) continue;
      const FileCell& cell = row.cells[field];
      AppendField(text, cell);
      if (!cell.IsNull()) table.fields[field].Add(cell.text, cell.mark, options);
    }
    text += '\n';
    ++table.rows;
    longest_line = std::max(longest_line, text.size() - start);
    if (text.size() > kBlock) output.Write(std::exchange(text, {}));
    return true;
  });
  output.Write(text);
  table.scan =
      DelimitedScan(path, table.fields.size(),
                    fmt::format(R"(delim = ',', quote = '"', escape = '"', new_line = '\n', )"
                                "allow_quoted_nulls = false, max_line_size = {}",
                                std::max(kUsualLineLimit, 2 * longest_line)));
  return table;
}

}  // namespace weir::worker
