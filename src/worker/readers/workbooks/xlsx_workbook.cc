#include <fmt/core.h>

#include <charconv>
#include <map>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "worker/duck/connection.h"
#include "worker/readers/workbooks/formats.h"

namespace weir::worker {
namespace {

const NumberFormat kGeneralFormat;

// SIZE_MAX when `text` is no index.
size_t Index(std::string_view text) {
  size_t index = SIZE_MAX;
  std::from_chars(text.begin(), text.end(), index);
  return index;
}

// Joins the runs of a rich string, and leaves out its phonetic reading.
struct RichText {
  void Open(std::string_view name) { in_reading |= name == "rPh"; }
  void Close(std::string_view name, std::string_view run) {
    if (name == "t" && !in_reading) text += UnescapeCellText(run);
    if (name == "rPh") in_reading = false;
  }

  std::string text;
  bool in_reading = false;
};

// Only its shared strings are held in memory; a sheet is streamed.
class XlsxWorkbook : public Workbook {
 public:
  explicit XlsxWorkbook(ZipPackage package);

  std::vector<CellRange> ReadSheet(const Sheet& sheet, const CellsVisitor& visit) override;

 private:
  struct Relationship {
    std::string id;
    std::string type;
    std::string part;
  };

  std::vector<Relationship> RelationshipsOf(const std::string& part);
  void ReadStrings(const std::string& part);
  void ReadStyles(const std::string& part);
  FileCell ReadValue(std::string_view type, size_t style, std::string_view value) const;
  void MarkFormula(FileCell& cell, std::string_view type, std::string_view saved) const;

