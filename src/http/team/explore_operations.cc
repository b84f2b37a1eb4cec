#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flows/flow_connections.h"
#include "team/flows/hosted_flows.h"
#include "team/folders/folder_grants.h"
#include "team/folders/folders_and_items.h"

namespace weir::http {
namespace {

Json EncodeListing(const team::Listing& listing) {
  return {{"items", EncodeAll(listing.items)}, {"total", listing.total}};
}

Json EncodeSubject(const team::Subject& subject) {
  return {{"id", subject.id},
          {"kind", subject.is_group ? "group" : "user"},
          {"name", subject.name},
          {"display_name", subject.display_name}};
}

Json EncodeConnection(const team::SharedConnection& connection) {
  return {{"item", Encode(connection.shown)},
          {"type", connection.type},
          {"is_database", sql::FindDialect(connection.type).has_value()},
          {"is_unverified", connection.is_unverified},
          {"settings", Encode(connection.settings)}};
}

Answer OnListPeople(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"people", EncodeEach(team::ListPeople(caller), EncodeSubject)}};
}

Answer OnListFolders(const team::Caller& caller, const Call& /*call*/) {
  return Json{
      {"folders", EncodeEach(team::ListFolders(caller), [](const team::ShownFolder& folder) {
         return Json{{"id", folder.id},
                     {"parent", folder.parent},
                     {"name", folder.name},
                     {"path", folder.path},
                     {"rights", Encode(folder.rights)}};
       })}};
}

Answer OnCreateFolder(const team::Caller& caller, const Call& call) {
  const team::Item wanted = DecodeWanted(call.body);
  return Encode(team::CreateFolder(caller, wanted.folder, wanted.name, wanted.description));
}

Answer OnListItems(const team::Caller& caller, const Call& call) {
  return EncodeListing(
      team::ListItems(caller, call["folder"], static_cast<size_t>(call.Number("offset"))));
}

Answer OnSearch(const team::Caller& caller, const Call& call) {
  const std::optional<team::ItemKind> kind = team::FindItemKind(call["kind"]);
  if (!kind && !call["kind"].empty()) return EncodeListing({});
  return EncodeListing(team::Search(caller, kind, call["text"], call["runnable"] == "true"));
}

Answer OnGetItem(const team::Caller& caller, const Call& call) {
  return Encode(team::GetItem(caller, call["id"]));
}

Answer OnUpdateItem(const team::Caller& caller, const Call& call) {
  const auto text = [&](const char* key) { return Optional<std::string>(call.body, key); };
  return Encode(
      team::UpdateItem(caller, call["id"], {text("name"), text("description"), text("folder")}));
}

Answer OnDeleteItem(const team::Caller& caller, const Call& call) {
  team::DeleteItem(caller, call["id"]);
  return {};
}

Json EncodeGrants(const std::vector<team::ShownGrant>& grants) {
  return {{"grants", EncodeEach(grants, [](const team::ShownGrant& grant) {
             Json json = Encode(grant.rights);
             json["subject"] = EncodeSubject(grant.subject);
             PutText(json, "inherited_from", grant.inherited_from.value_or(""));
             return json;
           })}};
}

Answer OnListGrants(const team::Caller& caller, const Call& call) {
  return EncodeGrants(team::ListGrants(caller, call["id"]));
}

Answer OnSetGrant(const team::Caller& caller, const Call& call) {
  const team::Rights rights{team::LevelNamed(call.body.at("level").get<std::string>()),
                            call.body.at("connect")};
  return EncodeGrants(team::SetGrant(caller, call["id"], {call.body.at("subject"), rights}));
}

Answer OnListSharedConnections(const team::Caller& caller, const Call& /*call*/) {
  return Json{{"connections", EncodeEach(team::ListSharedConnections(caller), EncodeConnection)},
              {"types", EncodeConnectionTypes(team::ConnectionTypesFor(caller.user))}};
}

Answer OnCreateSharedConnection(const team::Caller& caller, const Call& call) {
  return EncodeConnection(team::CreateSharedConnection(caller, DecodeWanted(call.body),
                                                       DecodeValue(call.body.at("settings"))));
}

Answer OnGetSharedConnection(const team::Caller& caller, const Call& call) {
  return EncodeConnection(team::GetSharedConnection(caller, call["id"]));
}

Answer OnUpdateSharedConnection(const team::Caller& caller, const Call& call) {
  return EncodeConnection(
      team::UpdateSharedConnection(caller, call["id"], DecodeValue(call.body.at("settings"))));
}

Answer OnTestSharedConnection(const team::Caller& caller, const Call& call) {
  team::TestSharedConnection(caller, call["id"]);
  return {};
}

Answer OnBrowseSharedConnection(const team::Caller& caller, const Call& call) {
  std::vector<std::string> path;
  if (call.Find("schema") || call.Find("table")) path.push_back(call["schema"]);
  if (call.Find("table")) path.push_back(call["table"]);
  return Json{{"entries", EncodeAll(team::BrowseSharedConnection(caller, call["id"], path))}};
}

Answer OnCreateFlow(const team::Caller& caller, const Call& call) {
  return Encode(team::CreateHostedFlow(caller, DecodeWanted(call.body)));
}

Answer OnListFlowConnections(const team::Caller& caller, const Call& call) {
  return Json{{"connections",
               EncodeEach(team::ListFlowConnections(caller, call["id"]), [](const auto& granted) {
                 return Json{{"id", granted.first.id},
                             {"name", granted.first.name},
                             {"usable", granted.second}};
               })}};
}

Answer OnSetFlowConnections(const team::Caller& caller, const Call& call) {
  team::SetFlowConnections(caller, call["id"], call.body.at("connections"));
  return {};
}

Answer OnGetProject(const team::Caller& caller, const Call& call) {
  const team::HostedFlow flow =
      team::OpenHostedFlow(caller, call["flow"], team::LevelNamed(call.route->needs), {});
  return Json{{"name", flow.item.name},
              {"environment", flow.options.environment},
              {"branches", Json::array()}};
}

}  // namespace

TeamOperations ExploreOperations() {
  return {{"listPeople", {OnListPeople}},
          {"listFolders", {OnListFolders}},
          {"createFolder", {OnCreateFolder}},
          {"listItems", {OnListItems}},
          {"search", {OnSearch}},
          {"getItem", {OnGetItem}},
          {"updateItem", {OnUpdateItem}},
          {"deleteItem", {OnDeleteItem}},
          {"listGrants", {OnListGrants}},
          {"setGrant", {OnSetGrant}},
          {"listSharedConnections", {OnListSharedConnections}},
          {"createSharedConnection", {OnCreateSharedConnection}},
          {"getSharedConnection", {OnGetSharedConnection}},
          {"updateSharedConnection", {OnUpdateSharedConnection}},
          {"testSharedConnection", {OnTestSharedConnection}},
          {"browseSharedConnection", {OnBrowseSharedConnection}},
          {"createFlow", {OnCreateFlow}},
          {"listFlowConnections", {OnListFlowConnections}},
          {"setFlowConnections", {OnSetFlowConnections}},
          {"getProject", {OnGetProject}}};
}

}  // namespace weir::http
