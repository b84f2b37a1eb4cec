#include "base/text.h"
#include "http/editor.h"
#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/datasources/datasource_viewer.h"
#include "team/datasources/datasources.h"
#include "team/scripts/script_engines.h"

namespace weir {
namespace {

// What the API calls an origin's scope, and its subject.
std::pair<const char*, const char*> KeysOfOrigin(Origin::Kind kind) {
  using enum Origin::Kind;
  if (kind == kFlow) return {"environment", "output"};
  if (kind == kExtract) return {"environment", "table"};
  return {"schema", kind == kUpload ? "file" : kind == kQuery ? "sql" : "table"};
}

Json EncodeDatasource(const Datasource& datasource) {
  const Origin& origin = datasource.record.origin;
  Json from = {{"kind", NameOf(origin.kind)}};
  PutText(from, "item", origin.item);
  PutText(from, "item_name", datasource.origin_name.value_or(""));
  if (origin.kind != Origin::Kind::kUpload) {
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

ViewDefinition DecodeView(const Json& view) {
  return {DecodeFilters(view), DecodeSort(view), view.value("hidden", std::vector<std::string>())};
}

// With only what a view has.
std::string ViewText(const Json& given) {
  const ViewDefinition view = DecodeView(given);
  const auto encode_filter = [](const RowFilter& filter) {
    if (!IsOneOf(filter.op, "= != < <= > >= contains is_null not_null"))
      throw Error::Refused("unknown op '" + filter.op + "'");
    return Json{{"column", filter.column}, {"op", filter.op}, {"value", filter.value}};
  };
  const auto encode_key = [](const SortKey& key) {
    return Json{{"column", key.column}, {"descending", key.descending}};
  };
  return Dump({{"filters", EncodeEach(view.filters, encode_filter)},
               {"sort", EncodeEach(view.sort, encode_key)},
               {"hidden", view.hidden}});
}

Json EncodeView(const SavedView& view) {
  return {{"item", Encode(view.shown)},
          {"datasource", view.datasource},
          {"view", ParseJson(view.definition)}};
}

Answer OnListDatasources(const Caller& caller, const Call& call) {
  const CatalogPage page = ListDatasources(caller, call["text"]);
  const auto encode = [&](const auto& entry) {
    return Json{{"id", entry.first.item.id},
                {"name", entry.first.item.name},
                {"path", entry.second},
                {"sql", SpeltFor(call["engine"], entry.first.sql)}};
  };
  return Json{{"datasources", EncodeEach(page.entries, encode)}, {"total", page.total}};
}

Answer OnCreateDatasource(const Caller& caller, const Call& call) {
  const Json& from = call.body.at("origin");
  // An unknown kind is refused as a script is.
  const Origin::Kind kind =
      FindOriginKind(from.at("kind").get<std::string>()).value_or(Origin::Kind::kScript);
  const auto [scope, subject] = KeysOfOrigin(kind);
  return EncodeDatasource(CreateDatasource(
      caller, DecodeWanted(call.body),
      {kind, from.value("item", ""), from.value(scope, ""), from.value(subject, "")}));
}

// Those of the file that is being replaced, as far as the new one's format has them.
Json KeptReadOptions(const Caller& caller, const Call& call) {
  Json options = Json::object();
  const std::optional<Datasource> replaced = DatasourceNamed(caller, call["folder"], call["name"]);
  const Origin origin = replaced ? replaced->record.origin : Origin();
  if (origin.kind != Origin::Kind::kUpload || origin.scope.empty()) return options;
  const Json kept = ParseJson(origin.scope);
  for (const Parameter& option : ReadOptionsFor(call["file"])) {
    if (kept.contains(option.name)) options[option.name] = kept[option.name];
  }
  return options;
}

Upload DecodeUpload(const Caller& caller, const Call& call) {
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

Answer OnUploadDatasource(const Caller& caller, const Call& call) {
  return EncodeDatasource(UploadDatasource(caller, DecodeUpload(caller, call)));
}

std::string IdOfReplacedDatasource(SqliteDatabase& records, const Call& call) {
  return FindItem(records, call["folder"], ItemKind::kDatasource, std::string(Trim(call["name"])))
      .value_or(Item())
      .id;
}

Answer OnListReadOptions(const Caller& /*caller*/, const Call& call) {
  const auto encode = [](const Parameter& option) {
    return Json{{"name", option.name},
                {"type", option.is_list ? "list" : Split(option.written_type, '(').at(0)},
                {"choices", option.arguments},
                {"default", Encode(option.default_value.value_or(Value()))}};
  };
  return Json{{"options", EncodeEach(ReadOptionsFor(call["file"]), encode)}};
}

Answer OnPreviewUpload(const Caller& caller, const Call& call) {
  const UploadPreview preview = PreviewUpload(caller, DecodeUpload(caller, call));
  return Json{{"table", EncodePage({preview.first, preview.rows})}, {"notes", preview.notes}};
}

Answer OnGetDatasource(const Caller& caller, const Call& call) {
  Datasource datasource = GetDatasource(caller, call["id"]);
  for (SqlName& column : datasource.columns) column.sql = SpeltFor(call["engine"], column.sql);
  return EncodeDatasource(datasource);
}

Answer OnFindDatasource(const Caller& caller, const Call& call) {
  const std::optional<Datasource> found = DatasourceNamed(caller, call["folder"], call["name"]);
  return found ? Json{{"datasource", EncodeDatasource(*found)}} : Json::object();
}

template <Answer (*kAnswer)(Browser&, const Json&)>
Answer OnBrowse(const Caller& caller, const Call& call) {
  Answer answer;
  BrowseDatasource(caller, call["id"], DecodeFilters(call.body),
                   [&](Browser& browser) { answer = kAnswer(browser, call.body); });
  return answer;
}

Answer OnExportDatasource(const Caller& caller, const Call& call) {
  return Encode(ExportDatasource(caller, call["id"],
                                 DecodeView(call.body.value("view", Json::object())),
                                 call.body.at("format")));
}

Answer OnCreateView(const Caller& caller, const Call& call) {
  return EncodeView(CreateView(caller, DecodeWanted(call.body), call.body.at("datasource"),
                               ViewText(call.body.at("view"))));
}

Answer OnGetView(const Caller& caller, const Call& call) {
  return EncodeView(GetView(caller, call["id"]));
}

Answer OnUpdateView(const Caller& caller, const Call& call) {
  return EncodeView(UpdateView(caller, call["id"], ViewText(call.body.at("view"))));
}

Answer OnGetExport(const Caller& caller, const Call& call) {
  return Encode(GetExport(caller, call["id"]));
}

Answer OnDiscardExport(const Caller& caller, const Call& call) {
  DiscardExport(caller, call["id"]);
  return {};
}

Answer OnDownloadExportFile(const Caller& caller, const Call& call) {
  const ExportedFile file = GetExport(caller, call["id"]);
  if (file.status != ExportedFile::Status::kOk)
    throw Error::Conflict("the export has no file: it is " + std::string(NameOf(file.status)));
  // Without the mark, a spreadsheet reads UTF-8 as the machine's own code page.
  return Answer::Download(file.path(), file.name,
                          file.format == ExportedFile::Format::kCsv ? "\xEF\xBB\xBF" : "");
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

}  // namespace weir