  ZipPackage package_;
  std::vector<std::string> parts_;  // Of each sheet.
  bool since_1904_ = false;
  bool awaits_calculation_ = false;  // Its writer left the formulas to whoever opens it.
  std::string strings_;              // All of them, end to end.
  std::vector<uint32_t> string_starts_ = {0};
  std::vector<NumberFormat> styles_;
};

XlsxWorkbook::XlsxWorkbook(ZipPackage package)
    : Workbook(package.path()), package_(std::move(package)) {
  std::string main;
  for (const Relationship& link : RelationshipsOf("")) {
    if (link.type == "officeDocument") main = link.part;
  }
  const std::vector<Relationship> links = RelationshipsOf(main);
  package_.Parse(main, {.on_open = [&](const XmlElement& element) {
                   if (element.name() == "workbookPr")
                     since_1904_ = IsOneOf(element.Attribute("date1904"), "1 true");
                   if (element.name() == "calcPr")
                     awaits_calculation_ = IsOneOf(element.Attribute("fullCalcOnLoad"), "1 true");
                   if (element.name() != "sheet") return;
                   const auto link =
                       std::ranges::find(links, element.Attribute("id"), &Relationship::id);
                   if (link == links.end() || link->type != "worksheet") return;
                   parts_.push_back(link->part);
                   AddSheet({std::string(element.Attribute("name")),
                             IsOneOf(element.Attribute("state"), "hidden veryHidden")});
                 }});

  for (const Relationship& link : links) {
    if (link.type == "sharedStrings") ReadStrings(link.part);
    if (link.type == "styles") ReadStyles(link.part);
  }
}

std::vector<XlsxWorkbook::Relationship> XlsxWorkbook::RelationshipsOf(const std::string& part) {
  const std::string folder = part.substr(0, part.rfind('/') + 1);
  std::vector<Relationship> links;
  package_.Parse(folder + "_rels/" + NameOf(part) + ".rels",
                 {.on_open = [&](const XmlElement& element) {
                   if (element.name() != "Relationship") return;
                   links.push_back(
                       {std::string(element.Attribute("Id")), NameOf(element.Attribute("Type")),
                        NormalPath(JoinPath("/" + folder, element.Attribute("Target"))).substr(1)});
                 }});
  return links;
}

void XlsxWorkbook::ReadStrings(const std::string& part) {
  RichText rich;
  package_.Parse(part, {[&](const XmlElement& element) { rich.Open(element.name()); },
                        [&](std::string_view name, std::string_view text) {
                          rich.Close(name, text);
                          if (name != "si") return;
                          strings_ += std::exchange(rich.text, {});
                          string_starts_.push_back(static_cast<uint32_t>(strings_.size()));
                        }});
}

void XlsxWorkbook::ReadStyles(const std::string& part) {
  std::map<size_t, NumberFormat> custom;
  bool in_cell_styles = false;
  const auto on_open = [&](const XmlElement& element) {
    const size_t id = Index(element.Attribute("numFmtId"));
    in_cell_styles |= element.name() == "cellXfs";
    if (element.name() == "numFmt")
      custom.try_emplace(id, CustomFormat(element.Attribute("formatCode")));
    if (element.name() != "xf" || !in_cell_styles) return;
    styles_.push_back(custom.contains(id) ? custom[id] : BuiltInFormat(static_cast<int>(id)));
  };
  package_.Parse(part, {on_open, [&](std::string_view name, std::string_view) {
                          in_cell_styles &= name != "cellXfs";
                        }});
}

FileCell XlsxWorkbook::ReadValue(std::string_view type, size_t style,
                                 std::string_view value) const {
  if (value.empty()) return {};
  if (type == "s") {
    const size_t index = Index(Trim(value));
    if (index >= string_starts_.size() - 1)
      throw JobError(path() + " is damaged: a cell names a missing string");
    return {
        strings_.substr(string_starts_[index], string_starts_[index + 1] - string_starts_[index])};
  }
  if (type == "str" || type == "e") return {UnescapeCellText(value)};
  if (type == "b") return {IsOneOf(Trim(value), "1 true") ? "true" : "false"};
  const NumberFormat& format = style < styles_.size() ? styles_[style] : kGeneralFormat;
  if (type == "d") return {ShowIsoTime(Trim(value), format)};
  return ShowNumber(Trim(value), format, since_1904_);
}

// A program that writes formulas without computing them saves 0 or nothing as their results.
void XlsxWorkbook::MarkFormula(FileCell& cell, std::string_view type,
                               std::string_view saved) const {
  if (saved.empty() ? type != "str" && cell.text.empty() : awaits_calculation_ && saved == "0") {
    cell.mark = FileCell::Mark::kUncalculated;
  } else if (cell.mark == FileCell::Mark::kNumber) {
    cell.mark = FileCell::Mark::kFormula;
  }
}

std::vector<CellRange> XlsxWorkbook::ReadSheet(const Sheet& sheet, const CellsVisitor& visit) {
  struct Enough {};
  CellPosition at;
  std::vector<FileCell> cells;
  FileCell cell;
  std::string type;
  std::string saved;
  size_t style = 0;
  RichText rich;
  bool is_formula = false;
  std::vector<CellRange> merges;
  // A row or cell may leave out its position, and then follows the one before.
  const auto advance = [&](const XmlElement& element, uint32_t CellPosition::*part, uint32_t most) {
    const std::optional<CellPosition> given = ReadCellPosition(element.Attribute("r"));
    at.*part = given && (*given).*part != 0 ? (*given).*part : at.*part + 1;
    if (!given || at.*part > most)
      throw JobError(path() + " is damaged: a cell is outside the sheet");
  };
  const auto on_open = [&](const XmlElement& element) {
    rich.Open(element.name());
    if (element.name() == "row") {
      advance(element, &CellPosition::row, kSheetRows);
      at.column = 0;
      cells.clear();
    } else if (element.name() == "c") {
      advance(element, &CellPosition::column, kSheetColumns);
      type = element.Attribute("t");
      const std::string_view styled = element.Attribute("s");
      style = styled.empty() ? 0 : Index(styled);
      is_formula = false;
      saved.clear();
    } else if (element.name() == "mergeCell") {
      const std::optional<CellRange> merge = ReadCellRange(element.Attribute("ref"));
      if (merge && element.Attribute("ref").find(':') != std::string_view::npos &&
          merge->last.row > merge->first.row) {
        merges.push_back(*merge);
      }
    }
  };
  const auto on_close = [&](std::string_view name, std::string_view text) {
    rich.Close(name, text);
    if (name == "f") is_formula = true;
    if (name == "v") cell = ReadValue(type, style, saved = text);
    if (name == "is") cell = {std::exchange(rich.text, {})};
    if (name == "row" && !cells.empty() && !visit(at.row, cells)) throw Enough();
    if (name != "c" || at.column == 0) return;
    if (is_formula) MarkFormula(cell, type, saved);
    if (cell.text.empty() && cell.mark != FileCell::Mark::kUncalculated) return;
    cells.resize(std::max<size_t>(cells.size(), at.column));
    cells[at.column - 1] = std::exchange(cell, {});
  };
  try {
    package_.Parse(parts_[IndexOf(sheet)], {on_open, on_close});
  } catch (const Enough&) {
    // The visitor has seen what it needs.
  }
  return merges;
}

}  // namespace

std::unique_ptr<Workbook> OpenXlsx(ZipPackage package) {
  return std::make_unique<XlsxWorkbook>(std::move(package));
}

}  // namespace weir::worker
