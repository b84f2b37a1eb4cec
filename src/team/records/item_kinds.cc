#include "team/records/item_kinds.h"

#include "base/text.h"

namespace weir::team {

std::string_view NameOf(ItemKind kind) {
  return NameIn(kItemKindNames, kind);
}

std::optional<ItemKind> FindItemKind(std::string_view name) {
  return FindNamed<ItemKind>(kItemKindNames, name);
}

std::string KindInWords(ItemKind kind) {
  return ItemKinds(kind).InWords();
}

std::string ItemKinds::InWords() const {
  return ReplaceAll(noun_, "_", " ");
}

}  // namespace weir::team
