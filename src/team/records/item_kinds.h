#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/enum_names.h"

namespace weir::team {

enum class ItemKind {
  kFolder,
  kFlow,
  kExtract,
  kScript,
  kDatasource,
  kView,
  kConnection,
  kFlowGroup
};

constexpr std::array<std::string_view, 8> kItemKindNames = {
    "folder", "flow", "extract", "script", "datasource", "view", "connection", "flow_group"};

std::string_view NameOf(ItemKind kind);
std::optional<ItemKind> FindItemKind(std::string_view name);
// As a sentence has it.
std::string KindInWords(ItemKind kind);

// The kinds that a use case takes, and what its refusal calls an item of any of them.
class ItemKinds {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr ItemKinds(ItemKind only) : ItemKinds(NameIn(kItemKindNames, only), {only}) {}
  constexpr ItemKinds(std::string_view noun, std::initializer_list<ItemKind> kinds) : noun_(noun) {
    for (const ItemKind kind : kinds) bits_ |= BitOf(kind);
  }

  bool Has(ItemKind kind) const { return (bits_ & BitOf(kind)) != 0; }
  std::string InWords() const;

 private:
  static constexpr unsigned BitOf(ItemKind kind) { return 1U << static_cast<unsigned>(kind); }

  std::string_view noun_;
  unsigned bits_ = 0;
};

constexpr ItemKinds kAllKinds("item", {ItemKind::kFolder, ItemKind::kFlow, ItemKind::kExtract,
                                       ItemKind::kScript, ItemKind::kDatasource, ItemKind::kView,
                                       ItemKind::kConnection, ItemKind::kFlowGroup});
// An extract is a flow with a node for each table.
constexpr ItemKinds kFlowKinds("flow", {ItemKind::kFlow, ItemKind::kExtract});
// Those whose run is one write of a datasource.
constexpr ItemKinds kWritingKinds("script", {ItemKind::kScript, ItemKind::kDatasource});
constexpr ItemKinds kRunnableKinds("item",
                                   {ItemKind::kScript, ItemKind::kDatasource, ItemKind::kFlow,
                                    ItemKind::kExtract, ItemKind::kFlowGroup});

}  // namespace weir::team
