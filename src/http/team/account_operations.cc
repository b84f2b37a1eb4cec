#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/auth/administration.h"
#include "team/records/record_versions.h"
#include "team/scripts/script_sql.h"

namespace weir::http {
namespace {

Json EncodeToken(const team::Credential& token) {
  Json json = {{"id", token.id},
               {"name", token.name},
               {"scope", team::NameOf(token.kind)},
               {"created", UtcText(token.created)}};
  PutTime(json, "expires", token.expires);
  PutTime(json, "last_used", token.last_used);
  return json;
}

Json EncodeGroup(const team::Group& group) {
  return {{"id", group.id},
          {"name", group.name},
          {"members", group.members},
          {"version", team::VersionOf(group)}};
}

team::UserChange DecodeUserChange(const Json& body) {
  return {Optional<std::string>(body, "display_name"), Optional<std::string>(body, "password"),
          Optional<bool>(body, "is_admin"), Optional<bool>(body, "disabled")};
}

Answer GetMe(const team::Caller& caller, const Call& /*call*/) {
  const commands::TeamSettings& settings = caller.team.settings;
  return Json{{"user", Encode(caller.user)},
              {"limits",
               {{"query_seconds", settings.query_seconds},
                {"run_seconds", settings.run_seconds},
                {"export_rows", settings.export_rows},
                {"versions_kept", settings.versions_kept},
                {"worker_memory_mb", settings.worker_memory >> 20U}}},
              {"engines", team::EnginesOf(caller.team)}};
}

Answer OnChangePassword(const team::Caller& caller, const Call& call) {
  team::ChangePassword(caller, call.body.at("current"), call.body.at("password"),
                       call.signed_in.value().credential);
  return {};
}

Answer OnListTokens(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"tokens", EncodeEach(team::ListTokens(caller), EncodeToken)}};
}

Answer OnCreateToken(const team::Caller& caller, const Call& call) {
  // An unknown scope is refused as that of a session is.
  const team::Credential::Kind scope = team::FindCredentialKind(call.body.value("scope", "all"))
                                           .value_or(team::Credential::Kind::kSession);
  const team::SignedIn token =
      team::CreateToken(caller, call.body.at("name"), scope, Optional<int64_t>(call.body, "days"));
  return Json{{"token", EncodeToken(token.credential)}, {"secret", token.secret}};
}

Answer OnRevokeToken(const team::Caller& caller, const Call& call) {
  team::RevokeToken(caller, call["id"]);
  return {};
}

Answer OnListUsers(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"users", EncodeAll(team::ListUsers(caller))}};
}

Answer OnCreateUser(const team::Caller& caller, const Call& call) {
  return Encode(team::CreateUser(caller, call.body.at("name"), DecodeUserChange(call.body)));
}

Answer OnUpdateUser(const team::Caller& caller, const Call& call) {
  return Encode(team::UpdateUser(caller, call["id"], DecodeUserChange(call.body)));
}

Answer OnListGroups(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"groups", EncodeEach(team::ListGroups(caller), EncodeGroup)}};
}

Answer OnSaveGroup(const team::Caller& caller, const Call& call) {
  return EncodeGroup(
      team::SaveGroup(caller, {call["id"], call.body.at("name"), call.body.at("members")}));
}

Answer OnDeleteGroup(const team::Caller& caller, const Call& call) {
  team::DeleteGroup(caller, call["id"]);
  return {};
}

Answer OnListAudit(const team::Caller& caller, const Call& call) {
  const team::AuditFilter filter{
      call.Number("before", INT64_MAX), call["event"], call["user"], call["item"], call["text"],
      call["partial"] == "true"};
  return Json{
      {"events", EncodeEach(team::ReadAuditLog(caller, filter), [](const team::AuditEvent& event) {
         return Json{{"number", event.number},   {"at", UtcText(event.at)}, {"user", event.user},
                     {"address", event.address}, {"event", event.event},    {"item", event.item},
                     {"path", event.path},       {"details", event.details}};
       })}};
}

Answer GetStatus(const team::Caller& caller, const Call& /*call*/) {
  const team::TeamStatus status = team::StatusOf(caller);
  Json items = Json::object();
  for (const auto& [kind, count] : status.items) items[kind] = count;
  const auto encode_queue = [](const auto& queue) {
    return Json{{"name", queue.first},
                {"running", queue.second.running},
                {"waiting", queue.second.waiting},
                {"slots", queue.second.slots}};
  };
  return Json{{"version", WEIR_VERSION},
              {"started", UtcText(caller.team.started)},
              {"sandbox", HasLandlock() ? "landlock" : "trusted"},
              {"queues", EncodeEach(status.queues, encode_queue)},
              {"items", items}};
}

}  // namespace

TeamOperations AccountOperations() {
  return {{"getMe", {GetMe}},
          {"changePassword", {OnChangePassword}},
          {"listTokens", {OnListTokens}},
          {"createToken", {OnCreateToken}},
          {"revokeToken", {OnRevokeToken}},
          {"listUsers", {OnListUsers}},
          {"createUser", {OnCreateUser}},
          {"updateUser", {OnUpdateUser}},
          {"listGroups", {OnListGroups}},
          {"createGroup", {OnSaveGroup}},
          {"updateGroup", {OnSaveGroup}},
          {"deleteGroup", {OnDeleteGroup}},
          {"listAudit", {OnListAudit}},
          {"getStatus", {GetStatus}}};
}

}  // namespace weir::http
