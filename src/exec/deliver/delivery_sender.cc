// Writes of the same rows by the same node to the same table share a witness, from which the worker
// can tell whether they have arrived. It is kept until its run is finished (see
// failed_run_appends.h). So a run that follows a kill or a failure does not repeat the appends that
// got through. If its source has changed meanwhile, it appends only the rows that those did not
// have. A replace or a merge is simply sent again.

#include "exec/deliver/delivery_sender.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "exec/database_loads.h"
#include "exec/deliver/failed_run_appends.h"
#include "exec/deliver/published_views.h"
#include "plan/gate.h"
#include "sql/dialect_traits.h"
#include "store/history.h"
#include "store/ownership.h"

namespace weir::exec {
namespace {

using Kind = store::Delivery::Kind;
using State = store::Delivery::State;

// Without the login, since a failed write is often mended with another. In Oracle it is the schema.
std::string AddressOf(const graph::ConnectionEntry& connection) {
  if (!connection.endpoint) return Digest(connection.service);
  sql::Endpoint database = *connection.endpoint;
  if (!sql::TraitsOf(database.dialect).connection.user_is_schema) database.user.clear();
  if (sql::IsOnThisMachine(database.host)) database.host.clear();
  return AddressDigest(database);
}

// By name, whether or not the flow still uses it. Throws when it may not be written to.
const graph::ConnectionEntry& UseConnectionToWrite(const graph::Flow& flow,
                                                   const std::string& name) {
  Problems problems;
  const graph::ConnectionEntry* connection =
      flow.connections.Use(Value::Text(name), true, problems);
  if (connection != nullptr) return *connection;
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
  throw Error::Failed(fmt::format("the connection '{}' cannot be used", name));
}

// Only a merge has a key. The details of the other modes are as earlier releases stored them, since
// the name of a witness is their digest.
sql::WriteMode ModeOf(const nlohmann::json& details) {
  if (details.contains("key")) return sql::WriteMode::kMerge;
  return details.at("replace") == true ? sql::WriteMode::kReplace : sql::WriteMode::kAppend;
}

bool IsAppend(const store::Delivery& delivery) {
  return delivery.kind == Kind::kTable &&
         ModeOf(nlohmann::json::parse(delivery.details)) == sql::WriteMode::kAppend;
}

protocol::TableAddress TableOf(const store::Delivery& delivery) {
  const nlohmann::json details = nlohmann::json::parse(delivery.details);
  return {details.at("schema"), details.at("table")};
}

// Only the database can tell for certain, since it has a default schema and may ignore case.
bool MayWriteAlike(const store::Delivery& a, const store::Delivery& b) {
  if (a.kind != Kind::kTable || b.kind != Kind::kTable || IsAppend(a) != IsAppend(b)) return false;
  const protocol::TableAddress one = TableOf(a);
  const protocol::TableAddress other = TableOf(b);
  return nlohmann::json::parse(a.details).at("address") ==
             nlohmann::json::parse(b.details).at("address") &&
         SameWord(one.table, other.table) &&
         (one.schema.empty() || other.schema.empty() || SameWord(one.schema, other.schema));
}

}  // namespace

store::Outgoing DeliverySender::Prepare(size_t node, StagedExport staged) const {
  const graph::Node& owner = preparer_.nodes()[node];
  const lang::Export& exported = owner.code.exported.value();
  if (!exported.IsRemote())
    return store::OutgoingFile(services_.store(), std::move(staged.file), owner.id);
  nlohmann::json details = {
      {"connection", exported.connection},
      {"address", AddressOf(services_.flow().connections.Get(exported.connection))}};
  store::Delivery delivery{
      .node = owner.id, .kind = Kind::kObject, .destination = exported.destination};
  if (const std::optional<lang::TableExport>& to = exported.table) {
    details.update({{"schema", to->schema},
                    {"table", to->table},
                    {"replace", to->mode == sql::WriteMode::kReplace},
                    {"columns", staged.schema}});
    if (to->mode == sql::WriteMode::kMerge) details["key"] = to->key;
    delivery.kind = Kind::kTable;
    delivery.target = Digest(nlohmann::json{
        services_.flow_id().flow, services_.flow_id().environment, owner.id, details, staged.digest}
                                 .dump());
  }
  delivery.details = details.dump();
  return {std::move(delivery), std::move(staged.file)};
}

store::Outgoing DeliverySender::PrepareViews() const {
  return {{.kind = Kind::kViews, .destination = services_.flow().publication.value().path}};
}

std::string DeliverySender::WitnessOf(const store::Delivery& delivery) const {
  return store::PathOf(services_.store(), JoinPath(store::kOutboxFolder, delivery.target));
}

const graph::ConnectionEntry& DeliverySender::ConnectionOf(const store::Delivery& delivery) {
  const nlohmann::json details = nlohmann::json::parse(delivery.details);
  const std::string name = details.at("connection");
  const graph::ConnectionEntry& connection = UseConnectionToWrite(services_.flow(), name);
  if (details.at("address") == AddressOf(connection)) return connection;
  throw Error::Failed(fmt::format("the connection '{}' leads elsewhere now", name));
}

std::vector<Message> DeliverySender::Upload(const store::Delivery& delivery) {
  const protocol::Reply reply = services_.worker().Call(
      protocol::UploadJob{BucketOf(ConnectionOf(delivery)), delivery.destination,
                          store::PathOf(services_.store(), delivery.staged)});
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body))
    throw Error::Failed(failure->message, failure->hint);
  store::ForgetDelivery(services_.store(), delivery);
  return {};
}

