#include "store/outbox.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/diagnostic.h"
#include "store/history.h"
#include "store/ownership.h"

namespace weir::store {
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

void AddDelivery(Store& store, const FlowId& flow_id, Delivery& delivery) {
  if (delivery.kind == Delivery::Kind::kFile)
    delivery.target = IdentityOf(store, delivery.destination);
  store.database().Run("INSERT INTO deliveries VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       delivery.run, flow_id.flow, flow_id.environment, delivery.node,
                       kKinds.at(static_cast<size_t>(delivery.kind)),
                       kStates.at(static_cast<size_t>(delivery.state)), delivery.destination,
                       delivery.staged, delivery.target, delivery.details);
  delivery.id = store.database().LastId();
}

std::vector<Delivery> ListDeliveries(Store& store, const FlowId& flow_id) {
  return store.database()
      .Query(
          "SELECT id, run, node, kind, state, destination, staged, target, details FROM deliveries "
          "WHERE flow = ? AND environment = ? ORDER BY id",
          flow_id.flow, flow_id.environment)
      .All([](const Cursor& row) {
        return Delivery{row.Integer(0),
                        row.Integer(1),
                        row.Text(2),
                        Named<Delivery::Kind>(kKinds, row.Text(3)),
                        Named<Delivery::State>(kStates, row.Text(4)),
                        row.Text(5),
                        row.Text(6),
                        row.Text(7),
                        row.Text(8)};
      });
}

std::vector<Delivery> ListOrphanedWrites(Store& store, const std::string& environment) {
  std::vector<Delivery> writes;
  for (const std::string& flow :
       store.database()
           .Query("SELECT DISTINCT flow FROM deliveries WHERE environment = ?", environment)
           .All([](const Cursor& row) { return row.Text(0); })) {
    if (StatFile(PathOf(store, flow))) continue;
    std::ranges::copy_if(ListDeliveries(store, {flow, environment}), std::back_inserter(writes),
                         [](const Delivery& it) { return it.state == Delivery::State::kSent; });
  }
  return writes;
}

bool IsUndelivered(const Store& store, const Delivery& delivery) {
  if (delivery.kind != Delivery::Kind::kFile) return delivery.state == Delivery::State::kDue;
  // A folder changes places with the old one, which is then removed.
  return StatFile(PathOf(store, delivery.staged)) &&
         InodeIn(IdentityOf(store, delivery.staged)) != InodeIn(delivery.target);
}

void SetState(Store& store, Delivery& delivery, Delivery::State state) {
  store.database().Run("UPDATE deliveries SET state = ? WHERE id = ?",
                       kStates.at(static_cast<size_t>(state)), delivery.id);
  delivery.state = state;
}

void ForgetDelivery(Store& store, const Delivery& delivery) {
  if (delivery.kind == Delivery::Kind::kFile) RemoveTree(PathOf(store, delivery.staged));
  store.database().Run("DELETE FROM deliveries WHERE id = ?", delivery.id);
}

void TidyOutbox(Store& store) {
  const std::string folder = PathOf(store, kOutboxFolder);
  const std::vector<std::string> names = ListFolder(folder);
  if (names.empty()) return;
  std::set<std::string> needed;
  for (Cursor row = store.database().Query("SELECT staged, target FROM deliveries"); row.Next();)
    needed.insert({weir::NameOf(row.Text(0)), row.Text(1)});
  for (const std::string& name : names) {
    if (!needed.contains(name)) RemoveTree(JoinPath(folder, name));
  }
}

std::vector<Retry> ListRetries(Store& store, const FlowId& flow_id) {
  return store.database()
      .Query(
          "SELECT run, node, destination, is_owed FROM retries WHERE flow = ? AND environment = ?",
          flow_id.flow, flow_id.environment)
      .All([](const Cursor& row) {
        return Retry{row.Integer(0), row.Text(1), row.Text(2), row.Integer(3) != 0};
      });
}

void SetRetries(Store& store, const FlowId& flow_id, const std::vector<Retry>& retries) {
  store.database().Run("DELETE FROM retries WHERE flow = ? AND environment = ?", flow_id.flow,
                       flow_id.environment);
  for (const Retry& retry : retries) {
    store.database().Run("INSERT INTO retries VALUES (?, ?, ?, ?, ?, ?)", flow_id.flow,
                         flow_id.environment, retry.run, retry.node, retry.destination,
                         int64_t{retry.is_owed});
  }
}

void DeliverFile(Store& store, const FlowId& flow_id, const Delivery& file) {
  const std::string staged = PathOf(store, file.staged);
  const std::string destination = PathOf(store, file.destination);
  if (!file.node.empty()) TakeOver(store, flow_id.flow, staged, destination);
  Replace(staged, destination);
  Sync({FolderOf(destination)});
  ForgetDelivery(store, file);
}

void AbandonFile(Store& store, const Delivery& file) {
  if (IsUndelivered(store, file))
    MarkRunFailed(store, file.run, file.destination + " was not delivered");
  ForgetDelivery(store, file);
}

bool IsSuperseded(const Store& store, const Delivery& file) {
  // DuckDB would replay a log that a program has left beside its file.
  return IdentityOf(store, file.destination) != file.target ||
         StatFile(PathOf(store, file.destination) + ".wal");
}

}  // namespace weir::store
