#include "lang/variables.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"

namespace weir::lang {
namespace {

struct Reference {
  size_t begin;
  size_t end;
  std::string_view name;
};

std::optional<Reference> FindReference(std::string_view text, size_t from) {
  for (size_t open = text.find("{{", from); open != std::string_view::npos;
       open = text.find("{{", open + 1)) {
    const size_t close = text.find("}}", open);
    if (close == std::string_view::npos) break;
    const std::string_view name = Trim(text.substr(open + 2, close - open - 2));
    if (NamesVariable(name)) return Reference{open, close + 2, name};
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> VariablesIn(std::string_view text) {
  std::vector<std::string> names;
  for (auto found = FindReference(text, 0); found; found = FindReference(text, found->end)) {
    if (!NamesOwnValue(found->name))
      names.emplace_back(found->name.substr(found->name.find('.') + 1));
  }
  return names;
}

bool NamesVariable(std::string_view reference) {
  return reference.starts_with("var.") || reference.starts_with("params.") ||
         NamesOwnValue(reference);
}

bool NamesOwnValue(std::string_view reference) {
  return reference.starts_with("period.") || reference.starts_with("each.");
}

const Value* VariableResolver::FindOwn(std::string_view reference, const Location& where) {
  const bool is_period = reference.starts_with("period.");
  const std::string_view name = reference.substr(reference.find('.') + 1);
  const Variables* values = own_ == nullptr ? nullptr : is_period ? &own_->period : &own_->each;
  if (values == nullptr || values->empty()) {
    problems_.AddError("unknown-variable", where,
                       is_period ? "only a node with 'periods' has a period"
                                 : fmt::format("only a node with 'for_each' has {}", reference),
                       is_period ? "add periods: {every: day, from: 2024-01-01} to the node"
                                 : fmt::format("add for_each: {{{}: [a, b]}} to the node", name));
    return nullptr;
  }
  if (const auto found = values->find(name); found != values->end()) return &found->second;
  std::vector<std::string> names;
  for (const auto& [known, value] : *values) names.push_back(known);
  problems_.AddError("unknown-variable", where,
                     fmt::format("{} has no '{}'", is_period ? "a period" : "for_each", name),
                     Suggest(name, names));
  return nullptr;
}

const Value* VariableResolver::Find(std::string_view reference, const Location& where) {
  const std::string_view name = reference.substr(reference.find('.') + 1);
  if (NamesOwnValue(reference)) return FindOwn(reference, where);
  if (const auto found = variables_.find(scope_ + std::string(name)); found != variables_.end()) {
    used_.insert(found->first);
    // A variable without a value was reported where it is declared.
    return found->second.IsNull() ? nullptr : &found->second;
  }
  std::vector<std::string> names;
  for (const auto& [known, value] : variables_) {
    if (known.substr(0, known.rfind('/') + 1) == scope_)
      names.push_back(known.substr(scope_.size()));
  }
  problems_.AddError("unknown-variable", where,
                     fmt::format("no {} is named '{}'",
                                 scope_.empty() ? "variable" : "parameter of the component", name),
                     Suggest(name, names));
  return nullptr;
}

std::optional<Value> VariableResolver::Resolve(const Value& value) {
  Value resolved = value;
  for (Value& item : resolved.items) {
    std::optional<Value> inner = Resolve(item);
    if (!inner) return std::nullopt;
    item = std::move(*inner);
  }
  if (value.kind != Value::Kind::kText) return resolved;

  resolved.text.clear();
  size_t from = 0;
  while (const std::optional<Reference> reference = FindReference(value.text, from)) {
    const Value* variable = Find(reference->name, value.location);
    if (variable == nullptr) return std::nullopt;
    if (reference->end - reference->begin == value.text.size()) {
      resolved = *variable;
      resolved.location = value.location;
      return resolved;
    }
    if (!variable->IsScalar()) {
      problems_.AddError(
          "invalid-value", value.location,
          fmt::format("{} is a list, so it cannot be part of a text", reference->name));
      return std::nullopt;
    }
    resolved.text += value.text.substr(from, reference->begin - from) + variable->text;
    resolved.pending |= variable->pending;
    from = reference->end;
  }
  resolved.text += value.text.substr(from);
  return resolved;
}

std::optional<Value> VariableResolver::ResolvePath(const Value& value) {
  std::optional<Value> resolved = Resolve(value);
  const std::optional<Reference> first = FindReference(value.text, 0);
  if (!resolved || !first) return resolved;

  std::string folder = value.text.substr(0, first->begin);
  folder.resize(folder.rfind('/') + 1);
  const bool outside = LeavesFolder(folder) || IsUrl(folder);
  for (const Value& path : resolved->IsList() ? resolved->items : std::vector{*resolved}) {
    const std::string added = outside ? path.text.substr(folder.size()) : path.text;
    if (LeavesFolder(added) || IsUrl(added) || added.starts_with('~')) {
      problems_.AddError(
          "path-escape", value.location,
          fmt::format("a variable leads the path '{}' out of its root folder", path.text));
      return std::nullopt;
    }
  }
  return resolved;
}

}  // namespace weir::lang
