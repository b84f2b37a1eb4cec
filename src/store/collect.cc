#include "store/collect.h"

#include <unordered_set>
#include "store/tables/accumulated_tables.h"

namespace weir::store {
namespace {

void ForgetDeletedFlows(Store& store) {
  std::vector<std::string> flows;
  for (Cursor row =
           store.database().Query("SELECT flow FROM pointers UNION SELECT flow FROM parts");
       row.Next();) {
    flows.push_back(row.Text(0));
  }
  for (const std::string& flow : flows) {
    if (StatFile(JoinPath(store.project_folder(), flow))) continue;
    store.database().Run("DELETE FROM pointers WHERE flow = ?", flow);
    store.database().Run("DELETE FROM parts WHERE flow = ?", flow);
  }
}

// Part of the caller's transaction. A result or a part that was replaced after `run` stays.
void ForgetResults(SqliteDatabase& database, int64_t run) {
  database.Run(
      "DELETE FROM results WHERE replaced_in <= ? AND id NOT IN "
      "(SELECT result FROM pointers UNION SELECT previous FROM pointers)",
      run);
  database.RunScript(
      "DELETE FROM outputs WHERE result NOT IN (SELECT id FROM results);"
      "DELETE FROM last_reads WHERE result NOT IN (SELECT id FROM results)");
  database.Run("DELETE FROM parts WHERE unused_since BETWEEN 1 AND ?", run);
}

int64_t CountClusterOutputs(SqliteDatabase& database) {
  Cursor row =
      database.Query("SELECT count(*) FROM outputs WHERE instr(object, ?) = 1", kInCluster);
  row.Next();
  return row.Integer(0);
}

// The rows go before the files, so a crash leaves only garbage for the next collection.
Freed RemoveUnnamedObjects(Store& store) {
  SqliteDatabase& database = store.database();
  std::unordered_set<std::string> needed;
  for (Cursor row = database.Query("SELECT object FROM outputs UNION ALL SELECT object FROM parts");
       row.Next();) {
    for (std::string& object : ObjectsOf(DecodePlace(row.Text(0), 0)))
      needed.insert(std::move(object));
  }
  Transaction transaction(database, Transaction::Kind::kWrite);
  for (const std::string& object :
       database.Query("SELECT object FROM verified").All([](const Cursor& row) {
         return row.Text(0);
       })) {
    if (!needed.contains(object)) database.Run("DELETE FROM verified WHERE object = ?", object);
  }
  transaction.Commit();
  Freed freed;
  for (const std::string& name : ListFolder(store.objects().folder())) {
    const std::string path = JoinPath(store.objects().folder(), name);
    const std::string object = name.substr(0, name.find('.'));
    if (needed.contains(object) && path == store.objects().PathOf(object)) continue;
    freed.bytes += StatFile(path).value_or(FileStatus()).size;
    ++freed.files;
    RemoveTree(path);
  }
  return freed;
}

}  // namespace

Freed CollectGarbage(Store& store, const Store::WaitNotice& on_wait) {
  store.ExcludeReaders(on_wait);
  store.EndSnapshot();
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  ForgetDeletedFlows(store);
  ForgetResults(store.database(), INT64_MAX);
  store.database().Run(
      "DELETE FROM parts WHERE (flow, environment, node) NOT IN "
      "(SELECT flow, environment, node FROM pointers)");
  store.database().Run("DELETE FROM cache WHERE key NOT LIKE ? || '%'", std::string(kLastingKey));
  transaction.Commit();
  FreeUnusedTableFiles(store);
  return RemoveUnnamedObjects(store);
}

void FreeOldTableStates(Store& store) {
  if (!store.TryToExcludeReaders()) return;
  FreeUnusedTableFiles(store);
  store.AdmitReaders();
}

bool FreeOldResults(Store& store) {
  SqliteDatabase& database = store.database();
  // What this run replaced was in use before the last 10.
  const std::optional<int64_t> tenth_last =
      database.Query("SELECT id FROM runs ORDER BY id DESC LIMIT 1 OFFSET 9")
          .First([](const Cursor& row) { return row.Integer(0); });
  if (!tenth_last || !store.TryToExcludeReaders()) return false;
  Transaction transaction(database, Transaction::Kind::kWrite);
  const int64_t in_clusters = CountClusterOutputs(database);
  ForgetResults(database, *tenth_last);
  const bool forgot_tables = CountClusterOutputs(database) < in_clusters;
  transaction.Commit();
  // A reader who comes now cannot find what was forgotten.
  store.AdmitReaders();
  RemoveUnnamedObjects(store);
  return forgot_tables;
}

}  // namespace weir::store
