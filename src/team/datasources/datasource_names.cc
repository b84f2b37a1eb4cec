#include "team/datasources/datasource_names.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "ide/context.h"
#include "lang/literal.h"
#include "team/datasources/datasource_records.h"

namespace weir::team {
namespace {

std::vector<Item> Readable(const AuthorizedSession& session) {
  std::vector<Item> items;
  SearchItems(session.records(), ItemKind::kDatasource, "", [&](Item item, bool) {
    if (session.access().CanSee(item)) items.push_back(std::move(item));
  });
  return items;
}

const std::string& FolderName(const AuthorizedSession& session, const Item& item) {
  return session.access().folders().at(item.folder).name;
}

[[noreturn]] void RefuseUnknown(const AuthorizedSession& session, const DatasourceName& written) {
  std::vector<std::string> names;
  for (const Item& item : Readable(session)) names.push_back(item.name);
  const std::string hint = Suggest(written.name, names);
  throw Error::NotFound(fmt::format("there is no datasource '{}{}' that you may read",
                                    written.folder ? *written.folder + "." : "", written.name),
                        hint.starts_with("did") && !Contains(names, written.name) ? hint : "");
}

[[noreturn]] void RefuseAmbiguous(const AuthorizedSession& session, const std::vector<Item>& found,
                                  sql::Dialect dialect) {
  std::vector<std::string> paths;
  std::multiset<std::string> folders;
  for (const Item& item : found) {
    paths.push_back(item.folder == kTopFolder ? FolderName(session, item)
                                              : session.access().PathOf(item.folder));
    folders.insert(Folded(FolderName(session, item)));
  }
  std::ranges::sort(paths);
  const auto distinct = std::ranges::find_if(found, [&](const Item& item) {
    return folders.count(Folded(FolderName(session, item))) == 1;
  });
  const std::string where = fmt::format("'{}' names a datasource in each of these folders: {}",
                                        found[0].name, Join(paths, "; "));
  if (distinct == found.end()) {
    throw Error::Coded("ambiguous-datasource", where + ". Their names do not tell them apart",
                       "rename one of the folders or one of the datasources");
  }
  throw Error::Coded(
      "ambiguous-datasource", where,
      fmt::format("write the folder's name in front, as in {}",
                  sql::QuoteTable(dialect, FolderName(session, *distinct), distinct->name)));
}

}  // namespace

std::vector<Item> MatchDatasources(SqliteDatabase& records, const FolderRights& access,
                                   const DatasourceName& written) {
  std::vector<Item> found = ItemsNamed(records, ItemKind::kDatasource, written.name);
  std::erase_if(found, [&](const Item& item) {
    return !access.CanSee(item) ||
           (written.folder &&
            Folded(access.folders().at(item.folder).name) != Folded(*written.folder));
  });
  if (written.is_quoted && std::ranges::count(found, written.name, &Item::name) > 0)
    std::erase_if(found, [&](const Item& item) { return item.name != written.name; });
  return found;
}

Item ResolveDatasource(const AuthorizedSession& session, const DatasourceName& written,
                       sql::Dialect dialect) {
  const std::vector<Item> found = MatchDatasources(session.records(), session.access(), written);
  if (found.empty()) RefuseUnknown(session, written);
  if (found.size() > 1) RefuseAmbiguous(session, found, dialect);
  return found[0];
}

Item ResolveDatasource(const AuthorizedSession& session, const std::string& reference) {
  if (const std::optional<Item> item = session.FindVisible(reference);
      item && item->kind == ItemKind::kDatasource)
    return *item;
  const size_t slash = reference.find('/');
  const DatasourceName whole{.name = reference, .is_quoted = true};
  if (slash == std::string::npos ||
      !MatchDatasources(session.records(), session.access(), whole).empty())
    return ResolveDatasource(session, whole);
  return ResolveDatasource(session,
                           DatasourceName{std::string(Trim(reference.substr(0, slash))),
                                          std::string(Trim(reference.substr(slash + 1))), true});
}

std::vector<std::string> DatasourcesNamedBy(const AuthorizedSession& session,
                                            const Error& refusal) {
  std::string text;
  for (const Diagnostic& problem : refusal.diagnostics())
    text += Folded(problem.message + problem.hint);
  std::vector<std::string> ids;
  for (const Item& item : Readable(session)) {
    if (text.find("'" + Folded(item.name) + "'") != std::string::npos) ids.push_back(item.id);
  }
  return ids;
}

OpenDatasource OpenRows(const AuthorizedSession& session, const Item& datasource) {
  DataFolder& data_folder = session.team().data_folder;
  DatasourceRecord record;
  std::shared_ptr<void> lease = data_folder.Lease([&] {
    record = FindDatasource(session.records(), datasource.id).value_or(record);
    return data_folder.DataPath(record.file);
  });
  if (record.file.empty())
    throw Error::Failed(
        fmt::format("the datasource '{}' has not been written yet", datasource.name));
  return {{data_folder.DataPath(record.file), record.schema, std::move(lease), datasource.id},
          static_cast<uint64_t>(record.rows)};
}

std::string NameInScript(const std::string& name, const ide::Vocabulary& vocabulary) {
  return name == Lower(name) ? ide::NameInSql(name, vocabulary) : lang::QuoteName(name);
}

std::vector<CatalogEntry> ListCatalog(const AuthorizedSession& session,
                                      const ide::Vocabulary& vocabulary) {
  const std::vector<Item> items = Readable(session);
  std::vector<CatalogEntry> entries;
  std::unordered_map<std::string, int> namesakes;
  for (const Item& item : items) ++namesakes[Folded(item.name)];
  for (const Item& item : items) {
    const bool is_shared = namesakes[Folded(item.name)] > 1;
    const std::string own = NameInScript(item.name, vocabulary);
    entries.push_back(
        {item, is_shared ? NameInScript(FolderName(session, item), vocabulary) + "." + own : own,
         own});
  }
  return entries;
}

}  // namespace weir::team
