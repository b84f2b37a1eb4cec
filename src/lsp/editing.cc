#include "lsp/editing.h"

#include <algorithm>
#include <utility>

#include "lsp/renaming.h"

namespace weir::lsp {
namespace {

using Json = ide::EditorJson;

std::string UriOf(const Json& parameters) {
  return parameters.at("textDocument").at("uri").get<std::string>();
}

bool Touch(const Json& a, const Json& b) {
  const auto at = [](const Json& range, const char* side) {
    return std::pair(range.at(side).at("line").get<int64_t>(),
                     range.at(side).at("character").get<int64_t>());
  };
  return at(a, "start") <= at(b, "end") && at(b, "start") <= at(a, "end");
}

bool AsksForQuickFixes(const Json& parameters) {
  const Json only = parameters.value("context", Json::object()).value("only", Json());
  return only.is_null() || std::find(only.begin(), only.end(), "quickfix") != only.end();
}

}  // namespace

void Editing::Open(const Json& parameters) {
  const Json& item = parameters.at("textDocument");
  const std::string uri = UriOf(parameters);
  texts_.insert_or_assign(uri,
                          OpenText{Document(uri, environment_), item.at("text").get<std::string>(),
                                   item.value("version", Json())});
}

void Editing::Change(const Json& parameters) {
  OpenText& open = Find(parameters);
  for (const Json& change : parameters.at("contentChanges")) {
    if (!change.value("range", Json()).is_null()) {
      throw Error::Refused("a change must hold the whole text");
    }
    open.text = change.at("text").get<std::string>();
    open.version = parameters.at("textDocument").value("version", Json());
    open.diagnostics.reset();
    open.is_published = false;
  }
}

void Editing::Save() {
  for (auto& [uri, open] : texts_) {
    open.diagnostics.reset();
    open.is_published = false;
  }
}

Json Editing::Close(const Json& parameters) {
  texts_.erase(UriOf(parameters));
  return {{"uri", UriOf(parameters)}, {"diagnostics", Json::array()}};
}

Json Editing::Complete(const Json& parameters) {
  const OpenText& open = Find(parameters);
  if (!open.document.IsSql()) return nullptr;
  return ide::AnswerCompletion(open.text, parameters.at("position"),
                               open.document.FindContext(pool_, {&open.text}),
                               commands::VocabularyOf(pool_));
}

Json Editing::Hover(const Json& parameters) {
  const OpenText& open = Find(parameters);
  if (!open.document.IsSql()) return nullptr;
  return ide::AnswerHover(open.text, parameters.at("position"),
                          open.document.FindContext(pool_, {&open.text, true}),
                          commands::VocabularyOf(pool_));
}

Json Editing::Signature(const Json& parameters) {
  const OpenText& open = Find(parameters);
  if (!open.document.IsSql()) return nullptr;
  return ide::AnswerSignature(open.text, parameters.at("position"), open.document.FindMacros(),
                              commands::VocabularyOf(pool_));
}

std::optional<commands::NameTarget> Editing::TargetOf(const Json& parameters) {
  const OpenText& open = Find(parameters);
  return open.document.FindTarget(pool_, open.text,
                                  ide::OffsetIn(open.text, parameters.at("position")));
}

Json Editing::Definition(const Json& parameters) {
  const std::optional<commands::NameTarget> target = TargetOf(parameters);
  if (!target) return nullptr;
  const Json start = {{"line", target->line - 1}, {"character", 0}};
  return {{"uri", UriOfPath(target->path)}, {"range", {{"start", start}, {"end", start}}}};
}

Json Editing::Rename(const Json& parameters) {
  const std::optional<commands::NameTarget> target = TargetOf(parameters);
  if (!target || target->node.empty())
    throw Error::Refused("only the name of a node can be renamed");
  const graph::FlowOptions flow = Find(parameters).document.FindPlace().value().flow;
  Unsaved unsaved;
  for (const auto& [uri, open] : texts_) {
    const std::optional<Document::Place> place = open.document.FindPlace();
    if (place && place->flow.path == flow.path) unsaved[place->file] = open.text;
  }
  return RenameNode(pool_, flow, unsaved, target->node,
                    parameters.at("newName").get<std::string>());
}

Json Editing::CodeActions(const Json& parameters) {
  OpenText& open = Find(parameters);
  Json actions = Json::array();
  if (!open.document.IsSql() || !AsksForQuickFixes(parameters)) return actions;
  for (const Json& diagnostic : DiagnosticsOf(open)) {
    if (!Touch(diagnostic.at("range"), parameters.at("range"))) continue;
    for (const Json& fix : diagnostic.at("data").at("fixes")) {
      Json action = {{"title", fix.at("title")},
                     {"kind", "quickfix"},
                     {"diagnostics", Json::array({diagnostic})}};
      action["edit"]["changes"][UriOf(parameters)] = fix.at("edits");
      actions.push_back(std::move(action));
    }
  }
  return actions;
}

bool Editing::HasUnpublished() const {
  return std::ranges::any_of(texts_, [](const auto& entry) { return !entry.second.is_published; });
}

Json Editing::TakeUnpublished() {
  for (auto& [uri, open] : texts_) {
    if (std::exchange(open.is_published, true)) continue;
    Json published = {{"uri", uri}, {"diagnostics", DiagnosticsOf(open)}};
    if (open.version.is_number_integer()) published["version"] = open.version;
    return published;
  }
  return nullptr;
}

Editing::OpenText& Editing::Find(const Json& parameters) {
  const auto found = texts_.find(UriOf(parameters));
  if (found == texts_.end()) throw Error::Refused(UriOf(parameters) + " is not open");
  return found->second;
}

const Json& Editing::DiagnosticsOf(OpenText& open) {
  if (!open.diagnostics) {
    open.diagnostics.emplace(
        ide::AnswerProblems(open.text, open.document.FindProblems(pool_, open.text)));
  }
  return *open.diagnostics;
}

}  // namespace weir::lsp
