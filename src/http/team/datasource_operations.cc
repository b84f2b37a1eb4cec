#include "base/text.h"
#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/datasources/datasource_viewer.h"
#include "team/datasources/datasources.h"
#include "team/scripts/script_engines.h"

namespace weir::http {
namespace {

// What the API calls an origin's scope, and its subject.
std::pair<const char*, const char*> KeysOfOrigin(team::Origin::Kind kind) {
  using enum team::Origin::Kind;
  if (kind == kFlow) return {"environment", "output"};
  if (kind == kExtract) return {"environment", "table"};
  return {"schema", kind == kUpload ? "file" : kind == kQuery ? "sql" : "table"};
}

Json EncodeDatasource(const team::Datasource& datasource) {
  const team::Origin& origin = datasource.record.origin;
  Json from = {{"kind", team::NameOf(origin.kind)}};
  PutText(from, "item", origin.item);
  PutText(from, "item_name", datasource.origin_name.value_or(""));
  if (origin.kind != team::Origin::Kind::kUpload) {
    PutText(from, KeysOfOrigin(origin.kind).first, origin.scope);
  } else if (!origin.scope.empty()) {
    from["options"] = ParseJson(origin.scope);
  }
  PutText(from, KeysOfOrigin(origin.kind).second, origin.subject);
  Json json = {{"item", Encode(datasource.shown)},
               {"columns", EncodeAll(datasource.columns)},
               {"rows", datasource.record.rows},
               {"origin", from}};
  PutTime(json, "written", datasource.record.written);
  if (datasource.last_run) json["last_run"] = Encode(*datasource.last_run);
  return json;
}

team::ViewDefinition DecodeView(const Json& view) {
  return {DecodeFilters(view), DecodeSort(view), view.value("hidden", std::vector<std::string>())};
}

// With only what a view has.
std::string ViewText(const Json& given) {
  const team::ViewDefinition view = DecodeView(given);
  const auto encode_filter = [](const editor::RowFilter& filter) {
    if (!IsOneOf(filter.op, "= != < <= > >= contains is_null not_null"))
      throw Error::Refused("unknown op '" + filter.op + "'");
    return Json{{"column", filter.column}, {"op", filter.op}, {"value", filter.value}};
  };
  const auto encode_key = [](const editor::SortKey& key) {
    return Json{{"column", key.column}, {"descending", key.descending}};
  };
  return Dump({{"filters", EncodeEach(view.filters, encode_filter)},
               {"sort", EncodeEach(view.sort, encode_key)},
               {"hidden", view.hidden}});
}

Json EncodeView(const team::SavedView& view) {
  return {{"item", Encode(view.shown)},
          {"datasource", view.datasource},
          {"view", ParseJson(view.definition)}};
}

Answer OnListDatasources(const team::Caller& caller, const Call& call) {
  const team::CatalogPage page = team::ListDatasources(caller, call["text"]);
  const auto encode = [&](const auto& entry) {
    return Json{{"id", entry.first.item.id},
                {"name", entry.first.item.name},
                {"path", entry.second},
                {"sql", team::SpeltFor(call["engine"], entry.first.sql)}};
  };
  return Json{{"datasources", EncodeEach(page.entries, encode)}, {"total", page.total}};
}

Answer OnCreateDatasource(const team::Caller& caller, const Call& call) {
  const Json& from = call.body.at("origin");
  // An unknown kind is refused as a script is.
  const team::Origin::Kind kind = team::FindOriginKind(from.at("kind").get<std::string>())
                                      .value_or(team::Origin::Kind::kScript);
  const auto [scope, subject] = KeysOfOrigin(kind);
  return EncodeDatasource(team::CreateDatasource(
      caller, DecodeWanted(call.body),
      {kind, from.value("item", ""), from.value(scope, ""), from.value(subject, "")}));
}

// Those of the file that is being replaced, as far as the new one's format has them.
Json KeptReadOptions(const team::Caller& caller, const Call& call) {
  Json options = Json::object();
  const std::optional<team::Datasource> replaced =
      team::DatasourceNamed(caller, call["folder"], call["name"]);
  const team::Origin origin = replaced ? replaced->record.origin : team::Origin();
  if (origin.kind != team::Origin::Kind::kUpload || origin.scope.empty()) return options;
  const Json kept = ParseJson(origin.scope);
  for (const lang::Parameter& option : team::ReadOptionsFor(call["file"])) {
    if (kept.contains(option.name)) options[option.name] = kept[option.name];
  }
  return options;
}

team::Upload DecodeUpload(const team::Caller& caller, const Call& call) {
  const bool replace = call["replace"] == "true";
  const Json options = !call["options"].empty() ? ParseJson(call["options"])
                       : replace                ? KeptReadOptions(caller, call)
                                                : Json::object();
  if (!options.is_object()) throw Error::Refused("'options' is a JSON object");
  return {{.folder = call["folder"], .name = call["name"]},
          call["file"],
          replace,
          DecodeValue(options),
          options.empty() ? "" : Dump(options),
          [&call](const File& file) { call.ReadInto(file); }};
}

Answer OnUploadDatasource(const team::Caller& caller, const Call& call) {
  return EncodeDatasource(team::UploadDatasource(caller, DecodeUpload(caller, call)));
}

std::string IdOfReplacedDatasource(SqliteDatabase& records, const Call& call) {
  return team::FindItem(records, call["folder"], team::ItemKind::kDatasource,
                        std::string(Trim(call["name"])))
      .value_or(team::Item())
      .id;
}

Answer OnListReadOptions(const team::Caller& /*caller*/, const Call& call) {
  const auto encode = [](const lang::Parameter& option) {
    return Json{{"name", option.name},
                {"type", option.is_list ? "list" : Split(option.written_type, '(').at(0)},
                {"choices", option.arguments},
                {"default", Encode(option.default_value.value_or(Value()))}};
  };
  return Json{{"options", EncodeEach(team::ReadOptionsFor(call["file"]), encode)}};
}

Answer OnPreviewUpload(const team::Caller& caller, const Call& call) {
  const team::UploadPreview preview = team::PreviewUpload(caller, DecodeUpload(caller, call));
  return Json{{"table", EncodePage({preview.first, preview.rows})}, {"notes", preview.notes}};
}

Answer OnGetDatasource(const team::Caller& caller, const Call& call) {
  team::Datasource datasource = team::GetDatasource(caller, call["id"]);
  for (team::SqlName& column : datasource.columns)
    column.sql = team::SpeltFor(call["engine"], column.sql);
  return EncodeDatasource(datasource);
}

Answer OnFindDatasource(const team::Caller& caller, const Call& call) {
  const std::optional<team::Datasource> found =
      team::DatasourceNamed(caller, call["folder"], call["name"]);
  return found ? Json{{"datasource", EncodeDatasource(*found)}} : Json::object();
}

template <Answer (*kAnswer)(editor::Browser&, const Json&)>
Answer OnBrowse(const team::Caller& caller, const Call& call) {
  Answer answer;
  team::BrowseDatasource(caller, call["id"], DecodeFilters(call.body),
                         [&](editor::Browser& browser) { answer = kAnswer(browser, call.body); });
  return answer;
}

Answer OnExportDatasource(const team::Caller& caller, const Call& call) {
  return Encode(team::ExportDatasource(caller, call["id"],
                                       DecodeView(call.body.value("view", Json::object())),
                                       call.body.at("format")));
}

Answer OnCreateView(const team::Caller& caller, const Call& call) {
  return EncodeView(team::CreateView(caller, DecodeWanted(call.body), call.body.at("datasource"),
                                     ViewText(call.body.at("view"))));
}

Answer OnGetView(const team::Caller& caller, const Call& call) {
  return EncodeView(team::GetView(caller, call["id"]));
}

Answer OnUpdateView(const team::Caller& caller, const Call& call) {
  return EncodeView(team::UpdateView(caller, call["id"], ViewText(call.body.at("view"))));
}

Answer OnGetExport(const team::Caller& caller, const Call& call) {
  return Encode(team::GetExport(caller, call["id"]));
}

Answer OnDiscardExport(const team::Caller& caller, const Call& call) {
  team::DiscardExport(caller, call["id"]);
  return {};
}

Answer OnDownloadExportFile(const team::Caller& caller, const Call& call) {
  const team::ExportedFile file = team::GetExport(caller, call["id"]);
  if (file.status != team::ExportedFile::Status::kOk)
    throw Error::Conflict("the export has no file: it is " +
                          std::string(team::NameOf(file.status)));
  // Without the mark, a spreadsheet reads UTF-8 as the machine's own code page.
  return Answer::Download(file.path(), file.name,
                          file.format == team::ExportedFile::Format::kCsv ? "\xEF\xBB\xBF" : "");
}

}  // namespace

TeamOperations DatasourceOperations() {
  return {{"listDatasources", {OnListDatasources}},
          {"createDatasource", {OnCreateDatasource}},
          {"uploadDatasource",
           {.serve = OnUploadDatasource,
            .needs_disk_room = true,
            .find_record = IdOfReplacedDatasource}},
          {"listReadOptions", {OnListReadOptions}},
          {"previewUpload", {OnPreviewUpload}},
          {"getDatasource", {OnGetDatasource}},
          {"findDatasource", {OnFindDatasource}},
          {"getDatasourceRows", {OnBrowse<AnswerPage>}},
          {"getDatasourceProfile", {OnBrowse<AnswerProfile>}},
          {"getDatasourceChart", {OnBrowse<AnswerChart>}},
          {"exportDatasource", {OnExportDatasource}},
          {"createView", {OnCreateView}},
          {"getView", {OnGetView}},
          {"updateView", {OnUpdateView}},
          {"getExport", {OnGetExport}},
          {"discardExport", {OnDiscardExport}},
          {"downloadExportFile", {OnDownloadExportFile}}};
}

}  // namespace weir::http