bool DeliverySender::Follows(const store::Delivery& delivery, const store::Delivery& other) const {
  if (other.state != State::kSent || other.run >= delivery.run) return false;
  if (other.node == delivery.node) return true;
  const std::vector<graph::Node>& nodes = preparer_.nodes();
  return MayWriteAlike(delivery, other) &&
         std::ranges::none_of(nodes, [&](const graph::Node& node) {
           return node.id == other.node && node.code.exported && node.code.exported->table &&
                  SameWord(node.code.exported->table->table, TableOf(other).table);
         });
}

std::vector<protocol::EarlierAppend> DeliverySender::AppendsBefore(
    const store::Delivery& delivery) const {
  std::vector<protocol::EarlierAppend> appends;
  for (const store::Delivery& other : earlier_) {
    if (Follows(delivery, other) && IsAppend(other) && MayWriteAlike(delivery, other)) {
      appends.push_back({TableOf(other),
                         {store::PathOf(services_.store(), other.staged),
                          nlohmann::json::parse(other.details).at("columns")},
                         WitnessOf(other)});
    }
  }
  return appends;
}

std::vector<Message> DeliverySender::WriteTable(store::Delivery& delivery, Aim aim) {
  const nlohmann::json details = nlohmann::json::parse(delivery.details);
  const bool was_confirmed = std::ranges::any_of(earlier_, [&](const store::Delivery& other) {
    return other.target == delivery.target && other.state == State::kSent;
  });
  const protocol::Reply reply = services_.worker().Call(protocol::WriteTableJob{
      ConnectionOf(delivery).endpoint.value(),
      TableOf(delivery),
      ModeOf(details),
      details.value("key", std::vector<std::string>()),
      {store::PathOf(services_.store(), delivery.staged), details.at("columns")},
      WitnessOf(delivery),
      was_confirmed,
      aim == Aim::kFindOut,
      is_forced_,
      AppendsBefore(delivery)});
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body)) {
    if (failure->is_undecided) store::SetState(services_.store(), delivery, State::kUndecided);
    throw Error::Failed(failure->message, failure->hint);
  }
  if (StatFile(WitnessOf(delivery))) {
    store::SetState(services_.store(), delivery, State::kSent);
  } else {
    store::ForgetDelivery(services_.store(), delivery);
  }
  return std::get<protocol::Transferred>(reply.body).messages;
}

void DeliverySender::GiveUp(store::Delivery& delivery) {
  if (delivery.kind != Kind::kTable || !StatFile(WitnessOf(delivery)))
    return store::ForgetDelivery(services_.store(), delivery);
  if (delivery.state == State::kDue) store::SetState(services_.store(), delivery, State::kInDoubt);
}

void DeliverySender::Finish(store::Delivery& delivery) {
  const graph::Flow& flow = services_.flow();
  switch (delivery.kind) {
    case Kind::kFile:
      return store::DeliverFile(services_.store(), services_.flow_id(), delivery);
    case Kind::kObject:
      Upload(delivery);
      return;
    case Kind::kViews:
      // No run has committed since, so the last results are the ones that it was to publish.
      if (flow.publication && flow.publication->path == delivery.destination &&
          !preparer_.checked().problems().HasErrors() &&
          plan::MayPublish(flow, [&](size_t node) { return services_.last()[node].has_value(); })) {
        PublishViews(services_, services_.last());
      }
      return store::ForgetDelivery(services_.store(), delivery);
    case Kind::kTable:
      break;
  }
  if (delivery.state == State::kSent) return;
  if (delivery.state == State::kUndecided) {
    if (!is_forced_) return store::SetState(services_.store(), delivery, State::kSent);
    const auto is_resent = [&](const store::Delivery& other) {
      return other.target == delivery.target && other.state == State::kSent;
    };
    if (std::ranges::none_of(earlier_, is_resent)) RemoveTree(WitnessOf(delivery));
    store::SetState(services_.store(), delivery, State::kDue);
  }
  WriteTable(delivery, delivery.state == State::kDue ? Aim::kDeliver : Aim::kFindOut);
}

