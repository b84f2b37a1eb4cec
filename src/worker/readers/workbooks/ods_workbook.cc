#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "worker/duck/connection.h"
#include "worker/readers/workbooks/formats.h"

namespace weir::worker {
namespace {

// OpenDocument 1.3, part 3, section 9.1.

// `least` when the attribute is absent.
uint32_t CountIn(const XmlElement& element, std::string_view attribute, uint32_t least = 1) {
  const std::string_view text = element.Attribute(attribute);
  uint32_t count = least;
  std::from_chars(text.begin(), text.end(), count);
  return std::clamp(count, least, 2 * kSheetRows);
}

// A cell between its tags.
struct OpenCell {
  explicit OpenCell(const XmlElement& element)
      : type(element.Attribute("value-type")),
        value(element.Attribute(type == "date"      ? "date-value"
                                : type == "time"    ? "time-value"
                                : type == "boolean" ? "boolean-value"
                                : type == "string"  ? "string-value"
                                                    : "value")),
        is_formula(!element.Attribute("formula").empty()) {}

  FileCell Close() const {
    if (type.empty() && is_formula && !has_paragraph) return {"", FileCell::Mark::kUncalculated};
    if (type == "date" || type == "time")
      return {ShowIsoTime(
          value, {type == "date" ? NumberFormat::Kind::kDate : NumberFormat::Kind::kTime})};
    if (type == "boolean") return {IsOneOf(value, "true 1") ? "true" : "false"};
    if (!IsOneOf(type, "float percentage currency")) return {value.empty() ? shown : value};
    if (is_formula && shown.starts_with('#') && Contains(shown, '!')) return {shown};
    if (IsOneOf(value + shown, "1TRUE 0FALSE")) return {Lower(shown)};
    if (IsCode()) return {shown, FileCell::Mark::kText};
    FileCell cell = ShowNumber(value, {}, false);
    if (is_formula && cell.mark == FileCell::Mark::kNumber) cell.mark = FileCell::Mark::kFormula;
    return cell;
  }

  // Its format pads the digits with zeros, as in 00501, or sets them apart, as in 12345-6789.
  bool IsCode() const {
    std::string digits = shown;
    std::erase(digits, '-');
    const size_t zeros = digits.size() - std::min(digits.size(), value.size());
    return shown != value && std::ranges::all_of(value, IsDigit) &&
           digits == std::string(zeros, '0') + value;
  }

  std::string type;
  std::string value;
  bool is_formula;
  std::string shown;
  bool has_paragraph = false;
};

// Reads one table of content.xml.
class OdsSheetReader {
 public:
  struct Enough {};

  OdsSheetReader(const std::string& path, size_t table, const Workbook::CellsVisitor& visit)
      : path_(path), tables_before_(table), visit_(visit) {}

  void Open(const XmlElement& element) {
    const std::string_view name = element.name();
    if (skipped_depth_ > 0 || Skips(name)) {
      ++skipped_depth_;
    } else if (name == "table-row") {
      rows_ = CountIn(element, "number-rows-repeated");
    } else if (name == "table-cell") {
      columns_ = CountIn(element, "number-columns-repeated");
      cell_.emplace(element);
      if (const uint32_t span = CountIn(element, "number-rows-spanned"); span > 1)
        merges_.push_back({{column_ + 1, row_ + 1}, {column_ + 1, row_ + span}});
    } else if (name == "covered-table-cell") {
      column_ = std::min(column_ + CountIn(element, "number-columns-repeated"), 2 * kSheetRows);
    } else if (cell_) {
      OpenInCell(element, *cell_);
    }
  }

  void Text(std::string_view text) {
    if (in_paragraph_ && skipped_depth_ == 0 && cell_) Append(text, *cell_);
  }

  void Close(std::string_view name, std::string_view text) {
    Text(text);
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (name == "p" || name == "h") {
      in_paragraph_ = false;
    } else if (name == "table-cell" && cell_) {
      AddCells(std::exchange(cell_, std::nullopt)->Close());
    } else if (name == "table-row") {
      EndRows();
    } else if (name == "table") {
      throw Enough();
    }
  }

  std::vector<CellRange> TakeMerges() { return std::move(merges_); }

 private:
  // Other sheets, and the comments and drawings in a cell.
  bool Skips(std::string_view name) {
    if (cell_) return !in_paragraph_ ? name != "p" && name != "h" : name == "annotation";
    if (name == "table" && tables_before_ > 0) {
      --tables_before_;
      return true;
    }
    return name == "shapes" || name == "tracked-changes";
  }

