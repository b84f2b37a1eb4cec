#include "worker/formats/xlsx_writer.h"

#include <fmt/core.h>
#include <xlsxwriter.h>

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "lang/types.h"
#include "worker/readers/values/dates.h"
#include "worker/readers/values/numbers.h"
#include "worker/readers/workbooks/xlsx_cells.h"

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

void CheckWritten(lxw_error error) {
  if (error != LXW_NO_ERROR)
    throw JobError(std::string("cannot write the workbook: ") + lxw_strerror(error));
}

// The number format that shows all that the type holds. Empty for the spreadsheet's own.
std::string UsualFormat(const Column& column, CellKind kind) {
  if (kind == CellKind::kDate) return "yyyy-mm-dd";
  if (kind == CellKind::kTimestamp) return "yyyy-mm-dd hh:mm:ss";
  if (kind == CellKind::kTime) return "hh:mm:ss";
  if (kind != CellKind::kExactNumber) return {};
  constexpr size_t kMostDecimals = 30;
  const size_t comma = column.type.find(',');
  const size_t scale = comma == std::string::npos ? 0 : std::stoul(column.type.substr(comma + 1));
  // Without a format, a whole number of twelve digits shows as 1.2E+11.
  return scale == 0 ? "0" : "0." + std::string(std::min(scale, kMostDecimals), '0');
}

// About how many digits' width the longest line of a text takes.
size_t WidthOfText(std::string_view text) {
  size_t widest = 0;
  size_t tenths = 0;
  for (const unsigned char c : text) {
    const bool is_wide = (c >= 'A' && c <= 'Z') || c == 'm' || c == 'w' || c == '@';
    const bool starts_ideograph = c >= 0xE3;
    tenths += starts_ideograph ? 20 : is_wide ? 13 : (c & 0xC0U) == 0x80 ? 0 : 10;
    if (c == '\n') tenths = 0;
    widest = std::max(widest, tenths);
  }
  return (widest + 9) / 10;
}

// At least the width that a format gives a number or a time, which would otherwise show as ####.
size_t WidthInFormat(double number, const std::string& code, CellKind kind) {
  constexpr size_t kLongestName = 5;  // "September" beside "mmmm".
  size_t widest = 0;
  for (const std::string& section : Split(code, ';'))
    widest = std::max(widest, WidthOfText(section));
  if (kind >= CellKind::kDate) {
    const auto has = [&](const char* part) { return Lower(code).find(part) != std::string::npos; };
    return widest + (has("mmmm") ? kLongestName : 0) + (has("dddd") ? kLongestName : 0) + 1;
  }
  if (code.empty()) return 12;
  const size_t digits = fmt::formatted_size("{:.0f}", number * (Contains(code, '%') ? 100 : 1));
  const size_t first = std::min(code.find_first_of("#0"), code.size());
  const size_t whole = std::min(code.find_first_not_of("#0,", first), code.size()) - first;
  return std::max(widest, widest - whole + digits + (Contains(code, ',') ? digits / 3 : 0));
}

class SheetWriter {
 public:
  SheetWriter(lxw_workbook* workbook, const lang::SheetOptions& options)
      : workbook_(workbook), options_(options) {
    if (!options.unknown.empty()) {
      throw JobError(fmt::format("XLSX does not take '{}'", options.unknown),
                     "its options are SHEET 'name', HEADER true or false, and FORMATS {'column': "
                     "'0.00'}");
    }
    if (workbook_validate_sheet_name(workbook, options.name.c_str()) != LXW_NO_ERROR ||
        options.name.empty()) {
      throw JobError(fmt::format("'{}' cannot name a sheet", options.name),
                     "use 1 to 31 characters, and none of []:*?/\\");
    }
    sheet_ = workbook_add_worksheet(workbook, options.name.c_str());
    if (sheet_ == nullptr) throw JobError("cannot make a temporary file for a sheet");
    // The filter refers to the sheet by name. The library leaves such as Q1 or 2024 unquoted, which
    // Excel takes for a cell or a number.
    std::free(std::exchange(sheet_->quoted_name, strdup(lang::QuoteText(options.name).c_str())));
  }

  void Start(const std::vector<Column>& columns) {
    if (columns.size() > kSheetColumns) throw JobError("a sheet holds at most 16,384 columns");
    for (const Column& column : columns) {
      const CellKind kind = CellKindOf(column.type);
      columns_.push_back({column, kind, UsualFormat(column, kind)});
    }
    for (const auto& [name, code] : options_.formats) TakeFormat(name, code);
    for (SheetColumn& column : columns_) {
      if (column.code.empty()) continue;
      column.format = workbook_add_format(workbook_);
      format_set_num_format(column.format, column.code.c_str());
    }
    if (options_.header) WriteHeader();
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
    FitColumns();
    if (options_.header) {
      CheckWritten(worksheet_autofilter(sheet_, 0, 0, row_ - 1,
                                        static_cast<lxw_col_t>(columns_.size() - 1)));
      worksheet_repeat_rows(sheet_, 0, 0);
    }
    worksheet_fit_to_pages(sheet_, 1, 0);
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
    std::string code;  // Its number format.
    lxw_format* format = nullptr;
    size_t width = 0;  // Of its widest text.
    double least = 0;
    double most = 0;
    uint64_t as_text = 0;
    uint64_t rounded = 0;
  };