void DeliverySender::FinishEarlier(bool force, RunReport& report) {
  is_forced_ = force;
  // This flow may be one of theirs under a new name.
  earlier_ = store::ListOrphanedWrites(services_.store(), services_.flow_id().environment);
  std::ranges::move(store::ListDeliveries(services_.store(), services_.flow_id()),
                    std::back_inserter(earlier_));
  if (!earlier_.empty()) services_.store().EndSnapshot();
  store::TidyOutbox(services_.store());
  for (store::Delivery& delivery : earlier_) {
    const bool was_undelivered = store::IsUndelivered(services_.store(), delivery);
    if (delivery.kind == Kind::kFile &&
        (!was_undelivered || store::IsSuperseded(services_.store(), delivery))) {
      store::AbandonFile(services_.store(), delivery);
      continue;
    }
    const bool was_in_doubt = delivery.state == State::kInDoubt;
    try {
      Finish(delivery);
      if (was_undelivered) report.finished.push_back(delivery.destination);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      const Diagnostic& cause = error.diagnostics().at(0);
      report.Add(Error::Failed(fmt::format("cannot finish run {}'s delivery to {}: {}",
                                           delivery.run, delivery.destination, cause.message),
                               cause.hint));
      if (was_undelivered)
        store::MarkRunFailed(services_.store(), delivery.run,
                             delivery.destination + " was not delivered");
      // One that is still out of reach must not fail every run to come.
      if (was_in_doubt) store::SetState(services_.store(), delivery, State::kUndecided);
      GiveUp(delivery);
    }
  }
}

std::vector<Message> DeliverySender::SendOne(store::Delivery& delivery,
                                             const store::Results& results, RunReport& report) {
  if (delivery.kind == Kind::kObject) return Upload(delivery);
  if (delivery.kind == Kind::kTable) return WriteTable(delivery, Aim::kDeliver);
  if (PublishViews(services_, results)) report.published = delivery.destination;
  store::ForgetDelivery(services_.store(), delivery);
  return {};
}

void DeliverySender::Send(store::Changes& changes, const store::Results& results, RunReport& report,
                          Progress& progress) {
  for (store::Outgoing& outgoing : changes.outgoing) {
    store::Delivery& delivery = outgoing.delivery;
    if (delivery.kind == Kind::kFile) continue;
    const auto node = std::ranges::find(report.nodes, delivery.node, &store::NodeReport::id);
    store::NodeReport of_views;
    store::NodeReport& outcome = node != report.nodes.end() ? *node : of_views;
    const Stopwatch stopwatch;
    try {
      if (report.interrupted) throw Error::Interrupted();
      std::ranges::move(SendOne(delivery, results, report), std::back_inserter(outcome.messages));
      spent_.push_back(delivery);
      std::ranges::copy_if(earlier_, std::back_inserter(spent_),
                           [&](const store::Delivery& other) { return Follows(delivery, other); });
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) services_.worker().Stop();
      store::MarkRunFailed(services_.store(), delivery.run,
                           delivery.destination + " was not delivered");
      GiveUp(delivery);
      NoteFailure(error, delivery, outcome, report);
    }
    outcome.milliseconds += stopwatch.Milliseconds();
    if (!outcome.id.empty()) progress.NodeEnded(outcome);
  }
}

void DeliverySender::ForgetFinished(const RunReport& report) {
  if (RecordRetries(services_, preparer_.nodes(), report)) std::erase_if(spent_, IsAppend);
  for (const store::Delivery& delivery : spent_) store::ForgetDelivery(services_.store(), delivery);
}

void DeliverySender::NoteFailure(const Error& error, const store::Delivery& delivery,
                                 store::NodeReport& outcome, RunReport& report) const {
  const bool is_interrupt = error.kind() == Error::Kind::kInterrupted;
  if (is_interrupt || delivery.kind == Kind::kViews) report.Add(error);
  outcome.status = is_interrupt ? store::NodeStatus::kBlocked : store::NodeStatus::kFailed;
  outcome.exported.clear();
  if (is_interrupt || delivery.kind == Kind::kViews) return;
  const graph::Node& node = *std::ranges::find(preparer_.nodes(), delivery.node, &graph::Node::id);
  const Diagnostic& cause = error.diagnostics().at(0);
  outcome.errors = {Diagnose("remote-file", node.Blame(node.code.exported.value().location),
                             cause.message, cause.hint)};
}

}  // namespace weir::exec
