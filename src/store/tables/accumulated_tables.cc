// weir-data/tables/ has three kinds of file:
//
//   parts/DIGEST.parquet         Rows. They never change.
//   states/DIGEST.json           One state of one table, which names its parts. It never changes.
//   flows/FLOW/ENVIRONMENT.json  The kept states of each node's table, and which is the current
//   one.
//
// 1. Only the last kind is ever replaced, by one rename, once all that it names is on disk. So the
//    tables of one run change together, each with its watermark and its periods.
// 2. That rename comes before the transaction in state.db, which holds only a copy of what it says.
//    After a kill between the two, the table is as the run left it, and knows the batch it took.
// 3. A part is a file of its own, and no second name of one in the cache or in outputs/.
// 4. A file is removed only when every list of states could be read, and none leads to it.

#include "store/tables/accumulated_tables.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <unordered_set>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/hash.h"
#include "store/data_folder.h"

namespace weir::store {
namespace {

std::string TablesFolder(const std::string& project_folder) {
  return DataPath(project_folder, kTablesFolder);
}

std::string RecordsPath(const std::string& folder, const FlowId& flow_id) {
  return fmt::format("{}/flows/{}/{}.json", folder, flow_id.flow, flow_id.environment);
}

std::string StatePath(const std::string& folder, const std::string& digest) {
  return fmt::format("{}/states/{}.json", folder, digest);
}

std::string PartPath(const std::string& folder, const std::string& object) {
  return fmt::format("{}/parts/{}.parquet", folder, object);
}

std::string StagedPath(const std::string& path) {
  return FolderOf(path) + "/.weir-staged-" + weir::NameOf(path);
}

// `staged` has the staged name of each path.
void PutInPlace(const std::map<std::string, std::string>& staged, const std::string& top) {
  std::vector<std::string> files;
  std::set<std::string> folders;
  for (const auto& [path, name] : staged) {
    files.push_back(name);
    for (std::string above = path; above != top;) folders.insert(above = FolderOf(above));
  }
  if (files.empty()) return;
  Sync(files);
  for (const auto& [path, name] : staged) Replace(name, path);
  Sync({folders.begin(), folders.end()});
}

}  // namespace

AccumulatedTables::AccumulatedTables(Store& store, FlowId flow_id, const std::string& other_project)
    : store_(store),
      flow_id_(std::move(flow_id)),
      folder_(TablesFolder(other_project.empty() ? store.project_folder() : other_project)) {
  const std::string path = RecordsPath(folder_, flow_id_);
  if (StatFile(path)) records_ = DecodeRecords(ReadFile(path), path);
}

const TableRecord* AccumulatedTables::Find(const std::string& node) const {
  const auto found = records_.find(node);
  return found == records_.end() ? nullptr : &found->second;
}

const TableState* AccumulatedTables::CurrentState(const std::string& node) {
  const TableRecord* record = Find(node);
  return record == nullptr ? nullptr : &Read(record->Current());
}

const TableState& AccumulatedTables::Read(const KeptState& kept) {
  if (const auto known = states_.find(kept.file); known != states_.end()) return known->second;
  const std::string path = StatePath(folder_, kept.file);
  const std::string text = StatFile(path) ? ReadFile(path) : "";
  TableState state = DecodeState(text, path);
  if (Digest(text) != kept.file) throw DamagedTableFile(path);
  for (const TablePart& part : state.parts)
    store_.objects().AddOriginal(part.object, PartPath(folder_, part.object));
  return states_[kept.file] = std::move(state);
}

void AccumulatedTables::RequireIntact(const TableState& state) {
  for (const TablePart& part : state.parts) {
    if (!store_.objects().IsIntact(part.object))
      throw DamagedTableFile(PartPath(folder_, part.object));
  }
}

std::string AccumulatedTables::Remember(TableState state) {
  const std::string& file = unsaved_.emplace_back(Digest(EncodeState(state)));
  states_[file] = std::move(state);
  has_changes_ = true;
  return file;
}

void AccumulatedTables::Add(const std::string& node, TableState state, KeptState about,
                            int64_t earlier_states) {
  TableRecord& record = records_[node];
  about.number = record.states.empty() ? 1 : record.states.back().number + 1;
  about.parent = std::exchange(record.current, about.number);
  about.rows = state.AsOutput({}).rows;
  about.file = Remember(std::move(state));
  // The one that it came from goes last, since a rollback goes there.
  for (auto old = record.states.begin(); std::ssize(record.states) > earlier_states;) {
    const bool stays = old->number == about.parent && earlier_states > 0;
    old = stays ? old + 1 : record.states.erase(old);
  }
  record.states.push_back(std::move(about));
}

void AccumulatedTables::Amend(const std::string& node, TableState state) {
  if (state == *CurrentState(node)) return;
  TableRecord& record = records_.at(node);
  std::ranges::find(record.states, record.current, &KeptState::number)->file =
      Remember(std::move(state));
}

void AccumulatedTables::GoTo(const std::string& node, int64_t number) {
  records_.at(node).current = number;
  has_changes_ = true;
}

void AccumulatedTables::Exchange(const std::string& node, AccumulatedTables& other,
                                 const std::string& other_node) {
  auto own = records_.extract(node);
  auto theirs = other.records_.extract(other_node);
  if (own.empty() && theirs.empty()) return;
  if (!own.empty()) other.records_[other_node] = std::move(own.mapped());
  if (!theirs.empty()) records_[node] = std::move(theirs.mapped());
  has_changes_ = other.has_changes_ = true;
}

void AccumulatedTables::Drop(const std::string& node) {
  has_changes_ |= records_.erase(node) > 0;
}

// An original that is lost or cut short is put back too, while the cache has its copy.
void AccumulatedTables::SaveParts(const TableState& state,
                                  std::map<std::string, std::string>& staged) {
  for (const TablePart& part : state.parts) {
    const std::string path = PartPath(folder_, part.object);
    const std::string copy = store_.objects().PathOf(part.object);
    const std::optional<FileStatus> status = StatFile(path);
    if (staged.contains(path) || (status && status->size == StatFile(copy).value_or(*status).size))
      continue;
    const std::string& name = staged[path] = StagedPath(path);
    RemoveTree(name);
    CopyFileAtOnce(copy, name);
    chmod(name.c_str(), 0444);
  }
}

void AccumulatedTables::Save() {
  if (!has_changes_) return;
  MakeDataFolder(store_.project_folder());
  std::map<std::string, std::string> staged;
  for (const std::string& file : unsaved_) {
    SaveParts(states_.at(file), staged);
    const std::string path = StatePath(folder_, file);
    WriteFile(staged[path] = StagedPath(path), EncodeState(states_.at(file)));
  }
  PutInPlace(staged, store_.project_folder());
  const std::string path = RecordsPath(folder_, flow_id_);
  WriteFile(StagedPath(path), EncodeRecords(records_));
  PutInPlace({{path, StagedPath(path)}}, store_.project_folder());
  unsaved_.clear();
  has_changes_ = false;
}

std::vector<FlowId> ListTableOwners(const std::string& project_folder) {
  const std::string folder = TablesFolder(project_folder) + "/flows";
  std::vector<FlowId> owners;
  for (const std::string& flow : ListFolder(folder)) {
    if (!StatFile(JoinPath(folder, flow)).value_or(FileStatus()).is_folder) continue;
    for (const std::string& name : ListFolder(JoinPath(folder, flow))) {
      if (!name.starts_with('.') && name.ends_with(".json"))
        owners.push_back({flow, name.substr(0, name.rfind('.'))});
    }
  }
  return owners;
}

void FreeUnusedTableFiles(Store& store) {
  const std::string folder = TablesFolder(store.project_folder());
  const std::vector<FlowId> owners = ListTableOwners(store.project_folder());
  if (owners.empty()) return;
  std::unordered_set<std::string> needed;
  for (const FlowId& owner : owners) {
    AccumulatedTables tables(store, owner);
    for (const auto& [node, record] : tables.records()) {
      for (const KeptState& kept : record.states) {
        needed.insert(StatePath(folder, kept.file));
        for (const TablePart& part : tables.Read(kept).parts)
          needed.insert(PartPath(folder, part.object));
      }
    }
  }
  for (const std::string& kind : {folder + "/states", folder + "/parts"}) {
    for (const std::string& name : ListFolder(kind)) {
      if (!needed.contains(JoinPath(kind, name))) RemoveTree(JoinPath(kind, name));
    }
  }
}

}  // namespace weir::store
