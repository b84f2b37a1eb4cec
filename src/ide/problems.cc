#include "ide/problems.h"

#include "lang/render.h"

namespace weir::ide {

std::vector<Diagnostic> ProblemsOfText(const std::string& text) {
  const SourceFile file{"", text};
  Problems problems;
  const lang::Definition definition = lang::ParseDefinition(file, problems);
  // The names in plain SQL are those of a node's slots.
  if (definition.plain) return problems.Sorted();

  std::vector<std::string> inputs;
  for (const lang::Port& input : definition.inputs) inputs.push_back(input.name);
  const std::vector<lang::Binding> no_values;
  std::vector<lang::DatabaseRead> reads;
  lang::OwnValues any;  // The node that uses the file may have periods, or for_each.
  for (const char* bound : {"start", "end", "start_utc", "end_utc"}) any.period[bound];
  for (const lang::Block& block : definition.blocks) {
    for (const sql::Token& token : block.tokens) {
      if (token.kind == sql::Token::Kind::kReference && token.Name().starts_with("each."))
        any.each[token.Name().substr(std::string_view("each.").size())];
    }
    lang::Render(block, block.tokens, {definition, inputs, no_values, reads, {}, any}, problems);
  }
  return problems.Sorted();
}

TextRange UnderlineOf(const Diagnostic& problem, const Outline& outline) {
  const TextRange range = RangeOf(problem, outline.text());
  if (problem.width > 1) return range;
  const sql::Token* token = outline.TokenAt(range.start);
  if (token == nullptr && range.start > 0) {
    token = outline.TokenAt(range.start - 1);
  } else if (token != nullptr && token->offset != range.start) {
    return range;
  }
  if (token == nullptr) return range;
  const size_t line_end = outline.text().find_first_of("\r\n", range.start);
  return {token->offset, std::min(token->end(), line_end)};
}

}  // namespace weir::ide
