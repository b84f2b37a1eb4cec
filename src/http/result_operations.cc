#include <fmt/core.h>

#include "editor/preview.h"
#include "editor/summaries.h"
#include "http/editor.h"

namespace weir::http {
namespace {

uint64_t Whole(const Json& body, const char* name, uint64_t fallback, uint64_t least,
               uint64_t most = uint64_t{1} << 53U) {
  const Json number = body.value(name, Json(fallback));
  if (number.is_number_unsigned() && number >= least && number <= most) return number;
  throw Error::Refused(fmt::format("'{}' is a whole number from {} to {}", name, least, most));
}

template <Answer (*kAnswer)(editor::Browser&, const Json&)>
Answer Browse(Editor& editor, const Call& call) {
  const std::string output = call["node"] + (call["output"].empty() ? "" : "." + call["output"]);
  return editor.Queued(call, [&] {
    editor::Browser browser(
        editor.pool, editor.views,
        editor::OpenResult(editor.pool, editor.views, editor.FlowOf(call), output),
        DecodeFilters(call.body));
    return kAnswer(browser, call.body);
  });
}

Answer RunPreview(Editor& editor, const Call& call) {
  editor::PreviewRequest request{.node = call["node"]};
  if (call.body.contains("text")) request.text = call.body["text"].get<std::string>();
  if (!call.body.value("rows", Json(0)).is_null()) request.rows = Whole(call.body, "rows", 1000, 1);
  const graph::FlowOptions flow = editor.FlowOf(call);
  const StoppableWork::Entry superseded(
      editor.stoppable_work,
      "preview " + flow.path + call.signed_in.value_or(team::SignedIn()).user.id);
  editor::Preview preview;
  try {
    editor.RunOf(call).WaitUntilIdle();
    editor.Queued(call, [&] {
      preview = editor::PreviewNode(editor.pool, flow, request);
      return Answer();
    });
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kInterrupted) throw;
    preview.problems = {Diagnose("preview-stopped", {}, "a later preview took its place")};
  }
  const auto encode_output = [](const auto& output) {
    return Json{{"name", output.first}, {"table", EncodePage(output.second)}};
  };
  const auto encode_input = [](const editor::InputNote& note) {
    return Json{{"input", note.input}, {"node", note.node}, {"reason", note.reason}};
  };
  const auto encode_note = [](const Message& note) {
    return Json{{"level", NameOf(note.level)}, {"message", note.text}};
  };
  return Json{{"outputs", EncodeEach(preview.outputs, encode_output)},
              {"missing", EncodeEach(preview.missing, encode_input)},
              {"stale", EncodeEach(preview.stale, encode_input)},
              {"problems", Encode(preview.problems)},
              {"notes", EncodeEach(preview.notes, encode_note)},
              {"milliseconds", preview.milliseconds}};
}

}  // namespace

Json EncodeColumns(const std::vector<Column>& columns) {
  return EncodeEach(columns, [](const Column& column) {
    return Json{{"name", column.name}, {"type", column.type}};
  });
}

Json EncodePage(const editor::Page& page) {
  const auto encode_row = [](const Row& row) { return EncodeEach(row, OrNull<std::string>); };
  return {{"columns", EncodeColumns(page.rows.columns)},
          {"rows", EncodeEach(page.rows.rows, encode_row)},
          {"total", page.total}};
}

std::vector<editor::RowFilter> DecodeFilters(const Json& body) {
  std::vector<editor::RowFilter> filters;
  for (const Json& filter : body.value("filters", Json::array())) {
    filters.push_back({filter.at("column"), filter.at("op"), filter.value("value", "")});
  }
  return filters;
}

std::vector<editor::SortKey> DecodeSort(const Json& body) {
  std::vector<editor::SortKey> sort;
  for (const Json& key : body.value("sort", Json::array()))
    sort.push_back({key.at("column"), key.value("descending", false)});
  return sort;
}

Answer AnswerPage(editor::Browser& browser, const Json& body) {
  return EncodePage(browser.Fetch(DecodeSort(body), Whole(body, "offset", 0, 0),
                                  Whole(body, "limit", 200, 1, 1000)));
}

Answer AnswerProfile(editor::Browser& browser, const Json& body) {
  const editor::ColumnSummary profile = editor::ProfileColumn(browser, body.at("column"));
  return Json{{"rows", profile.rows},
              {"nulls", profile.nulls},
              {"distinct", profile.distinct},
              {"distinct_is_exact", profile.distinct_is_exact},
              {"min", OrNull(profile.min)},
              {"max", OrNull(profile.max)},
              {"mean", OrNull(profile.mean)},
              {"kind", profile.is_histogram ? "histogram" : "top"},
              {"bins", EncodeEach(profile.bins, [](const editor::Bin& bin) {
                 return Json{{"label", bin.label}, {"count", bin.count}};
               })}};
}

Answer AnswerChart(editor::Browser& browser, const Json& body) {
  return EncodePage(
      editor::Chart(browser, body.at("x"), body.value("y", ""), body.at("aggregate")));
}

EditorOperations ResultOperations() {
  return {{"getRows", {.serve = Browse<AnswerPage>, .audited_as = "rows"}},
          {"getProfile", {.serve = Browse<AnswerProfile>, .audited_as = "profile"}},
          {"getChart", {.serve = Browse<AnswerChart>, .audited_as = "chart"}},
          {"preview", {.serve = RunPreview, .audited_as = "preview"}}};
}

}  // namespace weir::http
