#include "http/team/encoding.h"
#include "team/records/record_versions.h"

namespace weir::http {

void PutText(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

void PutTime(Json& json, const char* key, int64_t time) {
  if (time != 0) json[key] = UtcText(time);
}

Json Encode(const team::User& user) {
  return {{"id", user.id},
          {"name", user.name},
          {"display_name", user.display_name},
          {"is_admin", user.is_admin},
          {"disabled", user.disabled},
          {"awaits_approval", user.awaits_approval},
          {"version", team::VersionOf(user)},
          {"is_external", !user.identity.empty()},
          {"created", UtcText(user.created)}};
}

Json Encode(const team::Rights& rights) {
  return {{"level", team::NameOf(rights.level)}, {"connect", rights.connect}};
}

Json Encode(const team::ShownItem& shown) {
  const team::Item& item = shown.item;
  return {{"id", item.id},
          {"kind", team::NameOf(item.kind)},
          {"name", item.name},
          {"description", item.description},
          {"folder", item.folder},
          {"path", shown.path},
          {"updated", UtcText(item.updated)},
          {"updated_by", item.updated_by},
          {"version", team::VersionOf(item)},
          {"rights", Encode(shown.rights)}};
}

Json Encode(const team::SqlName& name) {
  Json json = {{"name", name.name}, {"sql", name.sql}};
  PutText(json, "type", name.type);
  PutText(json, "description", name.description);
  return json;
}

Json Encode(const team::ItemRun& run) {
  Json json = {{"id", run.id},
               {"item", run.item},
               {"status", team::NameOf(run.status)},
               {"by", run.user},
               {"started", UtcText(run.started)},
               {"number", run.number},
               {"cause", team::NameOf(run.cause)},
               {"interrupted", run.interrupted},
               {"attempts", run.attempts},
               {"notes", run.notes}};
  PutText(json, "parent", run.parent);
  PutText(json, "environment", run.environment);
  PutText(json, "datasource", run.datasource);
  PutTime(json, "slot", run.slot);
  PutTime(json, "ended", run.ended);
  PutText(json, "error", run.error);
  if (run.status == team::ItemRun::Status::kOk && !run.datasource.empty()) json["rows"] = run.rows;
  return json;
}

Json Encode(const team::ExportedFile& file) {
  Json json = {{"id", file.id},
               {"name", file.name},
               {"status", team::NameOf(file.status)},
               {"notes", file.notes}};
  if (file.status == team::ExportedFile::Status::kOk) json["rows"] = file.rows;
  PutText(json, "error", file.error);
  return json;
}

team::Item DecodeWanted(const Json& body) {
  // Only a new flow heeds the kind, and it refuses an unknown one as it does a folder's.
  return {.kind = team::FindItemKind(body.value("kind", "")).value_or(team::ItemKind::kFolder),
          .folder = body.at("folder"),
          .name = body.at("name"),
          .description = body.value("description", "")};
}

}  // namespace weir::http
