#include "ide/answers.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "ide/completion.h"
#include "ide/hover.h"
#include "ide/problems.h"
#include "ide/quick_fix.h"
#include "ide/signature.h"

namespace weir::ide {
namespace {

using Json = EditorJson;

constexpr size_t kMostProblems = 200;

size_t OffsetOf(const Json& position, const Lines& lines) {
  const auto number = [&](const char* name) {
    const auto value = position.find(name);
    if (value == position.end() || !value->is_number_integer() || value->get<int64_t>() < 0) {
      throw Error::Refused("a position has a line and a character, each a whole number from 0");
    }
    return value->get<size_t>();
  };
  return lines.OffsetOf({number("line"), number("character")});
}

Json RangeJson(TextRange range, const Lines& lines) {
  const auto position = [&](size_t offset) {
    const TextPosition at = lines.PositionOf(offset);
    return Json{{"line", at.line}, {"character", at.character}};
  };
  return {{"start", position(range.start)}, {"end", position(range.end)}};
}

Json Markup(const std::string& markdown) {
  return {{"kind", "markdown"}, {"value", markdown}};
}

// The protocol's CompletionItemKind.
int KindNumber(Completion::Kind kind) {
  using Kind = Completion::Kind;
  switch (kind) {
    case Kind::kFunction:
    case Kind::kTableFunction:
      return 3;
    case Kind::kColumn:
      return 5;
    case Kind::kParameter:
      return 6;
    case Kind::kOption:
      return 10;
    case Kind::kValue:
      return 12;
    case Kind::kTable:
      return 22;
    case Kind::kType:
      return 25;
    case Kind::kDirective:
    case Kind::kKeyword:
      break;
  }
  return 14;
}

Json FixesJson(const std::vector<QuickFix>& fixes, const Lines& lines) {
  Json list = Json::array();
  for (const QuickFix& fix : fixes) {
    Json edits = Json::array();
    for (const TextEdit& edit : fix.edits) {
      edits.push_back({{"range", RangeJson(edit.range, lines)}, {"newText", edit.text}});
    }
    list.push_back({{"title", fix.title}, {"edits", std::move(edits)}});
  }
  return list;
}

}  // namespace

size_t OffsetIn(const std::string& text, const Json& position) {
  return OffsetOf(position, Lines(text));
}

Json WholeRange(const std::string& text) {
  return RangeJson({0, text.size()}, Lines(text));
}

Json AnswerCompletion(const std::string& text, const Json& position, const NodeContext& context,
                      const Vocabulary& vocabulary,
                      const std::function<void(Completions&)>& adjust) {
  const Lines lines(text);
  Completions completions = WithMacros(vocabulary, context.macros, [&](const Vocabulary& all) {
    return Complete(text, OffsetOf(position, lines), context, all);
  });
  if (adjust) adjust(completions);
  const Json range = RangeJson(completions.range, lines);
  Json items = Json::array();
  for (Completion& completion : completions.items) {
    Json item = Json::object();
    // An ordered object copies its members when it grows.
    item.get_ref<Json::object_t&>().reserve(7);
    item["label"] = completion.label;
    item["kind"] = KindNumber(completion.kind);
    item["sortText"] = fmt::format("{:03}", items.size());
    item["filterText"] = completions.lead + completion.label;
    if (!completion.detail.empty()) item["detail"] = std::move(completion.detail);
    if (!completion.documentation.empty()) item["documentation"] = Markup(completion.documentation);
    item["textEdit"]["newText"] = std::move(completion.text);
    item["textEdit"]["range"] = range;
    items.push_back(std::move(item));
  }
  return {{"isIncomplete", completions.is_incomplete}, {"items", std::move(items)}};
}

Json AnswerHover(const std::string& text, const Json& position, const NodeContext& context,
                 const Vocabulary& vocabulary) {
  const Lines lines(text);
  const std::optional<Hover> hover =
      WithMacros(vocabulary, context.macros, [&](const Vocabulary& all) {
        return FindHover(text, OffsetOf(position, lines), context, all);
      });
  if (!hover) return nullptr;
  return {{"contents", Markup(hover->markdown)}, {"range", RangeJson(hover->range, lines)}};
}

Json AnswerSignature(const std::string& text, const Json& position,
                     const std::vector<SqlFunction>& macros, const Vocabulary& vocabulary) {
  const std::optional<SignatureHelp> help =
      WithMacros(vocabulary, macros, [&](const Vocabulary& all) {
        return FindSignature(text, OffsetOf(position, Lines(text)), all);
      });
  if (!help) return nullptr;
  Json signatures = Json::array();
  for (const auto& [label, documentation] : help->signatures) {
    Json signature = {{"label", label.text}, {"parameters", Json::array()}};
    for (const TextRange& parameter : label.parameters) {
      signature["parameters"].push_back({{"label",
                                          {CountUtf16(label.text.substr(0, parameter.start)),
                                           CountUtf16(label.text.substr(0, parameter.end))}}});
    }
    if (!documentation.empty()) signature["documentation"] = Markup(documentation);
    signatures.push_back(std::move(signature));
  }
  return {{"signatures", std::move(signatures)},
          {"activeSignature", help->active_signature},
          {"activeParameter", help->active_parameter}};
}

Json AnswerProblems(const std::string& text, const CodeProblems& problems) {
  const Lines lines(text);
  const Outline outline(text);
  Json diagnostics = Json::array();
  const auto add = [&](const Diagnostic& problem, bool is_here) {
    if (diagnostics.size() == kMostProblems) return;
    const bool is_located = is_here && problem.line > 0;
    const TextRange range = is_located ? UnderlineOf(problem, outline) : lines.LineAt(0);
    Json fixes = is_located ? FixesJson(FindFixes(problem, outline), lines) : Json::array();
    diagnostics.push_back({{"range", RangeJson(range, lines)},
                           {"severity", problem.severity == Severity::kError ? 1 : 2},
                           {"code", problem.code},
                           {"source", "weir"},
                           {"message", (is_here ? "" : PlaceOf(problem)) + problem.message +
                                           (problem.hint.empty() ? "" : "\n" + problem.hint)},
                           {"data", {{"fixes", std::move(fixes)}}}});
  };
  for (const Diagnostic& problem : problems.in_text) add(problem, true);
  for (const Diagnostic& problem : problems.elsewhere) add(problem, false);
  return diagnostics;
}

}  // namespace weir::ide
