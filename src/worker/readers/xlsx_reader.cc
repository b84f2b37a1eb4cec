#include <fmt/core.h>
#include <fnmatch.h>

#include "base/text.h"
#include "worker/readers/file_set.h"
#include "worker/readers/layout/table_start.h"
#include "worker/readers/table_copy.h"
#include "worker/readers/typed_query.h"
#include "worker/readers/vocabulary.h"
#include "worker/readers/workbooks/xlsx_sheet.h"

namespace weir::worker {
namespace {

constexpr size_t kLongestCover = 40;

// Whether a sheet is empty, or holds only a few lines of prose or details.
bool IsCover(Workbook& workbook, const Workbook::Sheet& sheet) {
  std::vector<FileRow> rows;
  workbook.ReadSheet(sheet, [&](uint32_t line, std::vector<FileCell>& cells) {
    if (FileRow row{line, line, cells}; row.Extent() > 0) rows.push_back(std::move(row));
    return rows.size() <= kLongestCover;
  });
  if (rows.size() > kLongestCover) return false;
  size_t wide = 0;
  size_t worded = 0;
  for (const FileRow& row : rows) {
    const std::string_view first = row.At(row.FirstFilled());
    wide += row.CountFilled() > 2 ? 1 : 0;
    worded += IsDetailLabel(first) || (row.CountFilled() == 1 && WordsOf(first).size() > 2) ? 1 : 0;
  }
  if (rows.size() < 2 || wide > 1) return wide == 0;
  const std::span<const FileRow> table = std::span(rows).subspan(FindTableStart(rows, true).row);
  if (table.size() > 1 && RoleOfFirst(table) == RowRole::kNames)
    return worded == rows.size() || (IsCoverName(sheet.name) && 2 * worded > rows.size());
  const bool is_one_column =
      std::ranges::all_of(rows, [](auto& row) { return row.CountFilled() == 1; });
  return IsCoverName(sheet.name) || (is_one_column ? worded > 0 : 2 * worded >= rows.size());
}

void RefuseCover(Workbook& workbook, const Workbook::Sheet& first) {
  if (!IsCover(workbook, first)) return;
  std::vector<std::string> tables;
  for (const Workbook::Sheet& sheet : workbook.sheets()) {
    if (&sheet != &first && !sheet.hidden && !IsCover(workbook, sheet))
      tables.push_back("'" + sheet.name + "'");
  }
  if (tables.empty()) return;
  throw JobError(
      fmt::format("{}: the first sheet, '{}', holds no table, but {} {}", workbook.path(),
                  first.name, Join(tables, ", "), tables.size() == 1 ? "does" : "do"),
      fmt::format("set sheet to {}, or to '{}' to read it all the same", tables[0], first.name));
}

const Workbook::Sheet& ChooseSheet(Workbook& workbook, const std::string& wanted,
                                   FileReading& reading) {
  const std::vector<Workbook::Sheet>& sheets = workbook.sheets();
  auto chosen = std::ranges::find_if(sheets, [&](const Workbook::Sheet& sheet) {
    return wanted.empty() ? !sheet.hidden : SameWord(sheet.name, wanted);
  });
  if (chosen == sheets.end() && wanted.empty()) chosen = sheets.begin();
  std::vector<std::string> others;
  for (auto sheet = sheets.begin(); sheet != sheets.end(); ++sheet) {
    if (sheet != chosen) others.push_back(sheet->name);
  }
  if (chosen == sheets.end()) {
    throw JobError(fmt::format("{} has no sheet '{}'", workbook.path(), wanted),
                   Suggest(wanted, others));
  }
  if (wanted.empty() && !others.empty()) {
    RefuseCover(workbook, *chosen);
    reading.Inform(fmt::format("{}: read the sheet '{}'; set sheet for another: {}",
                               workbook.path(), chosen->name, Join(others, ", ")));
  }
  return *chosen;
}

// The same rows, but a formula among the data that was never calculated is an error.
RowSource WithCalculatedFormulas(const RowSource& source, const std::vector<bool>& has_results,
                                 const TableHead& head, const LeftOut& left_out) {
  RowSource checked = source;
  checked.read = [source, has_results, first = head.first_data_row,
                  left_out](const RowVisitor& visit) {
    source.read([&](const FileRow& row) {
      for (size_t field = 0; field < row.cells.size() && row.number >= first; ++field) {
        const FileCell& cell = row.cells[field];
        // Beside real results, 0 is one too.
        if (cell.mark != FileCell::Mark::kUncalculated || left_out.Has(row) ||
            (!cell.text.empty() && has_results[field])) {
          continue;
        }
        throw JobError(
            fmt::format("{}: the formula in column {} was never calculated, so it has {}",
                        source.Where(row.line), field + 1,
                        cell.text.empty() ? "no result" : "only a 0 in place of its result"),
            "open the workbook in a spreadsheet, recalculate it and save it; to read what is "
            "stored, set trust_formulas to true");
      }
      return visit(row);
    });
  };
  return checked;
}

// No sheet can have these characters in its name.
bool IsSheetPattern(const std::string& sheet) {
  return sheet.find_first_of("*?") != std::string::npos;
}

// A hidden sheet is left out, and from all sheets one that holds no table.
std::vector<const Workbook::Sheet*> MatchSheets(Workbook& workbook, const std::string& pattern,
                                                FileReading& reading) {
  std::vector<const Workbook::Sheet*> matched;
  std::vector<std::string> names;
  for (const Workbook::Sheet& sheet : workbook.sheets()) {
    names.push_back(sheet.name);
    if (fnmatch(Lower(pattern).c_str(), Lower(sheet.name).c_str(), FNM_NOESCAPE) != 0) continue;
    if (sheet.hidden ||
        (pattern == "*" && workbook.sheets().size() > 1 && IsCover(workbook, sheet))) {
      reading.Warn(fmt::format("{}: left out the sheet '{}', which {}", workbook.path(), sheet.name,
                               sheet.hidden ? "is hidden" : "holds no table"));
    } else {
      matched.push_back(&sheet);
    }
  }
  if (!matched.empty()) return matched;
  throw JobError(fmt::format("{} has no sheet to read that matches '{}'", workbook.path(), pattern),
                 "its sheets are: " + Join(names, ", "));
}

std::optional<FileTable> ReadTableOfSheet(Workbook& workbook, const Workbook::Sheet& sheet,
                                          const ReadOptions& options, FileReading& reading) {
  const std::string& name = workbook.path();
  SheetRows rows = ReadSheetRows(workbook, sheet, options, reading);
  if (IsSheetPattern(options.sheet))
    rows.source.name = rows.unfilled.name = fmt::format("{}[{}]", name, sheet.name);
  std::optional<TableHead> head = FindHead(rows.source, options, reading);
  if (!head) {
    reading.Warn(fmt::format("{}: the sheet '{}' is empty", name, sheet.name));
    return std::nullopt;
  }
  head->names.resize(rows.width);
  head->patterns = FindPatterns(head->first_rows, rows.width);
  const LeftOut left_out = SurveyBody(rows.source, *head, options, reading);
  // The layout is judged with merged cells filled, or their rows would seem to lack a label.
  RowSource source = options.fill_merged ? rows.source : rows.unfilled;
  if (!options.trust_formulas)
    source = WithCalculatedFormulas(source, rows.has_results, *head, left_out);
  FileTable table = CopyTable(source, *head, left_out, options, reading);
  table.sheet = sheet.name;
  return table;
}

std::vector<FileTable> ReadWorkbook(const std::string& name, const ReadOptions& options,
                                    FileReading& reading) {
  const std::unique_ptr<Workbook> workbook = OpenWorkbook(name);
  std::vector<FileTable> tables;
  for (const Workbook::Sheet* sheet :
       IsSheetPattern(options.sheet)
           ? MatchSheets(*workbook, options.sheet, reading)
           : std::vector{&ChooseSheet(*workbook, options.sheet, reading)}) {
    if (std::optional<FileTable> table = ReadTableOfSheet(*workbook, *sheet, options, reading))
      tables.push_back(std::move(*table));
  }
  return tables;
}

}  // namespace

std::string ReadXlsx(const ReadOptions& options, FileReading& reading) {
  FileSet files = ReadEachFile(options, reading, ReadWorkbook);
  if (files.tables.empty()) throw JobError(files.last_note, "set sheet or range");
  return QueryOfFiles(std::move(files), reading);
}

}  // namespace weir::worker
