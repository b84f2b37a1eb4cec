#include "lsp/document.h"

#include <filesystem>

#include "base/files.h"
#include "base/percent.h"
#include "base/text.h"
#include "graph/flow_macros.h"
#include "ide/problems.h"
#include "load/folder/found_nodes.h"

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

ide::NodeContext Document::FindContext(exec::WorkerPool& pool,
                                       const commands::ContextWishes& wishes) const {
  const std::optional<Place> place = FindPlace();
  if (!place) return {};
  try {
    const std::optional<std::string> node = commands::NodeOfFile(place->flow, place->file);
    return node ? commands::ContextOf(pool, place->flow, *node, wishes)
                : ide::NodeContext{.macros = commands::MacrosOf(place->flow)};
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    return {};  // FindProblems says why.
  }
}

std::vector<ide::SqlFunction> Document::FindMacros() const try {
  const std::optional<Place> place = FindPlace();
  return place ? commands::MacrosOf(place->flow) : std::vector<ide::SqlFunction>();
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;
  return {};
}

std::optional<commands::NameTarget> Document::FindTarget(exec::WorkerPool& pool,
                                                         const std::string& text,
                                                         size_t offset) const {
  const std::optional<Place> place = FindPlace();
  const std::optional<std::string> node =
      place && IsSql() ? commands::NodeOfFile(place->flow, place->file) : std::nullopt;
  return node ? commands::FindNameTarget(pool, place.value().flow, *node, text, offset)
              : std::nullopt;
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
  std::optional<Place> in_folder;  // A flow's file beats it, however far up that is.
  for (std::filesystem::path folder = path; folder.has_relative_path();) {
    const std::string inside = folder.filename();
    folder = folder.parent_path();
    if (!in_folder && (Contains(load::kCodeFolders, inside) || inside == graph::kMacroFolder) &&
        load::HasCodeFolder(folder))
      in_folder = {{.path = folder, .environment = environment_}, path.lexically_relative(folder)};
    for (const char* name : {"flow.yaml", "pipeline.dag.yaml"}) {
      std::error_code unreadable;
      if (!std::filesystem::is_regular_file(folder / name, unreadable)) continue;
      return Place{{.path = folder / name, .environment = environment_},
                   path.lexically_relative(folder)};
    }
  }
  return in_folder;
}

std::string UriOfPath(const std::string& path) {
  return "file://" + ReplaceAll(PercentEncode(path), "%2F", "/");
}

}  // namespace weir::lsp
