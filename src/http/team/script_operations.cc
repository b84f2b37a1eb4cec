#include "commands/code_help.h"
#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "ide/answers.h"
#include "team/scripts/saved_scripts.h"
#include "team/scripts/script_editor.h"
#include "team/scripts/script_engines.h"

namespace weir::http {
namespace {

team::ScriptSql DecodeSql(const Json& json) {
  return {json.at("sql"), json.value("engine", ""), json.value("connection", "")};
}

team::SqlRequest DecodeRequest(const Json& json) {
  return {DecodeSql(json), json.value("script", ""), json.value("draft", "")};
}

team::ScriptContent DecodeContent(const Json& json) {
  if (!json.contains("target")) return {DecodeSql(json)};
  return {DecodeSql(json), json["target"].at("folder"), json["target"].at("name")};
}

Json EncodeContent(const team::ScriptContent& content) {
  Json json = {{"sql", content.sql.text}};
  PutText(json, "engine", content.sql.engine);
  PutText(json, "connection", content.sql.connection);
  if (!content.target_name.empty())
    json["target"] = {{"name", content.target_name}, {"folder", content.target_folder}};
  return json;
}

Json EncodeScript(const team::Script& script) {
  const auto encode_version = [](const team::ScriptVersion& version) {
    return Json{
        {"version", version.number}, {"saved", UtcText(version.saved)}, {"by", version.saved_by}};
  };
  Json json = {{"item", Encode(script.shown)},
               {"version", script.current.number},
               {"content", EncodeContent(script.current.content)},
               {"versions", EncodeEach(script.versions, encode_version)}};
  if (script.connection_name) json["connection_name"] = *script.connection_name;
  if (script.target_path) json["target_path"] = *script.target_path;
  if (script.last_run) json["last_run"] = Encode(*script.last_run);
  return json;
}

Answer OnCreateScript(const team::Caller& caller, const Call& call) {
  return EncodeScript(
      team::CreateScript(caller, DecodeWanted(call.body), DecodeContent(call.body.at("content"))));
}

Answer OnGetScript(const team::Caller& caller, const Call& call) {
  return EncodeScript(team::GetScript(caller, call["id"]));
}

Answer OnSaveScript(const team::Caller& caller, const Call& call) {
  return EncodeScript(team::SaveScript(caller, call["id"], call.body.at("version"),
                                       DecodeContent(call.body.at("content"))));
}

Answer OnGetScriptVersion(const team::Caller& caller, const Call& call) {
  return EncodeContent(team::GetScriptVersion(caller, call["id"], call.Number("version")));
}

Answer OnRestoreScript(const team::Caller& caller, const Call& call) {
  return EncodeScript(team::RestoreScript(caller, call["id"], call.Number("version"),
                                          call["keep_target"] == "true"));
}

Answer OnRunSql(const team::Caller& caller, const Call& call) {
  const team::SqlResult result = team::RunSql(caller, DecodeRequest(call.body));
  const auto encode_read = [](const team::Item& item) {
    return Json{{"id", item.id}, {"name", item.name}};
  };
  Json json = {{"table", EncodePage({result.rows, result.rows.rows.size()})},
               {"has_more", result.has_more},
               {"milliseconds", result.milliseconds},
               {"read", EncodeEach(result.read, encode_read)},
               {"notes", result.notes}};
  PutText(json, "engine", result.engine);
  PutText(json, "connection", result.connection);
  return json;
}

Answer OnStopSql(const team::Caller& caller, const Call& call) {
  team::StopSql(caller, {.script = call["script"], .draft = call["draft"]});
  return {};
}

Answer OnExportSql(const team::Caller& caller, const Call& call) {
  return Encode(team::ExportSql(caller, DecodeRequest(call.body.at("query")),
                                call.body.at("format"), call.body.value("name", "result")));
}

Answer OnCompleteSql(const team::Caller& caller, const Call& call) {
  const std::string text = call.body.at("text");
  const std::string connection = call.body.value("connection", "");
  const std::string engine = connection.empty() ? call.body.value("engine", "") : "";
  const team::ScriptSql sql{team::WithDuckDbQuotes(engine, text), engine, connection};
  const auto spell = [&](ide::Completions& found) {
    found.lead = text.substr(found.range.start, found.lead.size());
    for (ide::Completion& item : found.items) {
      if (item.kind == ide::Completion::Kind::kTable || item.kind == ide::Completion::Kind::kColumn)
        item.text = team::SpeltFor(engine, item.text);
    }
  };
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(*caller.team.pool);
  // A database, or another engine, has functions and types of its own.
  static const ide::Vocabulary keywords{.keywords = vocabulary.keywords};
  return ide::AnswerCompletion(
      sql.text, call.body.at("position"), team::ContextOfScript(caller, sql),
      connection.empty() && team::FindEngine(engine) == nullptr ? vocabulary : keywords, spell);
}

}  // namespace

TeamOperations ScriptOperations() {
  return {{"createScript", {OnCreateScript}},
          {"getScript", {OnGetScript}},
          {"saveScript", {OnSaveScript}},
          {"getScriptVersion", {OnGetScriptVersion}},
          {"restoreScript", {OnRestoreScript}},
          {"runSql", {OnRunSql}},
          {"stopSql", {OnStopSql}},
          {"exportSql", {OnExportSql}},
          {"completeSql", {OnCompleteSql}}};
}

}  // namespace weir::http
