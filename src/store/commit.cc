// The commit. Its invariants:
//
// 1. Nothing is visible before it is whole and on disk: stage, sync, rename, sync the folder.
// 2. One SQLite transaction moves every pointer and records the run. Before it readers see the old
//    results, after it the new ones.
// 3. The objects that the transaction names are durable before it starts. One that no result names
//    is garbage, never an error.
// 4. Nothing leaves before the transaction, which also records all that is to leave. A file then
//    changes by one rename. After a crash history shows what is left, and the next run delivers it.
// 5. What is written last only saves work later, so losing it loses nothing.
// 6. Results and parts that are saved before the end obey 1 and 3. No pointer leads to them yet.
// 7. Accumulated tables must outlast state.db, so they change by a rename of their own, just before
//    the transaction. Readers go by them, and not by the pointers.

#include "store/commit.h"

#include <algorithm>
#include <utility>

#include "base/diagnostic.h"
#include "base/hex.h"
#include "store/last_reads.h"
#include "store/output_links.h"
#include "store/ownership.h"

namespace weir::store {
namespace {

void AddObjects(const Result& result, std::vector<std::string>& names) {
  for (const Output& output : result.outputs)
    std::ranges::move(ObjectsOf(output.place), std::back_inserter(names));
}

std::vector<std::string> NewObjectsOf(const std::vector<PartChange>& changes) {
  std::vector<std::string> names;
  for (const PartChange& change : changes) {
    for (const KeptPart& part : change.added) names.push_back(part.object);
  }
  return names;
}

void InstallObjects(Store& store, const Changes& changes) {
  std::vector<std::string> names = NewObjectsOf(changes.parts);
  for (const NodeChange& change : changes.nodes) {
    if (change.after != nullptr) AddObjects(*change.after, names);
  }
  store.objects().Install(names);
}

void SyncOutgoing(Store& store, Changes& changes) {
  for (Outgoing& outgoing : changes.outgoing) {
    if (!outgoing.file) continue;
    std::string path = outgoing.file->staged();
    if (outgoing.delivery.kind == Delivery::Kind::kFile) {
      CopyPermissions(outgoing.file->destination(), path);
    } else {
      // The staging folder does not outlast the run.
      outgoing.delivery.staged = JoinPath(kOutboxFolder, RandomHex(16));
      path = PathOf(store, outgoing.delivery.staged);
      MakeFolders(FolderOf(path));
      Replace(outgoing.file->staged(), path);
    }
    std::vector<std::string> paths = {path, FolderOf(path)};
    for (const std::string& file : Glob(path, "**")) {
      if (!file.empty()) paths.push_back(JoinPath(path, file));
    }
    Sync(paths);
  }
}

// Should no pointer ever lead to it, it is kept as long as one that this `run` has replaced.
int64_t AddResult(SqliteDatabase& database, const Result& result, int64_t run) {
  database.Run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?)", result.key, result.recipe,
               result.findings, run, result.sources);
  const int64_t id = database.LastId();
  int64_t position = 0;
  for (const Output& output : result.outputs) {
    database.Run("INSERT INTO outputs VALUES (?, ?, ?, ?, ?, ?, ?)", id, position++, output.name,
                 output.version, EncodePlace(output.place), output.schema, output.rows);
  }
  return id;
}

bool Moves(const NodeChange& change) {
  return change.before == nullptr || change.after == nullptr || change.after->id == 0 ||
         change.before->id != change.after->id;
}

// A fused result that is now stored, or the reverse, is still the same one: it replaces nothing.
bool OnlyChangesForm(const NodeChange& change) {
  return change.before != nullptr && change.before->key == change.after->key &&
         (change.before->IsFused() || change.after->IsFused());
}

void MovePointer(Store& store, const RunRecord& run, const NodeChange& change) {
  SqliteDatabase& database = store.database();
  const FlowId& flow_id = run.flow_id;
  if (change.before != nullptr)
    database.Run("UPDATE results SET replaced_in = ? WHERE id = ?", run.id, change.before->id);
  if (change.after == nullptr) {
    ChangeKeptParts(store, flow_id, run.id, {.node = change.node, .forgets_earlier = true});
    return database.Run("DELETE FROM pointers WHERE flow = ? AND environment = ? AND node = ?",
                        flow_id.flow, flow_id.environment, change.node);
  }
  const int64_t id =
      change.after->id != 0 ? change.after->id : AddResult(database, *change.after, run.id);
  if (change.is_database_read) AddLastRead(store, flow_id, change.node, id);
  database.Run(
      "INSERT INTO pointers VALUES (?, ?, ?, ?, 0) ON CONFLICT DO UPDATE "
      "SET previous = iif(?, previous, result), result = excluded.result",
      flow_id.flow, flow_id.environment, change.node, id, int64_t{OnlyChangesForm(change)});
}