  void TakeFormat(const std::string& name, const std::string& code) {
    const auto column = std::ranges::find_if(
        columns_, [&](const SheetColumn& it) { return SameWord(it.column.name, name); });
    if (column == columns_.end()) {
      std::vector<std::string> names;
      for (const SheetColumn& known : columns_) names.push_back(known.column.name);
      throw JobError(fmt::format("formats: there is no column '{}'", name), Suggest(name, names));
    }
    // The library would cut a longer one short, and a spreadsheet would then refuse the file.
    const bool has_control = std::ranges::any_of(code, [](unsigned char c) { return c < ' '; });
    if (code.size() >= LXW_FORMAT_FIELD_LEN || has_control ||
        std::ranges::count(code, '"') % 2 != 0) {
      throw JobError(fmt::format("formats: that of '{}' is not a number format", name),
                     "write it as in a spreadsheet, such as #,##0.00, in at most 127 bytes");
    }
    column->code = code;
  }

  void WriteHeader() {
    constexpr size_t kFilterButton = 3;
    for (size_t i = 0; i < columns_.size(); ++i) {
      lxw_format* bold = workbook_add_format(workbook_);
      format_set_bold(bold);
      format_set_bottom(bold, LXW_BORDER_THIN);
      WriteText(static_cast<lxw_col_t>(i), columns_[i].column.name, bold);
      columns_[i].width += columns_[i].width / 10 + kFilterButton;
    }
    worksheet_freeze_panes(sheet_, ++row_, 0);
  }

  void FitColumns() {
    constexpr size_t kNarrowest = 6;
    constexpr size_t kWidest = 60;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const SheetColumn& column = columns_[i];
      size_t width = column.width;
      if (column.kind != CellKind::kText && column.kind != CellKind::kBoolean) {
        width = std::max({width, WidthInFormat(column.least, column.code, column.kind),
                          WidthInFormat(column.most, column.code, column.kind)});
      }
      const auto index = static_cast<lxw_col_t>(i);
      CheckWritten(worksheet_set_column(
          sheet_, index, index, static_cast<double>(std::clamp(width, kNarrowest, kWidest) + 1),
          nullptr));
    }
  }

  bool WriteTyped(lxw_col_t index, const std::string& text) {
    constexpr int kSpreadsheetDigits = 15;
    SheetColumn& column = columns_[index];
    std::optional<double> number;
    if (column.kind == CellKind::kBoolean) {
      CheckWritten(worksheet_write_boolean(sheet_, row_, index, text == "true" ? 1 : 0, nullptr));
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
    if (!number) return false;
    CheckWritten(worksheet_write_number(sheet_, row_, index, *number, column.format));
    column.least = std::min(column.least, *number);
    column.most = std::max(column.most, *number);
    return true;
  }

  void WriteText(lxw_col_t index, const std::string& text, lxw_format* format) {
    columns_[index].width = std::max(columns_[index].width, WidthOfText(text));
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
    if (error != LXW_ERROR_MAX_STRING_LENGTH_EXCEEDED) return CheckWritten(error);
    throw JobError(fmt::format(
        "column '{}' has a text longer than the 32,767 characters that a cell holds, in row {}",
        columns_[index].column.name, row_ + 1));
  }

  lxw_workbook* workbook_;
  const lang::SheetOptions& options_;
  lxw_worksheet* sheet_ = nullptr;
  std::vector<SheetColumn> columns_;
  lxw_row_t row_ = 0;
};

protocol::TaskResult WriteSheet(Connection& connection, const SheetQuery& sheet,
                                lxw_workbook* workbook) {
  SheetWriter writer(workbook, sheet.options);
  writer.Start(connection.Describe(sheet.query));
  protocol::TaskResult result;
  connection.Stream(sheet.query.Within("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM "),
                    [&](const std::vector<Row>& rows) {
                      for (const Row& row : rows) writer.WriteRow(row);
                      result.rows += rows.size();
                    });
  result.messages = writer.Finish();
  return result;
}

}  // namespace

protocol::TaskResult WriteXlsx(Connection& connection, const std::vector<SheetQuery>& sheets,
                               const std::string& path) {
  std::string scratch = FolderOf(connection.engine().NewScratchPath());
  lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = scratch.data()};
  std::unique_ptr<lxw_workbook, lxw_error (*)(lxw_workbook*)> workbook(
      workbook_new_opt(path.c_str(), &options), workbook_close);
  if (!workbook) throw JobError("cannot start a workbook");
  protocol::TaskResult all;
  for (const SheetQuery& sheet : sheets) {
    const std::string lead = sheets.size() > 1 ? "sheet '" + sheet.options.name + "': " : "";
    try {
      const protocol::TaskResult written = WriteSheet(connection, sheet, workbook.get());
      all.rows = written.rows;
      for (const Message& note : written.messages)
        all.messages.push_back({note.level, lead + note.text});
    } catch (const JobError& error) {
      protocol::Failure failure = error.failure();
      failure.message.insert(0, lead);
      throw JobError(std::move(failure));
    }
  }
  CheckWritten(workbook_close(workbook.release()));
  return all;
}

}  // namespace weir::worker
