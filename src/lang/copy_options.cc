#include "lang/copy_options.h"

#include "base/files.h"
#include "base/text.h"
#include "sql/tokens.h"

namespace weir::lang {
namespace {

// False unless the value is NULL, or as in {'amount': '#,##0.00'}.
bool ReadFormats(sql::Tokens value, SheetOptions& sheet) {
  if (value.size() == 1 && value[0].Is("null")) return true;
  if (value.size() < 2 || !value[0].Is('{') || !value.back().Is('}')) return false;
  for (const sql::Tokens item : sql::SplitAtCommas(value.subspan(1, value.size() - 2))) {
    if (item.size() != 3 || !item[1].Is(':') || item[2].kind != sql::Token::Kind::kString)
      return false;
    sheet.formats.emplace_back(item[0].Name(), item[2].Name());
  }
  return true;
}

}  // namespace

std::string FormatOfCopy(const std::string& options, const std::string& path) {
  const std::vector<sql::Token> tokens = sql::Lex(options);
  for (const sql::Tokens option : sql::SplitAtCommas(tokens)) {
    if (SameWord(sql::At(option, 0).Name(), "format")) return Lower(sql::At(option, 1).Name());
  }
  const bool is_packed = IsOneOf(ExtensionOf(path), "gz zst");
  return ExtensionOf(is_packed ? path.substr(0, path.rfind('.')) : path);
}

SheetOptions ReadSheetOptions(const std::string& options) {
  SheetOptions sheet;
  const std::vector<sql::Token> tokens = sql::Lex(options);
  for (const sql::Tokens option : sql::SplitAtCommas(tokens)) {
    const std::string name = Lower(sql::At(option, 0).Name());
    const std::string value = option.size() > 1 ? option[1].Name() : "true";
    if (name == "sheet") {
      sheet.name = value;
    } else if (name == "header" && IsOneOf(value, "true false 1 0")) {
      sheet.header = IsOneOf(value, "true 1");
    } else if (name != "format" && (name != "formats" || !ReadFormats(option.subspan(1), sheet))) {
      sheet.unknown = sql::TextOf(option);
    }
  }
  return sheet;
}

}  // namespace weir::lang
