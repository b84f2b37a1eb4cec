#include "store/outbox.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/diagnostic.h"
#include "store/history.h"
#include "store/ownership.h"

namespace weir {
namespace {

constexpr std::array<std::string_view, 4> kKinds = {"file", "object", "table", "views"};
constexpr std::array<std::string_view, 4> kStates = {"due", "in doubt", "undecided", "sent"};

template <class Enum>
Enum Named(const std::array<std::string_view, 4>& names, const std::string& name) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

// Empty without a file. Unlike FileStatus::identity, it stays when the file gets another name.
std::string IdentityOf(const Store& store, const std::string& place) {
  const std::optional<FileStatus> file = StatFile(PathOf(store, place));
  return file ? fmt::format("{} {} {}", file->inode, file->size, file->modified) : "";
}

std::string InodeIn(const std::string& identity) {
  return identity.substr(0, identity.find(' '));
}

}  // namespace

void AddShipment(Store& store, const Track& track, Shipment& shipment) {
  if (shipment.kind == Shipment::Kind::kFile)
    shipment.target = IdentityOf(store, shipment.destination);
  store.database().Run("INSERT INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       shipment.run, track.flow, track.environment, shipment.node,
                       kKinds.at(static_cast<size_t>(shipment.kind)),
                       kStates.at(static_cast<size_t>(shipment.state)), shipment.destination,
                       shipment.staged, shipment.target, shipment.details);
  shipment.id = store.database().LastId();
}

std::vector<Shipment> ListShipments(Store& store, const Track& track) {
  return store.database()
      .Query(
          "SELECT id, run, node, kind, state, destination, staged, target, details FROM deliveries "
          "WHERE flow = ? AND environment = ? ORDER BY id",
          track.flow, track.environment)
      .All([](const Cursor& row) {
        return Shipment{row.Integer(0),
                        row.Integer(1),
                        row.Text(2),
                        Named<Shipment::Kind>(kKinds, row.Text(3)),
                        Named<Shipment::State>(kStates, row.Text(4)),
                        row.Text(5),
                        row.Text(6),
                        row.Text(7),
                        row.Text(8)};
      });
}

std::vector<Shipment> ListOrphanedWrites(Store& store, const std::string& environment) {
  std::vector<Shipment> writes;
  for (const std::string& flow :
       store.database()
           .Query("SELECT DISTINCT flow FROM deliveries WHERE environment = ?", environment)
           .All([](const Cursor& row) { return row.Text(0); })) {
    if (StatFile(PathOf(store, flow))) continue;
    std::ranges::copy_if(ListShipments(store, {flow, environment}), std::back_inserter(writes),
                         [](const Shipment& it) { return it.state == Shipment::State::kSent; });
  }
  return writes;
}

bool IsUndelivered(const Store& store, const Shipment& shipment) {
  if (shipment.kind != Shipment::Kind::kFile) return shipment.state == Shipment::State::kDue;
  // A folder changes places with the old one, which is then removed.
  return StatFile(PathOf(store, shipment.staged)) &&
         InodeIn(IdentityOf(store, shipment.staged)) != InodeIn(shipment.target);
}

void SetState(Store& store, Shipment& shipment, Shipment::State state) {
  store.database().Run("UPDATE deliveries SET state = ? WHERE id = ?",
                       kStates.at(static_cast<size_t>(state)), shipment.id);
  shipment.state = state;
}

void ForgetShipment(Store& store, const Shipment& shipment) {
  if (shipment.kind == Shipment::Kind::kFile) RemoveTree(PathOf(store, shipment.staged));
  store.database().Run("DELETE FROM deliveries WHERE id = ?", shipment.id);
}

void TidyOutbox(Store& store) {
  const std::string folder = PathOf(store, kOutboxFolder);
  const std::vector<std::string> names = ListFolder(folder);
  if (names.empty()) return;
  std::set<std::string> needed;
  for (Cursor row = store.database().Query("SELECT staged, target FROM deliveries"); row.Next();)
    needed.insert({NameOf(row.Text(0)), row.Text(1)});
  for (const std::string& name : names) {
    if (!needed.contains(name)) RemoveTree(JoinPath(folder, name));
  }
}

std::vector<Retry> ListRetries(Store& store, const Track& track) {
  return store.database()
      .Query(
          "SELECT run, node, destination, is_owed FROM retries WHERE flow = ? AND environment = ?",
          track.flow, track.environment)
      .All([](const Cursor& row) {
        return Retry{row.Integer(0), row.Text(1), row.Text(2), row.Integer(3) != 0};
      });
}

void SetRetries(Store& store, const Track& track, const std::vector<Retry>& retries) {
  store.database().Run("DELETE FROM retries WHERE flow = ? AND environment = ?", track.flow,
                       track.environment);
  for (const Retry& retry : retries) {
    store.database().Run("INSERT INTO retries VALUES (?, ?, ?, ?, ?, ?)", track.flow,
                         track.environment, retry.run, retry.node, retry.destination,
                         int64_t{retry.is_owed});
  }
}

void DeliverFile(Store& store, const Track& track, const Shipment& file) {
  const std::string staged = PathOf(store, file.staged);
  const std::string destination = PathOf(store, file.destination);
  if (!file.node.empty()) TakeOver(store, track.flow, staged, destination);
  Replace(staged, destination);
  Sync({FolderOf(destination)});
  ForgetShipment(store, file);
}

void AbandonFile(Store& store, const Shipment& file) {
  if (IsUndelivered(store, file))
    MarkRunFailed(store, file.run, file.destination + " was not delivered");
  ForgetShipment(store, file);
}

bool IsSuperseded(const Store& store, const Shipment& file) {
  // DuckDB would replay a log that a program has left beside its file.
  return IdentityOf(store, file.destination) != file.target ||
         StatFile(PathOf(store, file.destination) + ".wal");
}

}  // namespace weir
