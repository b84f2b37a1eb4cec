#include "lang/macros.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/hash.h"
#include "base/text.h"
#include "lang/definition.h"
#include "lang/literal.h"
#include "sql/tokens.h"

namespace weir::lang {
namespace {

constexpr const char* kMacroUsage = "write CREATE MACRO name(a, b) AS expression;";

// The lines of `--` comment that end right above `offset`.
std::string CommentAbove(std::string_view text, size_t offset) {
  std::vector<std::string> lines = Split(text.substr(0, offset), '\n');
  std::string comment;
  for (size_t i = lines.size() - 1; i > 0 && Trim(lines[i - 1]).starts_with("--"); --i) {
    std::string_view line = Trim(Trim(lines[i - 1]).substr(2));
    if (line.starts_with("@description")) line = Trim(line.substr(line.find('n') + 1));
    comment.insert(0, std::string(line) + " ");
  }
  return std::string(Trim(comment));
}

class MacroParser {
 public:
  MacroParser(const SourceFile& file, Problems& problems) : file_(file), problems_(problems) {}

  // `start` is where the text after the statement before it begins.
  std::optional<Macro> Parse(sql::Tokens tokens, size_t start) {
    size_t at = 0;
    const auto take = [&](std::string_view words) {
      const bool is_there = sql::At(tokens, at).Is(words);
      at += is_there ? 1 : 0;
      return is_there;
    };
    const bool creates = take("create") && (!take("or") || take("replace"));
    take("temp temporary");
    if (!creates || !take("macro function"))
      return Refuse(tokens, at, "a file in macros/ holds only CREATE MACRO statements");
    if (sql::At(tokens, at + 1).Is("not") && take("if") && take("not")) take("exists");
    const sql::Token& name = sql::At(tokens, at);
    if (!name.IsName() || !sql::At(tokens, at + 1).Is('('))
      return Refuse(tokens, at, "a macro needs a name without a schema, and then brackets");
    const auto is_value = [](const sql::Token& token) {
      return token.kind == sql::Token::Kind::kReference ||
             token.kind == sql::Token::Kind::kPlaceholder;
    };
    if (const auto value = std::ranges::find_if(tokens, is_value); value != tokens.end()) {
      return Refuse(tokens, static_cast<size_t>(value - tokens.begin()),
                    "a macro has only the values that it is called with");
    }
    const sql::Tokens forms = tokens.subspan(at + 1);
    Macro macro{
        .name = name.Name(),
        .location = PlaceOf({&name, 1}),
        .description =
            CommentAbove(std::string_view(file_.text).substr(start), tokens[0].offset - start),
        .statement = fmt::format("CREATE MACRO {}{}", QuoteName(name.Name()), sql::TextOf(forms)),
        .fingerprint = Digest(EssentialText(forms, file_))};
    for (sql::Tokens rest = forms; !rest.empty();) {
      if (!ReadForm(rest, macro)) return Refuse(tokens, at, "this macro needs AS, and a body");
    }
    return macro;
  }

 private:
  Location PlaceOf(sql::Tokens tokens) const {
    return {&file_, tokens[0].offset, tokens.back().end() - tokens[0].offset};
  }

  std::nullopt_t Refuse(sql::Tokens tokens, size_t at, std::string message) {
    problems_.AddError("invalid-macro", PlaceOf(tokens.subspan(std::min(at, tokens.size() - 1), 1)),
                       std::move(message), kMacroUsage);
    return std::nullopt;
  }

  void AddQuery(sql::Tokens tokens, bool is_table, Macro& macro) const {
    sql::MappedSql& query = macro.queries.emplace_back();
    if (!is_table) query.Write("SELECT (", PlaceOf(tokens.first(1)));
    query.Copy(PlaceOf(tokens));
    if (!is_table) query.Write(")", PlaceOf(tokens.last(1)));
  }

  // Takes `(parameters) AS [TABLE] body`, and the comma after it, from the start of `rest`.
  bool ReadForm(sql::Tokens& rest, Macro& macro) const {
    const size_t close = sql::FindClose(rest, 0);
    if (!rest[0].Is('(') || !sql::At(rest, close + 1).Is("as")) return false;
    Macro::Form& form = macro.forms.emplace_back();
    for (const sql::Tokens parameter : sql::SplitAtCommas(rest.subspan(1, close - 1))) {
      form.parameters.emplace_back(sql::TextOf(parameter));
      auto value = std::ranges::find_if(parameter, [](const sql::Token& it) { return it.Is('='); });
      while (value != parameter.end() && (value->Is('=') || value->Is('>'))) ++value;
      if (value != parameter.end()) AddQuery({value, parameter.end()}, false, macro);
    }
    form.is_table = sql::At(rest, close + 2).Is("table");
    rest = rest.subspan(close + (form.is_table ? 3 : 2));
    if (rest.empty()) return false;
    // The commas of a query without brackets are its own.
    const sql::Tokens body = form.is_table && !rest[0].Is('(') ? rest : sql::SplitAtCommas(rest)[0];
    if (body.empty()) return false;
    AddQuery(body, form.is_table, macro);
    rest = rest.subspan(std::min(body.size() + 1, rest.size()));
    return true;
  }

  const SourceFile& file_;
  Problems& problems_;
};

}  // namespace

std::vector<Macro> ParseMacros(const SourceFile& file, Problems& problems) {
  std::vector<sql::Token> tokens = sql::Lex(file.text);
  std::erase_if(tokens,
                [](const sql::Token& it) { return it.kind == sql::Token::Kind::kDirective; });
  MacroParser parser(file, problems);
  std::vector<Macro> macros;
  for (size_t first = 0, end = 0; end <= tokens.size(); ++end) {
    if (end < tokens.size() && !tokens[end].Is(';')) continue;
    const sql::Tokens statement = sql::Tokens(tokens).subspan(first, end - first);
    const size_t start = first > 0 ? tokens[first - 1].end() : 0;
    first = end + 1;
    if (statement.empty()) continue;
    if (std::optional<Macro> macro = parser.Parse(statement, start))
      macros.push_back(std::move(*macro));
  }
  return macros;
}

std::vector<std::string> CalledNames(std::string_view sql) {
  const std::vector<sql::Token> tokens = sql::Lex(sql);
  std::vector<std::string> names;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].IsName() && tokens[i + 1].Is('(')) names.push_back(Lower(tokens[i].Name()));
  }
  return names;
}

}  // namespace weir::lang
