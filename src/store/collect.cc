#include "store/collect.h"

#include <unordered_set>

namespace weir::store {
namespace {

void ForgetDeletedFlows(Store& store) {
  std::vector<std::string> flows;
  for (Cursor row = store.database().Query("SELECT DISTINCT flow FROM pointers"); row.Next();) {
    flows.push_back(row.Text(0));
  }
  for (const std::string& flow : flows) {
    if (StatFile(JoinPath(store.project_folder(), flow))) continue;
    store.database().Run("DELETE FROM pointers WHERE flow = ?", flow);
  }
}

// Part of the caller's transaction. A result that was replaced after `run` stays.
void ForgetResults(SqliteDatabase& database, int64_t run) {
  database.Run(
      "DELETE FROM results WHERE replaced_in <= ? AND id NOT IN "
      "(SELECT result FROM pointers UNION SELECT previous FROM pointers)",
      run);
  database.RunScript(
      "DELETE FROM outputs WHERE result NOT IN (SELECT id FROM results);"
      "DELETE FROM verified WHERE object NOT IN (SELECT object FROM outputs)");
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
  for (Cursor row = database.Query("SELECT object FROM outputs"); row.Next();) {
    needed.insert(store.objects().PathOf(row.Text(0)));
  }
  Freed freed;
  for (const std::string& name : ListFolder(store.objects().folder())) {
    const std::string path = JoinPath(store.objects().folder(), name);
    if (needed.contains(path)) continue;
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
  store.database().Run("DELETE FROM cache WHERE key NOT LIKE ? || '%'", std::string(kLastingKey));
  transaction.Commit();
  return RemoveUnnamedObjects(store);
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