  void Append(std::string_view text, OpenCell& cell) const {
    constexpr size_t kLongest = 16U << 20U;
    cell.shown += text;
    if (cell.shown.size() > kLongest) throw JobError(path_ + " has a text past the limit of 16 MB");
  }

  void OpenInCell(const XmlElement& element, OpenCell& cell) {
    const std::string_view name = element.name();
    if (name == "s") Append(std::string(CountIn(element, "c"), ' '), cell);
    if (name == "tab") Append("\t", cell);
    if (name == "line-break") Append("\n", cell);
    if (name != "p" && name != "h") return;
    if (std::exchange(cell.has_paragraph, true)) Append("\n", cell);
    in_paragraph_ = true;
  }

  void AddCells(const FileCell& cell) {
    const uint32_t first = std::exchange(column_, std::min(column_ + columns_, 2 * kSheetRows));
    if (cell.text.empty() && cell.mark != FileCell::Mark::kUncalculated) return;
    if (column_ > kSheetColumns) throw JobError(path_ + " is damaged: a cell is outside the sheet");
    row_bytes_ += uint64_t{columns_} * cell.text.size();
    if (row_bytes_ > kLargestUnpacked / 8)
      throw JobError(path_ + " has a row past the limit of 256 MB");
    cells_.resize(first);
    cells_.resize(column_, cell);
  }

  void EndRows() {
    if (!cells_.empty() && row_ + rows_ > kSheetRows)
      throw JobError(path_ + " is damaged: a cell is outside the sheet");
    for (uint32_t i = 1; !cells_.empty() && i <= rows_; ++i) {
      std::vector<FileCell> cells = i < rows_ ? cells_ : std::exchange(cells_, {});
      if (!visit_(row_ + i, cells)) throw Enough();
    }
    row_ = std::min(row_ + rows_, 2 * kSheetRows);
    column_ = 0;
    row_bytes_ = 0;
  }

  const std::string& path_;
  size_t tables_before_;
  const Workbook::CellsVisitor& visit_;
  size_t skipped_depth_ = 0;
  uint32_t row_ = 0;  // These two count those that are done.
  uint32_t column_ = 0;
  uint32_t rows_ = 1;  // And these two those that the open element stands for.
  uint32_t columns_ = 1;
  uint64_t row_bytes_ = 0;
  std::optional<OpenCell> cell_;
  bool in_paragraph_ = false;
  std::vector<FileCell> cells_;
  std::vector<CellRange> merges_;
};

class OdsWorkbook : public Workbook {
 public:
  explicit OdsWorkbook(ZipPackage package)
      : Workbook(package.path()), package_(std::move(package)) {
    RefusePassword();
    std::set<std::string, std::less<>> hiding_styles;
    std::string style;
    size_t depth = 0;
    bool is_spreadsheet = false;
    const auto on_open = [&](const XmlElement& element) {
      const std::string_view name = element.name();
      is_spreadsheet |= name == "spreadsheet";
      if (name == "style") style = element.Attribute("name");
      if (name == "table-properties" && element.Attribute("display") == "false")
        hiding_styles.insert(style);
      if (name == "table" && depth++ == 0 && is_spreadsheet)
        AddSheet({std::string(element.Attribute("name")),
                  hiding_styles.contains(element.Attribute("style-name"))});
    };
    package_.Parse("content.xml", {on_open, [&](std::string_view name, std::string_view) {
                                     depth -= name == "table" ? 1 : 0;
                                   }});
  }

  std::vector<CellRange> ReadSheet(const Sheet& sheet, const CellsVisitor& visit) override {
    OdsSheetReader reader(path(), IndexOf(sheet), visit);
    try {
      package_.Parse("content.xml", {[&](const XmlElement& element) { reader.Open(element); },
                                     [&](std::string_view name, std::string_view text) {
                                       reader.Close(name, text);
                                     },
                                     [&](std::string_view text) { reader.Text(text); }});
    } catch (const OdsSheetReader::Enough&) {
      // The sheet has ended, or the visitor has seen what it needs.
    }
    return reader.TakeMerges();
  }

 private:
  void RefusePassword() {
    if (!package_.Has("META-INF/manifest.xml")) return;
    package_.Parse("META-INF/manifest.xml", {[&](const XmlElement& element) {
                     if (element.name() == "encryption-data")
                       throw JobError(path() + " has a password", "save it without one");
                   }});
  }

  ZipPackage package_;
};

}  // namespace

std::unique_ptr<Workbook> OpenOds(ZipPackage package) {
  return std::make_unique<OdsWorkbook>(std::move(package));
}

}  // namespace weir::worker
