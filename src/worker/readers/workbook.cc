#include "worker/readers/workbook.h"

#include <fmt/core.h>
#include <zip.h>

#include <charconv>
#include <map>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "worker/duck/connection.h"

namespace weir::worker {
namespace {

// Real sheets pack about tenfold.
constexpr uint64_t kHighestRatio = 200;
constexpr uint64_t kAnyRatioBelow = 64U << 20U;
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

}  // namespace

Workbook::Workbook(const std::string& path) : path_(path), archive_(nullptr, zip_discard) {
  int code = 0;
  archive_.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
  if (!archive_) {
    throw JobError(path + " is not an .xlsx workbook, or is damaged",
                   "save an .xls file as .xlsx, and remove any password");
  }
  std::string main;
  for (const Relationship& link : RelationshipsOf("")) {
    if (link.type == "officeDocument") main = link.part;
  }
  const std::vector<Relationship> links = RelationshipsOf(main);
  ParsePart(main, {.on_open = [&](const XmlElement& element) {
              if (element.name() == "workbookPr")
                since_1904_ = IsOneOf(element.Attribute("date1904"), "1 true");
              if (element.name() == "calcPr")
                awaits_calculation_ = IsOneOf(element.Attribute("fullCalcOnLoad"), "1 true");
              if (element.name() != "sheet") return;
              const auto link =
                  std::ranges::find(links, element.Attribute("id"), &Relationship::id);
              if (link == links.end() || link->type != "worksheet") return;
              sheets_.push_back({std::string(element.Attribute("name")), link->part,
                                 IsOneOf(element.Attribute("state"), "hidden veryHidden")});
            }});
  if (sheets_.empty()) throw JobError(path + " has no sheet");
  for (const Relationship& link : links) {
    if (link.type == "sharedStrings") ReadStrings(link.part);
    if (link.type == "styles") ReadStyles(link.part);
  }
}

void Workbook::ParsePart(const std::string& part, const XmlHandlers& handlers) {
  zip_stat_t entry{};
  const bool found = zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &entry) == 0;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      found ? zip_fopen_index(archive_.get(), entry.index, 0) : nullptr, zip_fclose);
  if (!file)
    throw JobError(fmt::format("{} is not an .xlsx workbook: it has no readable {}", path_, part));
  if (entry.size > kLargestUnpacked ||
      (entry.size > kAnyRatioBelow && entry.size / kHighestRatio > entry.comp_size)) {
    throw JobError(
        fmt::format("{} unpacks to {} MB, past the limit of 2 GB or 200 times its packed size",
                    path_, entry.size >> 20U));
  }
  uint64_t unpacked = 0;
  const auto read = [&](std::span<char> buffer) {
    const zip_int64_t size = zip_fread(file.get(), buffer.data(), buffer.size());
    unpacked += static_cast<uint64_t>(size);
    if (size >= 0 && unpacked <= entry.size) return static_cast<size_t>(size);
    throw JobError(fmt::format(
        "{} is damaged: {}", path_,
        size < 0 ? zip_file_strerror(file.get()) : "it unpacks past the limit that it declares"));
  };
  ParseXml(fmt::format("{} ({})", path_, part), read, handlers);
}

std::vector<Workbook::Relationship> Workbook::RelationshipsOf(const std::string& part) {
  const std::string folder = part.substr(0, part.rfind('/') + 1);
  std::vector<Relationship> links;
  ParsePart(folder + "_rels/" + NameOf(part) + ".rels", {.on_open = [&](const XmlElement& element) {
              if (element.name() != "Relationship") return;
              links.push_back(
                  {std::string(element.Attribute("Id")), NameOf(element.Attribute("Type")),
                   NormalPath(JoinPath("/" + folder, element.Attribute("Target"))).substr(1)});
            }});
  return links;
}

void Workbook::ReadStrings(const std::string& part) {
  RichText rich;
  ParsePart(part, {[&](const XmlElement& element) { rich.Open(element.name()); },
                   [&](std::string_view name, std::string_view text) {
                     rich.Close(name, text);
                     if (name != "si") return;
                     strings_ += std::exchange(rich.text, {});
                     string_starts_.push_back(static_cast<uint32_t>(strings_.size()));
                   }});
}

void Workbook::ReadStyles(const std::string& part) {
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
  ParsePart(part, {on_open, [&](std::string_view name, std::string_view) {
                     in_cell_styles &= name != "cellXfs";
                   }});
}

FileCell Workbook::ReadValue(std::string_view type, size_t style, std::string_view value) const {
  if (value.empty()) return {};
  if (type == "s") {
    const size_t index = Index(Trim(value));
    if (index >= string_starts_.size() - 1)
      throw JobError(path_ + " is damaged: a cell names a missing string");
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
void Workbook::MarkFormula(FileCell& cell, std::string_view type, std::string_view saved) const {
  if (saved.empty() ? type != "str" && cell.text.empty() : awaits_calculation_ && saved == "0") {
    cell.mark = FileCell::Mark::kUncalculated;
  } else if (cell.mark == FileCell::Mark::kNumber) {
    cell.mark = FileCell::Mark::kFormula;
  }
}

std::vector<CellRange> Workbook::ReadSheet(const Sheet& sheet, const CellsVisitor& visit) {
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
      throw JobError(path_ + " is damaged: a cell is outside the sheet");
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
    ParsePart(sheet.part, {on_open, on_close});
  } catch (const Enough&) {
    // The visitor has seen what it needs.
  }
  return merges;
}

}  // namespace weir::worker
