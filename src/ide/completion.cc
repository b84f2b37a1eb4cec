#include "ide/completion.h"

#include "ide/cursor.h"
#include "ide/descriptions.h"
#include "ide/directive_completion.h"
#include "ide/period_bounds.h"
#include "ide/shortlist.h"
#include "ide/sql_completion.h"

namespace weir::ide {
namespace {

Completions CompleteReference(const Outline& outline, const TextCursor& cursor,
                              const NodeContext& context) {
  if (outline.definition().plain) return {};
  // Whatever the braces still lack comes with the name.
  const std::string_view text = outline.text();
  TextRange range = cursor.name;
  const size_t next = std::min(text.find_first_not_of(" \t", range.end), text.size());
  if (text.substr(next).starts_with('}')) range.end = next + (text.substr(next, 2) == "}}" ? 2 : 1);
  const std::string opening = text[range.start - 1] == '{' ? " " : "";

  Shortlist list(text, range, cursor.offset);
  const auto add = [&](Completion::Kind kind, const std::string& name, std::string detail) {
    list.Add({kind, name, std::move(detail), opening + name + " }}",
              DescribeName(name, outline, context)});
  };
  const auto add_parameters = [&] {
    for (const lang::Parameter& parameter : outline.definition().parameters) {
      add(Completion::Kind::kParameter, parameter.name, parameter.written_type);
    }
    for (const PeriodBound& bound : PeriodBounds(outline, context))
      add(Completion::Kind::kParameter, bound.name, "period");
  };
  const sql::Token* braces = outline.TokenAt(text.rfind("{{", range.start - 1));
  const bool wants_table = braces != nullptr && outline.IsTablePosition(*braces);
  if (!wants_table) add_parameters();
  for (const std::string& name : outline.Inputs(context))
    add(Completion::Kind::kTable, name, "input");
  for (const std::string& name : outline.OutputsBefore(cursor.offset)) {
    add(Completion::Kind::kTable, name, "output");
  }
  if (wants_table) add_parameters();
  return std::move(list).Finish();
}

Completions CompletePlaceholder(const Outline& outline, const TextCursor& cursor,
                                const NodeContext& context) {
  if (!outline.definition().plain) return {};
  Shortlist list(outline.text(), cursor.name, cursor.offset);
  for (const GivenValue& slot : context.values) {
    list.Add({Completion::Kind::kParameter, "$" + slot.name, "parameter", "", DescribeSlot(slot)});
  }
  for (const PeriodBound& bound : PeriodBounds(outline, context))
    list.Add({Completion::Kind::kParameter, "$" + bound.name, "period", "", bound.description});
  return std::move(list).Finish();
}

}  // namespace

Completions Complete(std::string_view text, size_t offset, const NodeContext& context,
                     const Vocabulary& vocabulary) {
  const TextCursor cursor = FindCursor(text, offset);
  switch (cursor.kind) {
    case TextCursor::Kind::kDirective:
      return CompleteDirective(Outline(std::string(text)), cursor, context);
    case TextCursor::Kind::kReference:
      return CompleteReference(Outline(std::string(text)), cursor, context);
    case TextCursor::Kind::kPlaceholder:
      return CompletePlaceholder(Outline(std::string(text)), cursor, context);
    case TextCursor::Kind::kName:
      return CompleteSql(text, cursor, context, vocabulary);
    case TextCursor::Kind::kInert:
      break;
  }
  return {};
}

}  // namespace weir::ide
