#include "http/team/encoding.h"
#include "team/records/record_versions.h"

namespace weir {

void PutText(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

void PutTime(Json& json, const char* key, int64_t time) {
  if (time != 0) json[key] = UtcText(time);
}

Json Encode(const User& user) {
  return {{"id", user.id},
          {"name", user.name},
          {"display_name", user.display_name},
          {"is_admin", user.is_admin},
          {"disabled", user.disabled},
          {"awaits_approval", user.awaits_approval},
          {"version", VersionOf(user)},
          {"is_external", !user.identity.empty()},
          {"created", UtcText(user.created)}};
}

Json Encode(const Rights& rights) {
  return {{"level", NameOf(rights.level)}, {"connect", rights.connect}};
}

Json Encode(const Shown& shown) {
  const Item& item = shown.item;
  return {{"id", item.id},
          {"kind", item.kind},
          {"name", item.name},
          {"description", item.description},
          {"folder", item.folder},
          {"path", shown.path},
          {"updated", UtcText(item.updated)},
          {"updated_by", item.updated_by},
          {"version", VersionOf(item)},
          {"rights", Encode(shown.rights)}};
}

Json Encode(const SqlName& name) {
  Json json = {{"name", name.name}, {"sql", name.sql}};
  PutText(json, "type", name.type);
  return json;
}

Json Encode(const WorkspaceRun& run) {
  Json json = {{"id", run.id},
               {"item", run.item},
               {"status", run.status},
               {"by", run.user},
               {"started", UtcText(run.started)},
               {"number", run.number},
               {"cause", run.cause},
               {"interrupted", run.interrupted},
               {"attempts", run.attempts},
               {"notes", run.notes}};
  PutText(json, "parent", run.parent);
  PutText(json, "environment", run.environment);
  PutText(json, "datasource", run.datasource);
  PutTime(json, "slot", run.slot);
  PutTime(json, "ended", run.ended);
  PutText(json, "error", run.error);
  if (run.status == "ok" && !run.datasource.empty()) json["rows"] = run.rows;
  return json;
}

Json Encode(const ExportedFile& file) {
  Json json = {
      {"id", file.id}, {"name", file.name}, {"status", file.status}, {"notes", file.notes}};
  if (file.status == "ok") json["rows"] = file.rows;
  PutText(json, "error", file.error);
  return json;
}

Item DecodeWanted(const Json& body) {
  return {.kind = body.value("kind", ""),
          .folder = body.at("folder"),
          .name = body.at("name"),
          .description = body.value("description", "")};
}

}  // namespace weir
