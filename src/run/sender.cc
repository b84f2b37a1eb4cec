// Writes of the same rows by the same node to the same table share a witness, from which the worker
// can tell whether they have arrived. It is kept until its run is finished (see retries.h).
// So a run that follows a kill or a failure does not repeat the appends that got through. If its
// source has changed meanwhile, it appends only the rows that those did not have.

#include "run/sender.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "plan/gate.h"
#include "run/cluster_nodes.h"
#include "run/loads.h"
#include "run/retries.h"
#include "store/history.h"
#include "store/ownership.h"

namespace weir {
namespace {

using Kind = Shipment::Kind;
using State = Shipment::State;

// Without the login, since a failed write is often mended with another. In Oracle it is the schema.
std::string AddressOf(const ConnectionEntry& connection) {
  if (!connection.endpoint) return Digest(connection.service);
  Endpoint database = *connection.endpoint;
  if (database.dialect != Dialect::kOracle) database.user.clear();
  if (IsOnThisMachine(database.host)) database.host.clear();
  return AddressDigest(database);
}

bool IsAppend(const Shipment& shipment) {
  return shipment.kind == Kind::kTable &&
         nlohmann::json::parse(shipment.details).at("replace") == false;
}

TableAddress TableOf(const Shipment& shipment) {
  const nlohmann::json details = nlohmann::json::parse(shipment.details);
  return {details.at("schema"), details.at("table")};
}

// Only the database can tell for certain, since it has a default schema and may ignore case.
bool MayWriteAlike(const Shipment& a, const Shipment& b) {
  if (a.kind != Kind::kTable || b.kind != Kind::kTable || IsAppend(a) != IsAppend(b)) return false;
  const TableAddress one = TableOf(a);
  const TableAddress other = TableOf(b);
  return nlohmann::json::parse(a.details).at("address") ==
             nlohmann::json::parse(b.details).at("address") &&
         SameWord(one.table, other.table) &&
         (one.schema.empty() || other.schema.empty() || SameWord(one.schema, other.schema));
}

}  // namespace

Outgoing Sender::Prepare(size_t node, StagedExport staged) const {
  const Node& owner = open_.flow().nodes[node];
  const Export& exported = owner.code.exported.value();
  if (!exported.IsRemote())
    return OutgoingFile(open_.store(), std::move(staged.delivery), owner.id);
  nlohmann::json details = {
      {"connection", exported.connection},
      {"address", AddressOf(open_.flow().connections.Get(exported.connection))}};
  Shipment shipment{.node = owner.id, .kind = Kind::kObject, .destination = exported.destination};
  if (const std::optional<TableExport>& to = exported.table) {
    details.update({{"schema", to->schema},
                    {"table", to->table},
                    {"replace", to->replace},
                    {"columns", staged.schema}});
    shipment.kind = Kind::kTable;
    shipment.target = Digest(nlohmann::json{open_.track().flow, open_.track().environment, owner.id,
                                            details, staged.digest}
                                 .dump());
  }
  shipment.details = details.dump();
  return {std::move(shipment), std::move(staged.delivery)};
}

Outgoing Sender::PrepareViews() const {
  return {{.kind = Kind::kViews, .destination = open_.flow().publication.value().path}};
}

std::string Sender::WitnessOf(const Shipment& shipment) const {
  return PathOf(open_.store(), JoinPath(kOutboxFolder, shipment.target));
}

const ConnectionEntry& Sender::ConnectionOf(const Shipment& shipment) {
  const nlohmann::json details = nlohmann::json::parse(shipment.details);
  const std::string name = details.at("connection");
  const ConnectionEntry& connection = open_.UseConnectionToWrite(name);
  if (details.at("address") == AddressOf(connection)) return connection;
  throw Error::Failed(fmt::format("the connection '{}' leads elsewhere now", name));
}

std::vector<Message> Sender::Upload(const Shipment& shipment) {
  const Reply reply =
      open_.worker().Call(UploadJob{BucketOf(ConnectionOf(shipment)), shipment.destination,
                                    PathOf(open_.store(), shipment.staged)});
  if (const auto* failure = std::get_if<Failure>(&reply.body))
    throw Error::Failed(failure->message, failure->hint);
  ForgetShipment(open_.store(), shipment);
  return {};
}

bool Sender::Follows(const Shipment& shipment, const Shipment& other) const {
  if (other.state != State::kSent || other.run >= shipment.run) return false;
  if (other.node == shipment.node) return true;
  const std::vector<Node>& nodes = open_.flow().nodes;
  return MayWriteAlike(shipment, other) && std::ranges::none_of(nodes, [&](const Node& node) {
           return node.id == other.node && node.code.exported && node.code.exported->table &&
                  SameWord(node.code.exported->table->table, TableOf(other).table);
         });
}

std::vector<EarlierAppend> Sender::AppendsBefore(const Shipment& shipment) const {
  std::vector<EarlierAppend> appends;
  for (const Shipment& other : earlier_) {
    if (Follows(shipment, other) && IsAppend(other) && MayWriteAlike(shipment, other)) {
      appends.push_back({TableOf(other),
                         {PathOf(open_.store(), other.staged),
                          nlohmann::json::parse(other.details).at("columns")},
                         WitnessOf(other)});
    }
  }
  return appends;
}

std::vector<Message> Sender::WriteTable(Shipment& shipment, Aim aim) {
  const nlohmann::json details = nlohmann::json::parse(shipment.details);
  const bool was_confirmed = std::ranges::any_of(earlier_, [&](const Shipment& other) {
    return other.target == shipment.target && other.state == State::kSent;
  });
  const Reply reply = open_.worker().Call(
      WriteTableJob{ConnectionOf(shipment).endpoint.value(),
                    TableOf(shipment),
                    details.at("replace"),
                    {PathOf(open_.store(), shipment.staged), details.at("columns")},
                    WitnessOf(shipment),
                    was_confirmed,
                    aim == Aim::kFindOut,
                    is_forced_,
                    AppendsBefore(shipment)});
  if (const auto* failure = std::get_if<Failure>(&reply.body)) {
    if (failure->is_undecided) SetState(open_.store(), shipment, State::kUndecided);
    throw Error::Failed(failure->message, failure->hint);
  }
  if (StatFile(WitnessOf(shipment))) {
    SetState(open_.store(), shipment, State::kSent);
  } else {
    ForgetShipment(open_.store(), shipment);
  }
  return std::get<Transferred>(reply.body).messages;
}

void Sender::GiveUp(Shipment& shipment) {
  if (shipment.kind != Kind::kTable || !StatFile(WitnessOf(shipment)))
    return ForgetShipment(open_.store(), shipment);
  if (shipment.state == State::kDue) SetState(open_.store(), shipment, State::kInDoubt);
}

void Sender::Finish(Shipment& shipment) {
  const Flow& flow = open_.flow();
  switch (shipment.kind) {
    case Kind::kFile:
      return DeliverFile(open_.store(), open_.track(), shipment);
    case Kind::kObject:
      Upload(shipment);
      return;
    case Kind::kViews:
      // No run has committed since, so the last results are the ones that it was to publish.
      if (flow.publication && flow.publication->path == shipment.destination &&
          !open_.problems().HasErrors() &&
          MayPublish(flow, [&](size_t node) { return open_.last()[node].has_value(); })) {
        PublishViews(open_, open_.last());
      }
      return ForgetShipment(open_.store(), shipment);
    case Kind::kTable:
      break;
  }
  if (shipment.state == State::kSent) return;
  if (shipment.state == State::kUndecided) {
    if (!is_forced_) return SetState(open_.store(), shipment, State::kSent);
    const auto is_resent = [&](const Shipment& other) {
      return other.target == shipment.target && other.state == State::kSent;
    };
    if (std::ranges::none_of(earlier_, is_resent)) RemoveTree(WitnessOf(shipment));
    SetState(open_.store(), shipment, State::kDue);
  }
  WriteTable(shipment, shipment.state == State::kDue ? Aim::kDeliver : Aim::kFindOut);
}

void Sender::FinishEarlier(bool force, RunReport& report) {
  is_forced_ = force;
  // This flow may be one of theirs under a new name.
  earlier_ = ListOrphanedWrites(open_.store(), open_.track().environment);
  std::ranges::move(ListShipments(open_.store(), open_.track()), std::back_inserter(earlier_));
  if (!earlier_.empty()) open_.store().EndSnapshot();
  TidyOutbox(open_.store());
  for (Shipment& shipment : earlier_) {
    const bool was_undelivered = IsUndelivered(open_.store(), shipment);
    if (shipment.kind == Kind::kFile &&
        (!was_undelivered || IsSuperseded(open_.store(), shipment))) {
      AbandonFile(open_.store(), shipment);
      continue;
    }
    const bool was_in_doubt = shipment.state == State::kInDoubt;
    try {
      Finish(shipment);
      if (was_undelivered) report.finished.push_back(shipment.destination);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      const Diagnostic& cause = error.diagnostics().at(0);
      report.Add(Error::Failed(fmt::format("cannot finish run {}'s delivery to {}: {}",
                                           shipment.run, shipment.destination, cause.message),
                               cause.hint));
      if (was_undelivered)
        MarkRunFailed(open_.store(), shipment.run, shipment.destination + " was not delivered");
      // One that is still out of reach must not fail every run to come.
      if (was_in_doubt) SetState(open_.store(), shipment, State::kUndecided);
      GiveUp(shipment);
    }
  }
}

std::vector<Message> Sender::SendOne(Shipment& shipment, const Results& results,
                                     RunReport& report) {
  if (shipment.kind == Kind::kObject) return Upload(shipment);
  if (shipment.kind == Kind::kTable) return WriteTable(shipment, Aim::kDeliver);
  if (PublishViews(open_, results)) report.published = shipment.destination;
  ForgetShipment(open_.store(), shipment);
  return {};
}

void Sender::Send(Changes& changes, const Results& results, RunReport& report, Progress& progress) {
  for (Outgoing& outgoing : changes.outgoing) {
    Shipment& shipment = outgoing.shipment;
    if (shipment.kind == Kind::kFile) continue;
    const auto node = std::ranges::find(report.nodes, shipment.node, &NodeReport::id);
    NodeReport of_views;
    NodeReport& outcome = node != report.nodes.end() ? *node : of_views;
    const Stopwatch stopwatch;
    try {
      if (report.interrupted) throw Error::Interrupted();
      std::ranges::move(SendOne(shipment, results, report), std::back_inserter(outcome.messages));
      spent_.push_back(shipment);
      std::ranges::copy_if(earlier_, std::back_inserter(spent_),
                           [&](const Shipment& other) { return Follows(shipment, other); });
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) open_.worker().Stop();
      MarkRunFailed(open_.store(), shipment.run, shipment.destination + " was not delivered");
      GiveUp(shipment);
      NoteFailure(error, shipment, outcome, report);
    }
    outcome.milliseconds += stopwatch.Milliseconds();
    if (!outcome.id.empty()) progress.NodeEnded(outcome);
  }
}

void Sender::Conclude(const RunReport& report) {
  if (RecordRetries(open_, report)) std::erase_if(spent_, IsAppend);
  for (const Shipment& shipment : spent_) ForgetShipment(open_.store(), shipment);
}

void Sender::NoteFailure(const Error& error, const Shipment& shipment, NodeReport& outcome,
                         RunReport& report) const {
  const bool is_interrupt = error.kind() == Error::Kind::kInterrupted;
  if (is_interrupt || shipment.kind == Kind::kViews) report.Add(error);
  outcome.status = is_interrupt ? NodeStatus::kBlocked : NodeStatus::kFailed;
  outcome.exported.clear();
  if (is_interrupt || shipment.kind == Kind::kViews) return;
  const Node& node = *std::ranges::find(open_.flow().nodes, shipment.node, &Node::id);
  const Diagnostic& cause = error.diagnostics().at(0);
  outcome.errors = {Diagnose("remote-file", node.Blame(node.code.exported.value().location),
                             cause.message, cause.hint)};
}

}  // namespace weir
