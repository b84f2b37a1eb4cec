#include "commands/code_help.h"
#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "ide/answers.h"
#include "team/scripts/saved_scripts.h"
#include "team/scripts/script_editor.h"
#include "team/scripts/script_engines.h"

namespace weir {
namespace {

ScriptSql DecodeSql(const Json& json) {
  return {json.at("sql"), json.value("engine", ""), json.value("connection", "")};
}

SqlRequest DecodeRequest(const Json& json) {
  return {DecodeSql(json), json.value("script", ""), json.value("draft", "")};
}

ScriptContent DecodeContent(const Json& json) {
  if (!json.contains("target")) return {DecodeSql(json)};
  return {DecodeSql(json), json["target"].at("folder"), json["target"].at("name")};
}

Json EncodeContent(const ScriptContent& content) {
  Json json = {{"sql", content.sql.text}};
  PutText(json, "engine", content.sql.engine);
  PutText(json, "connection", content.sql.connection);
  if (!content.target_name.empty())
    json["target"] = {{"name", content.target_name}, {"folder", content.target_folder}};
  return json;
}

Json EncodeScript(const Script& script) {
  const auto encode_version = [](const ScriptVersion& version) {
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

Answer OnCreateScript(const Caller& caller, const Call& call) {
  return EncodeScript(
      CreateScript(caller, DecodeWanted(call.body), DecodeContent(call.body.at("content"))));
}

Answer OnGetScript(const Caller& caller, const Call& call) {
  return EncodeScript(GetScript(caller, call["id"]));
}

Answer OnSaveScript(const Caller& caller, const Call& call) {
  return EncodeScript(SaveScript(caller, call["id"], call.body.at("version"),
                                 DecodeContent(call.body.at("content"))));
}

Answer OnGetScriptVersion(const Caller& caller, const Call& call) {
  return EncodeContent(GetScriptVersion(caller, call["id"], call.Number("version")));
}

Answer OnRestoreScript(const Caller& caller, const Call& call) {
  return EncodeScript(
      RestoreScript(caller, call["id"], call.Number("version"), call["keep_target"] == "true"));
}

Answer OnRunSql(const Caller& caller, const Call& call) {
  const SqlResult result = RunSql(caller, DecodeRequest(call.body));
  const auto encode_read = [](const Item& item) {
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

Answer OnStopSql(const Caller& caller, const Call& call) {
  StopSql(caller, {.script = call["script"], .draft = call["draft"]});
  return {};
}

Answer OnExportSql(const Caller& caller, const Call& call) {
  return Encode(ExportSql(caller, DecodeRequest(call.body.at("query")), call.body.at("format"),
                          call.body.value("name", "result")));
}

Answer OnCompleteSql(const Caller& caller, const Call& call) {
  const std::string text = call.body.at("text");
  const std::string connection = call.body.value("connection", "");
  const std::string engine = connection.empty() ? call.body.value("engine", "") : "";
  const ScriptSql sql{WithDuckDbQuotes(engine, text), engine, connection};
  const auto spell = [&](Completions& found) {
    found.lead = text.substr(found.range.start, found.lead.size());
    for (Completion& item : found.items) {
      if (item.kind == Completion::Kind::kTable || item.kind == Completion::Kind::kColumn)
        item.text = SpeltFor(engine, item.text);
    }
  };
  const Vocabulary& vocabulary = VocabularyOf(*caller.team.pool);
  // A database, or another engine, has functions and types of its own.
  static const Vocabulary keywords{.keywords = vocabulary.keywords};
  return AnswerCompletion(
      sql.text, call.body.at("position"), ContextOfScript(caller, sql),
      connection.empty() && FindEngine(engine) == nullptr ? vocabulary : keywords, spell);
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

}  // namespace weir
