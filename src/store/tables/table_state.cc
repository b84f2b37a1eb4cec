#include "store/tables/table_state.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/enum_names.h"
#include "base/hash.h"

namespace weir::store {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kTablesFormat = 1;

// It becomes part of a path.
std::string DigestIn(const Json& text) {
  std::string digest = text;
  if (digest.empty() || digest.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw std::invalid_argument(digest);
  return digest;
}

template <class Read>
auto Decode(const std::string& text, const std::string& path, const Read& read) try {
  const Json json = Json::parse(text);
  if (json.at("format") > kTablesFormat)
    throw Error::Refused("a later Weir wrote " + path, "upgrade Weir");
  return read(json);
} catch (const Error&) {
  throw;
} catch (const std::exception&) {
  throw DamagedTableFile(path);
}

std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Output TableState::AsOutput(std::string name) const {
  Output output{.name = std::move(name), .schema = schema};
  StoredParts stored;
  for (const TablePart& part : parts) {
    stored.parts.push_back({part.object, part.rows});
    output.rows += part.rows;
  }
  output.place = std::move(stored);
  output.version = Digest(EncodePlace(output.place) + schema);
  return output;
}

const KeptState* TableRecord::Find(int64_t number) const {
  const auto found = std::ranges::find(states, number, &KeptState::number);
  return found == states.end() ? nullptr : &*found;
}

std::string EncodeState(const TableState& state) {
  Json json = {{"format", kTablesFormat},
               {"mode", NameIn(kTableModes, state.mode)},
               {"key", state.key},
               {"schema", state.schema},
               {"sources", state.sources},
               {"recipe", state.recipe},
               {"last_batch_rows", state.last_batch_rows},
               {"taken_parts", state.taken_parts},
               {"code", state.code},
               {"code_above", state.code_above},
               {"parts", Json::array()},
               {"periods", Json::array()},
               {"fetched_columns", Json::array()}};
  if (state.watermark) json["watermark"] = *state.watermark;
  for (const TablePart& part : state.parts)
    json["parts"].push_back(
        {{"file", part.object}, {"rows", part.rows}, {"closed", part.is_closed}});
  for (const HeldPeriod& period : state.periods)
    json["periods"].push_back({period.start, period.end, period.rows});
  for (const FetchedColumn& column : state.fetched_columns) {
    json["fetched_columns"].push_back(
        {{"name", column.name}, {"type", column.type}, {"source_type", column.source_type}});
  }
  return Dump(json);
}

TableState DecodeState(const std::string& text, const std::string& path) {
  return Decode(text, path, [](const Json& json) {
    TableState state{
        .mode = FindNamed<TableMode>(kTableModes, json.at("mode").get<std::string>()).value(),
        .key = json.at("key"),
        .schema = json.at("schema"),
        .sources = json.at("sources"),
        .recipe = json.at("recipe"),
        .last_batch_rows = json.at("last_batch_rows"),
        .taken_parts = json.at("taken_parts"),
        .code = json.at("code"),
        .code_above = json.at("code_above")};
    if (json.contains("watermark")) state.watermark = json["watermark"].get<std::string>();
    for (const Json& part : json.at("parts"))
      state.parts.push_back({DigestIn(part.at("file")), part.at("rows"), part.at("closed")});
    for (const Json& period : json.at("periods"))
      state.periods.push_back({period.at(0), period.at(1), period.at(2)});
    for (const Json& column : json.at("fetched_columns"))
      state.fetched_columns.push_back(
          {column.at("name"), column.at("type"), column.at("source_type")});
    return state;
  });
}

std::string EncodeRecords(const TableRecords& records) {
  Json tables = Json::object();
  for (const auto& [node, record] : records) {
    Json& table = tables[node] = {{"current", record.current}};
    for (const KeptState& state : record.states) {
      table["states"].push_back({{"number", state.number},
                                 {"parent", state.parent},
                                 {"time", state.time},
                                 {"rows", state.rows},
                                 {"cause", state.cause},
                                 {"added", state.changes.added},
                                 {"changed", state.changes.changed},
                                 {"closed", state.changes.closed},
                                 {"removed", state.changes.removed},
                                 {"file", state.file}});
    }
  }
  return Dump({{"format", kTablesFormat}, {"tables", std::move(tables)}});
}

TableRecords DecodeRecords(const std::string& text, const std::string& path) {
  return Decode(text, path, [&](const Json& json) {
    TableRecords records;
    for (const auto& [node, table] : json.at("tables").items()) {
      TableRecord& record = records[node] = {table.at("current")};
      for (const Json& state : table.at("states")) {
        record.states.push_back(
            {state.at("number"),
             state.at("parent"),
             state.at("time"),
             state.at("rows"),
             state.at("cause"),
             {state.at("added"), state.at("changed"), state.at("closed"), state.at("removed")},
             DigestIn(state.at("file"))});
      }
      if (record.Find(record.current) == nullptr) throw DamagedTableFile(path);
    }
    return records;
  });
}

Error DamagedTableFile(const std::string& path) {
  return Error::Failed(
      fmt::format("{} is missing or was altered, and an accumulated table needs it", path),
      "put it back from a backup");
}

}  // namespace weir::store
