#include "lsp/document.h"

#include <filesystem>

#include "base/files.h"
#include "base/percent.h"
#include "base/text.h"
#include "ide/problems.h"

namespace weir::lsp {
namespace {

std::string PathOf(std::string_view uri) {
  for (const std::string_view start : {"file:///", "file://localhost/", "file:/"}) {
    if (!SameWord(uri.substr(0, start.size()), start)) continue;
    const std::string path = PercentDecode(uri.substr(start.size() - 1));
    return path.starts_with("//") || Contains(path, '\0') ? "" : NormalPath(path);
  }
  return {};
}

}  // namespace

Document::Document(const std::string& uri, std::string environment)
    : path_(PathOf(uri)),
      extension_(ExtensionOf(PercentDecode(uri))),
      environment_(std::move(environment)) {}

bool Document::IsSql() const {
  return !IsOneOf(extension_, "yaml yml toml");
}

ide::NodeContext Document::FindContext(exec::WorkerPool& pool) const {
  const std::optional<Place> place = FindPlace();
  if (!place) return {};
  try {
    const std::optional<std::string> node = commands::NodeOfFile(place->flow, place->file);
    return node ? commands::ContextOf(pool, place->flow, *node) : ide::NodeContext();
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    return {};  // FindProblems says why.
  }
}

ide::CodeProblems Document::FindProblems(exec::WorkerPool& pool, const std::string& text) const {
  ide::CodeProblems problems;
  if (const std::optional<Place> place = FindPlace()) {
    try {
      const std::optional<std::string> node =
          IsSql() ? commands::NodeOfFile(place->flow, place->file) : std::nullopt;
      return node ? commands::ProblemsOfNode(pool, place->flow, *node, text)
                  : commands::ProblemsOfFile(pool, place->flow, place->file, text);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      problems.elsewhere = error.diagnostics();
    }
  }
  if (IsSql()) problems.in_text = ide::ProblemsOfText(text);
  return problems;
}

std::optional<Document::Place> Document::FindPlace() const {
  const std::filesystem::path path = path_;
  for (std::filesystem::path folder = path; folder.has_relative_path();) {
    folder = folder.parent_path();
    for (const char* name : {"flow.yaml", "pipeline.dag.yaml"}) {
      std::error_code unreadable;
      if (!std::filesystem::is_regular_file(folder / name, unreadable)) continue;
      return Place{{.path = folder / name, .environment = environment_},
                   path.lexically_relative(folder)};
    }
  }
  return std::nullopt;
}

}  // namespace weir::lsp
