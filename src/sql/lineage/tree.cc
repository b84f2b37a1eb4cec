#include "sql/lineage/tree.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace weir::sql::lineage {

Tree Tree::Parse(std::string_view json) {
  return Tree(std::make_shared<nlohmann::json>(nlohmann::json::parse(json, nullptr, false)));
}

Tree Tree::operator[](const char* key) const {
  if (!node_) return {};
  const auto found = node_->find(key);
  return found == node_->end() ? Tree() : Tree({node_, &*found});
}

std::vector<Tree> Tree::Items() const {
  std::vector<Tree> items;
  if (!node_ || !node_->is_structured()) return items;
  for (const nlohmann::json& item : *node_) items.push_back(Tree({node_, &item}));
  return items;
}

Tree Tree::Item(size_t index) const {
  const bool has_it = node_ && node_->is_array() && index < node_->size();
  return has_it ? Tree({node_, &(*node_)[index]}) : Tree();
}

std::string Tree::Text() const {
  return node_ && node_->is_string() ? node_->get<std::string>() : "";
}

std::vector<std::string> Tree::Texts() const {
  std::vector<std::string> texts;
  for (const Tree& item : Items()) texts.push_back(item.Text());
  return texts;
}

bool Tree::Is(std::string_view words) const {
  return node_ && node_->is_string() && IsOneOf(node_->get_ref<const std::string&>(), words);
}

bool Tree::Flag(bool absent) const {
  return node_ && node_->is_boolean() ? node_->get<bool>() : absent;
}

size_t Tree::Number() const {
  return node_ && node_->is_number_unsigned() ? node_->get<size_t>() : 0;
}

}  // namespace weir::sql::lineage
