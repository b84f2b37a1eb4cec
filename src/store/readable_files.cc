#include "store/readable_files.h"

#include <set>

#include "store/outbox.h"
#include "store/tables/accumulated_tables.h"

namespace weir::store {
namespace {

bool MayReadOutbox(Store& store) {
  Cursor row = store.database().Query(
      "SELECT sources FROM deliveries JOIN runs ON runs.id = run "
      "WHERE instr(staged, ?) = 1 AND state <> 'sent'",
      std::string(kOutboxFolder));
  while (row.Next()) {
    if (!store.MayRead(row.Text(0))) return false;
  }
  return true;
}

void AddTableParts(Store& store, std::set<std::string>& paths) {
  for (const FlowId& owner : ListTableOwners(store.project_folder())) {
    AccumulatedTables tables(store, owner);
    for (const auto& [node, record] : tables.records()) {
      const TableState& state = tables.Read(record.Current());
      if (!store.MayRead(state.sources)) continue;
      for (const TablePart& part : state.parts) {
        if (store.objects().IsIntact(part.object))
          paths.insert(store.objects().PathOf(part.object));
      }
    }
  }
}

}  // namespace

ReadableFiles ListReadableFiles(Store& store, bool for_run) {
  ReadableFiles files;
  Cursor row = store.database().Query(
      "SELECT object, sources FROM results JOIN outputs ON result = id "
      "WHERE ?1 OR id IN (SELECT result FROM pointers UNION SELECT previous FROM pointers) "
      "UNION SELECT object, sources FROM parts WHERE ?1",
      int64_t{for_run});
  std::set<std::string> paths;
  while (row.Next()) {
    if (!store.MayRead(row.Text(1))) continue;
    for (const std::string& object : ObjectsOf(DecodePlace(row.Text(0), 0)))
      paths.insert(store.objects().PathOf(object));
  }
  AddTableParts(store, paths);
  files.paths.assign(paths.begin(), paths.end());
  if (for_run && MayReadOutbox(store))
    MakeFolders(files.paths.emplace_back(JoinPath(store.project_folder(), kOutboxFolder)));
  Cursor last = store.database().Query("SELECT max(id) FROM runs");
  files.last_run = last.Next() ? last.Integer(0) : 0;
  return files;
}

void AssumeSources(Store& store, const std::string& sources) {
  store.EndSnapshot();
  SqliteDatabase& database = store.database();
  Transaction transaction(database, Transaction::Kind::kWrite);
  database.Run("UPDATE results SET sources = ? WHERE sources = 'unknown'", sources);
  database.Run("UPDATE runs SET sources = ? WHERE sources = 'unknown'", sources);
  database.Run("UPDATE run_nodes SET sources = ? WHERE sources = 'unknown'", sources);
  transaction.Commit();
}

}  // namespace weir::store
