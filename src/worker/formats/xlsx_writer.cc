#include "worker/formats/xlsx_writer.h"

#include <fmt/core.h>
#include <xlsxwriter.h>

#include <chrono>
#include <cmath>
#include <memory>

#include "base/files.h"
#include "base/text.h"
#include "lang/types.h"
#include "worker/readers/values/dates.h"
#include "worker/readers/values/numbers.h"
#include "worker/readers/xlsx_cells.h"

namespace weir::worker {
namespace {

enum class CellKind { kText, kExactNumber, kFloat, kBoolean, kDate, kTimestamp, kTime };

CellKind CellKindOf(const std::string& type) {
  const std::string name = lang::ParseType(type).name;
  if (name.ends_with("int") || name.ends_with("integer") || name == "decimal")
    return CellKind::kExactNumber;
  if (IsOneOf(name, "float double")) return CellKind::kFloat;
  if (name.starts_with("timestamp")) return CellKind::kTimestamp;
  return name == "boolean" ? CellKind::kBoolean
         : name == "date"  ? CellKind::kDate
         : name == "time"  ? CellKind::kTime
                           : CellKind::kText;
}

// Days since the start of the 1900 system. Nothing for what a cell cannot hold exactly: a date
// before its calendar comes right in March 1900, or less than a millisecond.
std::optional<double> SerialOf(const std::string& text) {
  const std::optional<DateShape> shape = ReadDate(text);
  if (!shape || !shape->is_iso || shape->fraction.size() > 3) return std::nullopt;
  if (shape->has_date && text < "1900-03-01") return std::nullopt;
  const auto at = [&](size_t offset) {
    return std::stoi(text.substr(offset, offset == 0 && shape->has_date ? 4 : 2));
  };
  double serial = 0;
  if (shape->has_date) {
    using std::chrono::sys_days, std::chrono::year;
    serial = static_cast<double>(
        (sys_days(year(at(0)) / at(5) / at(8)) - sys_days(year(1899) / 12 / 30)).count());
  }
  if (!shape->has_time) return serial;
  const size_t time = shape->has_date ? 11 : 0;
  return serial + (at(time) * 3600 + at(time + 3) * 60 + std::stod(text.substr(time + 6))) / 86'400;
}

class SheetWriter {
 public:
  SheetWriter(const std::string& path, const std::string& scratch, const std::string& name)
      : scratch_(scratch), workbook_(nullptr, workbook_close) {
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = scratch_.data()};
    workbook_.reset(workbook_new_opt(path.c_str(), &options));
    if (!workbook_) throw JobError("cannot start a workbook");
    if (const lxw_error error = workbook_validate_sheet_name(workbook_.get(), name.c_str());
        error != LXW_NO_ERROR || name.empty()) {
      throw JobError(fmt::format("'{}' cannot name a sheet", name),
                     "use 1 to 31 characters, and none of []:*?/\\");
    }
    sheet_ = workbook_add_worksheet(workbook_.get(), name.c_str());
    if (sheet_ == nullptr) throw JobError("cannot make a temporary file in " + scratch);
  }

  void Start(const std::vector<Column>& columns, bool header) {
    if (columns.size() > kSheetColumns) throw JobError("a sheet holds at most 16,384 columns");
    lxw_format* bold = workbook_add_format(workbook_.get());
    format_set_bold(bold);
    for (const Column& column : columns) {
      const auto index = static_cast<lxw_col_t>(columns_.size());
      SheetColumn& added = columns_.emplace_back(SheetColumn{column, CellKindOf(column.type)});
      const char* code = added.kind == CellKind::kDate        ? "yyyy-mm-dd"
                         : added.kind == CellKind::kTimestamp ? "yyyy-mm-dd hh:mm:ss"
                                                              : "hh:mm:ss";
      if (added.kind >= CellKind::kDate) {
        added.format = workbook_add_format(workbook_.get());
        format_set_num_format(added.format, code);
      }
      // A date that does not fit shows as ####.
      const size_t width = std::clamp<size_t>(CountCharacters(column.name),
                                              added.kind == CellKind::kTimestamp ? 19 : 11, 50);
      worksheet_set_column(sheet_, index, index, static_cast<double>(width + 2), nullptr);
      if (header) WriteText(index, column.name, bold);
    }
    if (header) worksheet_freeze_panes(sheet_, ++row_, 0);
  }

