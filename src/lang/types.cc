#include "lang/types.h"

#include "base/text.h"
#include "sql/tokens.h"

namespace weir::lang {
namespace {

Type Parse(sql::Tokens tokens) {
  Type type;
  type.text = sql::TextOf(tokens);
  if (tokens.back().Is(']')) {
    const sql::Token& size = tokens[tokens.size() - 2];
    const bool is_list = size.Is('[');
    type.name = is_list ? "list" : "array";
    type.size = is_list ? 0 : std::stoul(std::string(size.text));
    type.children.push_back(Parse(tokens.first(tokens.size() - (is_list ? 2 : 3))));
    return type;
  }
  const bool has_brackets = sql::At(tokens, 1).Is('(');
  type.name = Lower(has_brackets || tokens.size() == 1 ? tokens[0].Name() : type.text);
  std::ranges::replace(type.name, ' ', '_');
  if (!has_brackets || !IsOneOf(type.name, "struct union map tuple")) return type;

  const bool named = IsOneOf(type.name, "struct union");
  for (const sql::Tokens member : sql::SplitAtCommas(tokens.subspan(2, tokens.size() - 3))) {
    if (named) type.fields.push_back(member[0].Name());
    type.children.push_back(Parse(member.subspan(named ? 1 : 0)));
  }
  return type;
}

}  // namespace

Type ParseType(std::string_view text) {
  return Parse(sql::Lex(text));
}

}  // namespace weir::lang
