#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ide/completion.h"
#include "ide/problems.h"

// The analysis in the shapes of the Language Server Protocol, which the HTTP API uses too. A
// `position` is the protocol's. Each result is null when there is nothing to say.

namespace weir::ide {

using EditorJson = nlohmann::ordered_json;

size_t OffsetIn(const std::string& text, const EditorJson& position);
EditorJson WholeRange(const std::string& text);

EditorJson AnswerCompletion(const std::string& text, const EditorJson& position,
                            const NodeContext& context, const Vocabulary& vocabulary,
                            const std::function<void(Completions&)>& adjust = {});
EditorJson AnswerHover(const std::string& text, const EditorJson& position,
                       const NodeContext& context, const Vocabulary& vocabulary);
EditorJson AnswerSignature(const std::string& text, const EditorJson& position,
                           const std::vector<SqlFunction>& macros, const Vocabulary& vocabulary);
// An array of diagnostics, each with its quick fixes under `data`.
EditorJson AnswerProblems(const std::string& text, const CodeProblems& problems);

}  // namespace weir::ide
