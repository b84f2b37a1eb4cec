#include <array>

#include "commands/code_help.h"
#include "commands/node_mentions.h"
#include "http/editor.h"
#include "ide/answers.h"

namespace weir::http {
namespace {

ide::NodeContext Context(Editor& editor, const Call& call,
                         const commands::ContextWishes& wishes = {}) {
  return commands::ContextOf(editor.pool, editor.FlowOf(call), call["node"], wishes);
}

Answer GetInputs(Editor& editor, const Call& call) {
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(editor.pool);
  const auto encode_column = [&](const ide::KnownColumn& column) {
    return Json{{"name", column.name},
                {"type", column.type},
                {"sql", ide::NameInSql(column.name, vocabulary)}};
  };
  return Json{
      {"inputs", EncodeEach(Context(editor, call).inputs, [&](const ide::KnownTable& input) {
         constexpr std::array kOrigins = {"result", "described", "unknown"};
         return Json{{"name", input.name},
                     {"from", input.from},
                     {"origin", kOrigins.at(static_cast<size_t>(input.origin))},
                     {"columns", EncodeEach(input.columns, encode_column)}};
       })}};
}

Answer CompleteCode(Editor& editor, const Call& call) {
  const std::string text = call.body.at("text");
  return ide::AnswerCompletion(text, call.body.at("position"), Context(editor, call, {&text}),
                               commands::VocabularyOf(editor.pool));
}

Answer HoverOverCode(Editor& editor, const Call& call) {
  const std::string text = call.body.at("text");
  const Json& position = call.body.at("position");
  Json hover = ide::AnswerHover(text, position, Context(editor, call, {&text, true}),
                                commands::VocabularyOf(editor.pool));
  if (hover.is_null()) return hover;
  const graph::FlowOptions flow = editor.FlowOf(call);
  if (const auto target = commands::FindNameTarget(editor.pool, flow, call["node"], text,
                                                   ide::OffsetIn(text, position))) {
    hover["definition"] = target->node.empty()
                              ? Json{{"path", target->name}, {"line", target->line}}
                              : Json{{"node", target->node}};
  }
  return hover;
}

Answer ShowSignature(Editor& editor, const Call& call) {
  return ide::AnswerSignature(call.body.at("text"), call.body.at("position"),
                              commands::MacrosOf(editor.FlowOf(call)),
                              commands::VocabularyOf(editor.pool));
}

Answer FindProblems(Editor& editor, const Call& call) {
  const std::string text = call.body.at("text");
  return Json{{"diagnostics",
               ide::AnswerProblems(text, commands::ProblemsOfNode(editor.pool, editor.FlowOf(call),
                                                                  call["node"], text))}};
}

}  // namespace

EditorOperations CodeOperations() {
  return {{"getInputs", {.serve = GetInputs, .is_question = true}},
          {"complete", {.serve = CompleteCode, .is_question = true}},
          {"hover", {.serve = HoverOverCode, .is_question = true}},
          {"signature", {.serve = ShowSignature, .is_question = true}},
          {"findProblems", {.serve = FindProblems, .is_question = true}}};
}

}  // namespace weir::http
