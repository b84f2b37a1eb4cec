#include "editor/edits/table_settings.h"

#include <fmt/core.h>

#include <array>

#include "base/enum_names.h"
#include "base/text.h"
#include "editor/edits/flow_editor.h"

namespace weir::editor {
namespace {

constexpr const char* kEarlierStates = "earlier_states";

struct ModeSpelling {
  const char* key;            // Of the node's entry.
  std::string_view settings;  // Those that it takes under that key, besides `mode`.
};

const ModeSpelling& SpellingOf(TableMode mode) {
  static constexpr std::array<ModeSpelling, kTableModes.size()> kSpellings = {
      {{"accumulate", ""},
       {"accumulate", "key changed_at"},
       {"accumulate", "key changed_at deletes"},
       {"periods", "every from to lookback"},
       {"incremental", "cursor key overlap deletes reconcile"}}};
  return kSpellings.at(static_cast<size_t>(mode));
}

// Null for what is empty.
Value AsTableSetting(const std::string& name, const Value& given) {
  if (given.IsNull() || (given.IsScalar() && Trim(given.text).empty())) return {};
  const Value::Kind kind = IsOneOf(name, "lookback overlap earlier_states") ? Value::Kind::kNumber
                           : name == "reconcile"                            ? Value::Kind::kBoolean
                                                                            : Value::Kind::kText;
  const Value value = AsWritten(given, kind, name == "key");
  return value.IsList() && value.items.empty() ? Value() : value;
}

// With those of the `old` settings that the mode takes too.
Value SettingsInMode(TableMode mode, const Value& old) {
  Value settings = Value::Map();
  if (mode == TableMode::kPeriods) settings.Put("every") = Value::Text("day");
  if (SpellingOf(mode).key == std::string_view("accumulate"))
    settings.Put("mode") = Value::Text(std::string(NameIn(kTableModes, mode)));
  for (const Value& name : old.keys) {
    if (IsOneOf(name.text, SpellingOf(mode).settings)) settings.Put(name.text) = old[name.text];
  }
  return settings;
}

void SetTableMode(YamlEditor& yaml, const YamlPath& entry, const Value& name) {
  const std::optional<TableMode> mode = FindNamed<TableMode>(kTableModes, name.text);
  if (!mode && !name.IsNull())
    throw Error::Refused("a table's mode is append, merge, history, periods or incremental");
  const Value settings = mode ? SettingsInMode(*mode, TableSettingsOf(yaml.At(entry))) : Value();
  for (const std::string key : {"accumulate", "periods", "incremental"})
    yaml.Set(entry / key, mode && key == SpellingOf(*mode).key ? settings : Value());
  if (!mode) yaml.Set(entry / kEarlierStates, {});
}

void SetTableSetting(YamlEditor& yaml, const YamlPath& entry, const std::string& name,
                     const Value& value) {
  const std::optional<TableMode> mode = TableModeOf(yaml.At(entry));
  if (!mode) throw Error::Refused("the node has no table, so it needs a mode first");
  if (name == kEarlierStates) return yaml.Set(entry / name, value);
  if (!IsOneOf(name, SpellingOf(*mode).settings)) {
    throw Error::Refused(
        fmt::format("the mode {} has no setting '{}'", NameIn(kTableModes, *mode), name));
  }
  yaml.Set(entry / SpellingOf(*mode).key / name, value);
}

}  // namespace

std::optional<TableMode> TableModeOf(const Value& entry) {
  if (const Value* settings = entry.Find("accumulate")) {
    const std::string& name = (*settings)["mode"].text;
    const std::optional<TableMode> mode = FindNamed<TableMode>(kTableModes, name);
    return mode <= TableMode::kHistory ? mode : std::nullopt;
  }
  if (entry.Find("periods") != nullptr) return TableMode::kPeriods;
  if (entry.Find("incremental") != nullptr) return TableMode::kIncremental;
  return std::nullopt;
}

Value TableSettingsOf(const Value& entry) {
  const std::optional<TableMode> mode = TableModeOf(entry);
  if (!mode) return Value::Map();
  const Value& written = entry[SpellingOf(*mode).key];
  Value settings = written.IsMap() ? written : Value::Map();
  if (const Value* count = entry.Find(kEarlierStates)) settings.Put(kEarlierStates) = *count;
  return settings;
}

void FlowEditor::SetTable(const Value& edit) {
  const std::string& id = edit["node"].text;
  const std::string name = RequireName(edit, "name");
  CanvasFile canvas_file = Open(ParentOf(id));
  const YamlPath entry = canvas_file.Entry(LocalId(id));
  const Value value = AsTableSetting(name, edit["value"]);
  name == "mode" ? SetTableMode(canvas_file.yaml, entry, value)
                 : SetTableSetting(canvas_file.yaml, entry, name, value);
  canvas_file.Keep();
}

}  // namespace weir::editor