void Record(Store& store, Changes& changes, OutputLinks& links) {
  SqliteDatabase& database = store.database();
  // A run that changed nothing is only a line of history, which need not wait for the disk.
  const bool durable = MovesAnyPointer(changes) || !changes.outgoing.empty();
  if (durable) database.RunScript("PRAGMA synchronous = FULL");
  Transaction transaction(database, Transaction::Kind::kWrite);
  changes.run.id = AddRun(store, changes.run);
  for (const NodeChange& change : changes.nodes) {
    if (Moves(change)) MovePointer(store, changes.run, change);
    links.Claim(change);
  }
  for (const PartChange& change : changes.parts)
    ChangeKeptParts(store, changes.run.flow_id, changes.run.id, change);
  for (Outgoing& outgoing : changes.outgoing) {
    outgoing.delivery.run = changes.run.id;
    AddDelivery(store, changes.run.flow_id, outgoing.delivery);
  }
  transaction.Commit();
  for (Outgoing& outgoing : changes.outgoing) {
    if (outgoing.file) outgoing.file->Release();
  }
  if (durable) database.RunScript("PRAGMA synchronous = NORMAL");
}

void RecordShortcuts(Store& store, const Changes& changes) {
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  store.objects().RecordVerified();
  store.SaveRemembered();
  if (const std::optional<PublishedFile>& file = changes.published) {
    store.database().Run("REPLACE INTO publications VALUES (?, ?, ?, ?, ?, ?, ?)", file->path,
                         file->environment, file->key, FileIdentity(file->path), file->flow,
                         file->layout, int64_t{file->is_new});
  }
  transaction.Commit();
}

}  // namespace

Outgoing OutgoingFile(const Store& store, StagedFile file, std::string node) {
  Delivery delivery{.node = std::move(node),
                    .destination = PlaceOf(store, file.destination()),
                    .staged = PlaceOf(store, file.staged())};
  return {std::move(delivery), std::move(file)};
}

void SaveFinished(Store& store, const FlowId& flow_id, const std::vector<FinishedResult>& results,
                  const std::vector<PartChange>& parts) {
  std::vector<std::string> names = NewObjectsOf(parts);
  for (const FinishedResult& finished : results) AddObjects(*finished.result, names);
  store.objects().Install(names, true);
  store.EndSnapshot();
  SqliteDatabase& database = store.database();
  Transaction transaction(database, Transaction::Kind::kWrite);
  const int64_t run = database.Query("SELECT coalesce(max(id), 0) + 1 FROM runs")
                          .First([](const Cursor& row) { return row.Integer(0); })
                          .value();
  for (const auto& [node, result, is_database_read] : results) {
    if (result->id == 0) result->id = AddResult(database, *result, run);
    if (is_database_read) AddLastRead(store, flow_id, node, result->id);
  }
  for (const PartChange& change : parts) ChangeKeptParts(store, flow_id, run, change);
  transaction.Commit();
  store.BeginSnapshot();
}

void Commit(Store& store, Changes& changes) {
  store.EndSnapshot();
  InstallObjects(store, changes);
  SyncOutgoing(store, changes);
  if (!changes.outgoing.empty()) store.BeginDelivering();
  if (changes.tables != nullptr) changes.tables->Save();
  OutputLinks links(store, changes.run.flow_id.flow);
  Record(store, changes, links);
  try {
    for (const Outgoing& outgoing : changes.outgoing) {
      if (outgoing.delivery.kind == Delivery::Kind::kFile)
        DeliverFile(store, changes.run.flow_id, outgoing.delivery);
    }
    for (const NodeChange& change : changes.nodes) links.Update(change);
  } catch (const Error& error) {
    MarkRunFailed(store, changes.run.id, error.what());
    throw;
  }
  RecordShortcuts(store, changes);
}

bool MovesAnyPointer(const Changes& changes) {
  return std::ranges::any_of(changes.nodes, Moves);
}

}  // namespace weir::store
