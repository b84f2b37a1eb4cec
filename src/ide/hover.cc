#include "ide/hover.h"

#include <fmt/core.h>

#include "ide/cursor.h"
#include "ide/descriptions.h"
#include "ide/functions.h"
#include "ide/markdown.h"
#include "ide/period_bounds.h"
#include "ide/tables.h"
#include "lang/declaration.h"

namespace weir::ide {
namespace {

std::string DescribeFunction(const std::vector<FunctionForm>& forms) {
  constexpr size_t kMostForms = 6;
  std::vector<std::string> labels;
  for (const FunctionForm& form : forms) {
    if (labels.size() < kMostForms) labels.push_back(LabelOf(form).text);
  }
  const auto described = std::ranges::find_if(
      forms, [](const FunctionForm& form) { return !form.description.empty(); });
  return CodeBlock(Join(labels, "\n"), "sql") +
         (described != forms.end() ? "\n\n" + Explain(*described) : "");
}

std::string DescribeColumn(const KnownColumn& column, const NamedTable& table) {
  const std::string& owner = table.source.empty() ? table.name : table.source;
  return "**Column** " + CodeSpan(column.name) + (owner.empty() ? "" : " of " + CodeSpan(owner)) +
         (column.type.empty() ? "" : "\n\n" + CodeSpan(column.type)) +
         (column.description.empty() ? "" : "\n\n" + Prose(column.description));
}

// A table, an alias or a column.
std::string DescribeSqlName(const Outline& outline, size_t index, const NodeContext& context) {
  const sql::Tokens tokens = outline.tokens();
  const std::string name = tokens[index].Name();
  const TablesInReach tables = FindTables(outline, tokens[index], context);
  if (sql::At(tokens, index - 1).Is('.')) {
    const NamedTable* table = tables.Find(sql::At(tokens, index - 2).Name());
    const KnownColumn* column = table != nullptr ? FindNamed(table->columns, name) : nullptr;
    return column != nullptr ? DescribeColumn(*column, *table) : "";
  }
  if (sql::At(tokens, index - 1).Is("as")) return {};
  if (!sql::At(tokens, index + 1).Is('.') && !outline.IsTablePosition(tokens[index])) {
    for (const NamedTable& table : tables.read.empty() ? tables.inputs : tables.read) {
      if (const KnownColumn* column = FindNamed(table.columns, name)) {
        return DescribeColumn(*column, table);
      }
    }
  }
  const NamedTable* table = tables.Find(name);
  if (table == nullptr) return {};
  return table->source.empty() ? DescribeTable(table->name, table->columns)
                               : DescribeName(table->source, outline, context);
}

std::string DescribePlaceholder(const Outline& outline, size_t index, const NodeContext& context) {
  if (!outline.definition().plain) return {};
  const sql::Tokens tokens = outline.tokens();
  const std::string name = tokens[index].Name();
  for (const PeriodBound& bound : PeriodBounds(outline, context)) {
    if (bound.name == name) return bound.description;
  }
  if (const GivenValue* slot = FindNamed(context.values, name)) return DescribeSlot(*slot);
  const auto is_question_mark = [](const sql::Token& token) { return token.text == "?"; };
  const size_t position =
      name.empty()
          ? static_cast<size_t>(std::ranges::count_if(tokens.first(index), is_question_mark))
          : std::strtoul(name.c_str(), nullptr, 10) - 1;
  return position < context.values.size() ? DescribeSlot(context.values[position]) : "";
}

Hover HoverInDirective(const Outline& outline, const sql::Token& token, size_t offset,
                       const NodeContext& context) {
  const std::string_view text = outline.text();
  const lang::Directive directive = lang::SplitDirective(token, outline.file());
  TextRange word{offset, WordEnd(text, offset)};
  while (word.start > token.offset && WordEnd(text, word.start - 1) >= word.start) --word.start;
  const std::string name(text.substr(word.start, word.end - word.start));
  const std::string_view before = text.substr(token.offset, word.start - token.offset);
  if (word.start == directive.name_location.offset + 1) {
    for (const lang::DirectiveRule& rule : lang::DirectiveRules()) {
      if (rule.name != name) continue;
      const std::string usage = fmt::format("-- @{} {}", rule.name, rule.argument);
      return {fmt::format("{}\n\n{}.", CodeSpan(Trim(usage)), rule.summary), word};
    }
  }
  for (const lang::RuleForm& form : lang::RuleForms()) {
    const bool is_rule = directive.name == "column" && weir::Contains(before, ':') &&
                         std::ranges::count(before, '"') % 2 == 0;
    if (is_rule && form.word == name)
      return {fmt::format("{}\n\n{}.", CodeSpan(form.example), form.summary), word};
  }
  if (!IsOneOf(directive.name, "input param output") || weir::Contains(before, '=')) return {};
  if (!weir::Contains(before, ':') || before.ends_with('(')) {
    return {DescribeName(name, outline, context), word};
  }
  for (const lang::TypeRule& rule : lang::TypeRules()) {
    if (rule.name != name || weir::Contains(before, '(')) continue;
    return {fmt::format("**Type** {}\n\n{}.", CodeSpan(name), rule.summary), word};
  }
  return {};
}

}  // namespace

std::optional<Hover> FindHover(std::string_view text, size_t offset, const NodeContext& context,
                               const Vocabulary& vocabulary) {
  const Outline outline{std::string(text)};
  const sql::Token* token = outline.TokenAt(offset);
  // A caret at the end of a name is still on it.
  if ((token == nullptr || token->kind == sql::Token::Kind::kSymbol) && offset > 0) {
    token = outline.TokenAt(--offset);
  }
  if (token == nullptr) return std::nullopt;
  const auto index = static_cast<size_t>(token - outline.tokens().data());
  Hover hover{"", {token->offset, token->end()}};
  if (token->kind == sql::Token::Kind::kDirective) {
    hover = HoverInDirective(outline, *token, offset, context);
  } else if (token->kind == sql::Token::Kind::kReference) {
    hover.markdown = DescribeName(token->Name(), outline, context);
  } else if (token->kind == sql::Token::Kind::kPlaceholder) {
    hover.markdown = DescribePlaceholder(outline, index, context);
  } else if (token->IsName()) {
    const std::vector<FunctionForm> forms =
        sql::At(outline.tokens(), index + 1).Is('(')
            ? FormsOf(token->Name(), outline.IsTablePosition(*token), vocabulary)
            : std::vector<FunctionForm>();
    hover.markdown =
        forms.empty() ? DescribeSqlName(outline, index, context) : DescribeFunction(forms);
  }
  return hover.markdown.empty() ? std::nullopt : std::optional(std::move(hover));
}

}  // namespace weir::ide
