#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flows/flow_connections.h"
#include "team/flows/hosted_flows.h"
#include "team/folders/folder_grants.h"
#include "team/folders/folders_and_items.h"

namespace weir {
namespace {

Json EncodeListing(const Listing& listing) {
  return {{"items", EncodeAll(listing.items)}, {"total", listing.total}};
}

Json EncodeSubject(const Subject& subject) {
  return {{"id", subject.id},
          {"kind", subject.is_group ? "group" : "user"},
          {"name", subject.name},
          {"display_name", subject.display_name}};
}

Json EncodeConnection(const SharedConnection& connection) {
  return {{"item", Encode(connection.shown)},
          {"type", connection.type},
          {"is_database", FindDialect(connection.type).has_value()},
          {"is_unverified", connection.is_unverified},
          {"settings", Encode(connection.settings)}};
}

Answer OnListPeople(const Caller& caller, const Call& /*call*/) {
  return Json{{"people", EncodeEach(ListPeople(caller), EncodeSubject)}};
}

Answer OnListFolders(const Caller& caller, const Call& /*call*/) {
  return Json{{"folders", EncodeEach(ListFolders(caller), [](const ShownFolder& folder) {
                 return Json{{"id", folder.id},
                             {"parent", folder.parent},
                             {"name", folder.name},
                             {"path", folder.path},
                             {"rights", Encode(folder.rights)}};
               })}};
}

Answer OnCreateFolder(const Caller& caller, const Call& call) {
  const Item wanted = DecodeWanted(call.body);
  return Encode(CreateFolder(caller, wanted.folder, wanted.name, wanted.description));
}

Answer OnListItems(const Caller& caller, const Call& call) {
  return EncodeListing(
      ListItems(caller, call["folder"], static_cast<size_t>(call.Number("offset"))));
}

Answer OnSearch(const Caller& caller, const Call& call) {
  const std::optional<ItemKind> kind = FindItemKind(call["kind"]);
  if (!kind && !call["kind"].empty()) return EncodeListing({});
  return EncodeListing(Search(caller, kind, call["text"], call["runnable"] == "true"));
}

Answer OnGetItem(const Caller& caller, const Call& call) {
  return Encode(GetItem(caller, call["id"]));
}

Answer OnUpdateItem(const Caller& caller, const Call& call) {
  const auto text = [&](const char* key) { return Optional<std::string>(call.body, key); };
  return Encode(
      UpdateItem(caller, call["id"], {text("name"), text("description"), text("folder")}));
}

Answer OnDeleteItem(const Caller& caller, const Call& call) {
  DeleteItem(caller, call["id"]);
  return {};
}

Json EncodeGrants(const std::vector<ShownGrant>& grants) {
  return {{"grants", EncodeEach(grants, [](const ShownGrant& grant) {
             Json json = Encode(grant.rights);
             json["subject"] = EncodeSubject(grant.subject);
             PutText(json, "inherited_from", grant.inherited_from.value_or(""));
             return json;
           })}};
}

Answer OnListGrants(const Caller& caller, const Call& call) {
  return EncodeGrants(ListGrants(caller, call["id"]));
}

Answer OnSetGrant(const Caller& caller, const Call& call) {
  const Rights rights{LevelNamed(call.body.at("level").get<std::string>()),
                      call.body.at("connect")};
  return EncodeGrants(SetGrant(caller, call["id"], {call.body.at("subject"), rights}));
}

Answer OnListSharedConnections(const Caller& caller, const Call& /*call*/) {
  return Json{{"connections", EncodeEach(ListSharedConnections(caller), EncodeConnection)},
              {"types", EncodeConnectionTypes(ConnectionTypesFor(caller.user))}};
}

Answer OnCreateSharedConnection(const Caller& caller, const Call& call) {
  return EncodeConnection(CreateSharedConnection(caller, DecodeWanted(call.body),
                                                 DecodeValue(call.body.at("settings"))));
}

Answer OnGetSharedConnection(const Caller& caller, const Call& call) {
  return EncodeConnection(GetSharedConnection(caller, call["id"]));
}

Answer OnUpdateSharedConnection(const Caller& caller, const Call& call) {
  return EncodeConnection(
      UpdateSharedConnection(caller, call["id"], DecodeValue(call.body.at("settings"))));
}

Answer OnTestSharedConnection(const Caller& caller, const Call& call) {
  TestSharedConnection(caller, call["id"]);
  return {};
}

Answer OnBrowseSharedConnection(const Caller& caller, const Call& call) {
  std::vector<std::string> path;
  if (call.Find("schema") || call.Find("table")) path.push_back(call["schema"]);
  if (call.Find("table")) path.push_back(call["table"]);
  return Json{{"entries", EncodeAll(BrowseSharedConnection(caller, call["id"], path))}};
}

Answer OnCreateFlow(const Caller& caller, const Call& call) {
  return Encode(CreateHostedFlow(caller, DecodeWanted(call.body)));
}

Answer OnListFlowConnections(const Caller& caller, const Call& call) {
  return Json{
      {"connections", EncodeEach(ListFlowConnections(caller, call["id"]), [](const auto& granted) {
         return Json{
             {"id", granted.first.id}, {"name", granted.first.name}, {"usable", granted.second}};
       })}};
}

Answer OnSetFlowConnections(const Caller& caller, const Call& call) {
  SetFlowConnections(caller, call["id"], call.body.at("connections"));
  return {};
}

Answer OnGetProject(const Caller& caller, const Call& call) {
  const HostedFlow flow = OpenHostedFlow(caller, call["flow"], LevelNamed(call.route->needs), {});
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

}  // namespace weir