  void WriteRow(const Row& row) {
    if (row_ == kSheetRows) {
      throw JobError(
          "there are more rows than the 1,048,576 that a sheet holds, its header included",
          "filter or aggregate first, or export CSV or Parquet");
    }
    for (size_t i = 0; i < row.size(); ++i) {
      const std::optional<std::string>& value = row[i];
      if (!value || WriteTyped(static_cast<lxw_col_t>(i), *value)) continue;
      columns_[i].as_text += columns_[i].kind == CellKind::kText ? 0 : 1;
      WriteText(static_cast<lxw_col_t>(i), *value, nullptr);
    }
    ++row_;
  }

  std::vector<Message> Finish() {
    Check(workbook_close(workbook_.release()));
    std::vector<Message> notes;
    for (const SheetColumn& c : columns_) {
      const auto note = [&](const std::string& text) {
        notes.push_back({MessageLevel::kInfo, "column '" + c.column.name + "': " + text});
      };
      if (c.as_text > 0)
        note(Counted(c.as_text, "value") +
             " written as text, which a spreadsheet would otherwise change");
      if (c.rounded > 0) note(Counted(c.rounded, "value") + " rounded to 16 significant digits");
      if (c.column.type == "TIMESTAMP WITH TIME ZONE")
        note("written as local time in the flow's time zone");
    }
    return notes;
  }

 private:
  struct SheetColumn {
    Column column;
    CellKind kind;
    lxw_format* format = nullptr;
    uint64_t as_text = 0;
    uint64_t rounded = 0;
  };

  static void Check(lxw_error error) {
    if (error != LXW_NO_ERROR)
      throw JobError(std::string("cannot write the workbook: ") + lxw_strerror(error));
  }

  bool WriteTyped(lxw_col_t index, const std::string& text) {
    constexpr int kSpreadsheetDigits = 15;
    SheetColumn& column = columns_[index];
    std::optional<double> number;
    if (column.kind == CellKind::kBoolean) {
      Check(worksheet_write_boolean(sheet_, row_, index, text == "true" ? 1 : 0, nullptr));
      return true;
    }
    if (column.kind >= CellKind::kDate) {
      number = SerialOf(text);
    } else if (column.kind != CellKind::kText) {
      const std::optional<NumberShape> shape = ReadNumber(text, '.');
      const bool is_long = shape && shape->whole_digits + shape->needed_scale >
                                        kSpreadsheetDigits + (text.starts_with("0.") ? 1 : 0);
      if (shape && (!is_long || column.kind == CellKind::kFloat))
        number = std::strtod(text.c_str(), nullptr);
      if (number && is_long &&
          std::strtod(fmt::format("{:.16G}", *number).c_str(), nullptr) != *number)
        ++column.rounded;
    }
    if (number) Check(worksheet_write_number(sheet_, row_, index, *number, column.format));
    return number.has_value();
  }

  void WriteText(lxw_col_t index, const std::string& text, lxw_format* format) {
    // The library escapes control characters, but neither NUL nor text that looks like an escape.
    std::string escaped =
        UnescapeCellText(text) == text ? text : ReplaceAll(text, "_x", "_x005F_x");
    escaped =
        ReplaceAll(ReplaceAll(escaped, std::string_view("\0", 1), "_x0000_"), "\r", "_x000D_");
    // XML has no place for these two.
    escaped = ReplaceAll(ReplaceAll(escaped, "\uFFFE", "_xFFFE_"), "\uFFFF", "_xFFFF_");
    // In this mode it takes text between <r> and </r> for markup of its own.
    if (escaped.starts_with("<r>")) escaped.replace(0, 1, "_x003C_");
    const lxw_error error = worksheet_write_string(sheet_, row_, index, escaped.c_str(), format);
    if (error != LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED) return Check(error);
    throw JobError(fmt::format(
        "column '{}' has a text longer than the 32,767 characters that a cell holds, in row {}",
        columns_[index].column.name, row_ + 1));
  }

  std::string scratch_;
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> workbook_;
  lxw_worksheet* sheet_ = nullptr;
  std::vector<SheetColumn> columns_;
  lxw_row_t row_ = 0;
};

}  // namespace

protocol::TaskResult WriteXlsx(Connection& connection, const Statement& query,
                               const std::string& path, const SheetOptions& options) {
  SheetWriter writer(path, FolderOf(connection.engine().NewScratchPath()), options.name);
  writer.Start(connection.Describe(query), options.header);
  protocol::TaskResult result;
  connection.Stream(query.Within("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM "),
                    [&](const std::vector<Row>& rows) {
                      for (const Row& row : rows) writer.WriteRow(row);
                      result.rows += rows.size();
                    });
  result.messages = writer.Finish();
  return result;
}

}  // namespace weir::worker
