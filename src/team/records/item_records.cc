#include "team/records/item_records.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <clocale>
#include <cwctype>

#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::team {
namespace {

Item ReadItem(const Cursor& row) {
  return {row.Text(0), FindItemKind(row.Text(1)).value(),
          row.Text(2), row.Text(3),
          row.Text(4), row.Integer(5),
          row.Text(6)};
}

}  // namespace

std::string Folded(const std::string& text) {
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) return Lower(text);
  std::u32string letters = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& letter : letters) letter = towlower_l(letter, unicode);
  return utf8::utf32to8(letters);
}

std::string CheckedName(std::string_view name) {
  constexpr size_t kLongest = 200;
  name = Trim(name);
  if (name.empty() || !utf8::is_valid(name) || CountCharacters(name) > kLongest ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7F; })) {
    throw Error::Refused("a name is one line of 1 to 200 characters");
  }
  return std::string(name);
}

std::optional<Item> FindItem(SqliteDatabase& records, const std::string& id) {
  return records.Query("SELECT * FROM items WHERE id = ?", id).First(ReadItem);
}

std::optional<Item> FindItem(SqliteDatabase& records, const std::string& folder, ItemKind kind,
                             const std::string& name) {
  return records
      .Query("SELECT * FROM items WHERE folder = ? AND kind = ? AND folded_name = ?", folder,
             NameOf(kind), Folded(name))
      .First(ReadItem);
}

std::vector<Item> ItemsNamed(SqliteDatabase& records, ItemKind kind, const std::string& name) {
  return records
      .Query("SELECT * FROM items WHERE kind = ? AND folded_name = ?", NameOf(kind), Folded(name))
      .All(ReadItem);
}

std::vector<Item> ItemsIn(SqliteDatabase& records, const std::string& folder) {
  return records
      .Query("SELECT * FROM items WHERE folder = ? ORDER BY kind <> 'folder', name, kind", folder)
      .All(ReadItem);
}

void SearchItems(SqliteDatabase& records, std::optional<ItemKind> kind, const std::string& words,
                 const std::function<void(Item, bool)>& take) {
  const std::vector<std::string> wanted = Split(Folded(words), ' ');
  const auto has_all = [&](std::string_view text) {
    return std::ranges::all_of(
        wanted, [&](const std::string& word) { return text.find(word) != std::string_view::npos; });
  };
  Cursor row = records.Query(
      "SELECT * FROM items WHERE ?1 IN ('', kind) AND instr(folded, ?2) AND folder <> '' ORDER BY "
      "name",
      kind ? NameOf(*kind) : "", wanted.empty() ? "" : wanted[0]);
  while (row.Next()) {
    const std::string folded = row.Text(7);
    if (has_all(folded)) take(ReadItem(row), has_all(folded.substr(0, folded.find('\n'))));
  }
}

std::vector<std::pair<std::string, int64_t>> CountItems(SqliteDatabase& records) {
  return records.Query("SELECT kind, count(*) FROM items WHERE id <> 'root' GROUP BY 1")
      .All([](const Cursor& row) { return std::pair(row.Text(0), row.Integer(1)); });
}

void PutItem(SqliteDatabase& records, const Item& item) {
  constexpr size_t kLongestDescription = 4000;
  if (CountCharacters(item.description) > kLongestDescription)
    throw Error::Refused("a description has at most 4,000 characters");
  const std::optional<Item> namesake = FindItem(records, item.folder, item.kind, item.name);
  if (namesake && namesake->id != item.id) {
    throw Error::Conflict(fmt::format("the {} '{}' is in that folder already",
                                      KindInWords(item.kind), namesake->name));
  }
  records.Run(
      "INSERT INTO items VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE "
      "SET "
      "folder = ?3, name = ?4, description = ?5, updated = ?6, updated_by = ?7, folded = ?8, "
      "folded_name = ?9",
      item.id, NameOf(item.kind), item.folder, item.name, item.description, item.updated,
      item.updated_by, Folded(item.name + "\n" + item.description), Folded(item.name));
}

void RemoveItem(SqliteDatabase& records, const std::string& id) {
  records.Run("DELETE FROM items WHERE id = ?", id);
}

void SetUses(SqliteDatabase& records, const std::string& item,
             const std::vector<std::string>& used) {
  records.Run("DELETE FROM uses WHERE item = ?", item);
  for (const std::string& id : used) {
    if (!id.empty()) records.Run("INSERT OR IGNORE INTO uses VALUES (?, ?)", item, id);
  }
}

std::vector<Item> UsedBy(SqliteDatabase& records, const std::string& item) {
  return records
      .Query("SELECT items.* FROM uses JOIN items ON id = used WHERE item = ? ORDER BY name", item)
      .All(ReadItem);
}

std::vector<Item> UsersOf(SqliteDatabase& records, const std::string& used) {
  return records
      .Query("SELECT items.* FROM uses JOIN items ON id = item WHERE used = ? ORDER BY name", used)
      .All(ReadItem);
}

std::string DefinitionOf(SqliteDatabase& records, const std::string& item) {
  Cursor row = records.Query("SELECT text FROM definitions WHERE item = ?", item);
  return row.Next() ? row.Text(0) : "";
}

void SetDefinition(SqliteDatabase& records, const std::string& item, const std::string& text) {
  records.Run("REPLACE INTO definitions VALUES (?, ?)", item, text);
}

}  // namespace weir::team
