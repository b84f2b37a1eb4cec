#include "editor/connection_settings.h"

#include <fmt/core.h>

#include <mutex>

#include "base/percent.h"
#include "base/text.h"
#include "editor/edits/flow_editor.h"
#include "graph/flow.h"
#include "load/load_flow.h"

namespace weir::editor {
namespace {

bool IsVariable(const Value& within, std::string_view text) {
  return !within.verbatim && text.starts_with("${") && text.find('}') == text.size() - 1;
}

std::string MaskedUrl(const Value& value) {
  const std::string& url = value.text;
  const size_t start = url.find("://");
  // An option, like an ODBC connection string, may hold a password under any name.
  if (start == std::string::npos) return IsVariable(value, url) ? url : kMask;
  std::string shown = url;
  const size_t at = url.rfind('@');
  const size_t colon = url.find(':', start + 1);
  if (at != std::string::npos && colon < at &&
      !IsVariable(value, url.substr(colon + 1, at - colon - 1))) {
    shown.replace(colon + 1, at - colon - 1, kMask);
  }
  const size_t query = std::min(shown.find('?'), shown.size());
  const std::string options = Lower(PercentDecode(shown.substr(query)));
  const bool has_secret =
      std::min({options.find("pass"), options.find("pwd"), options.find("secret"),
                options.find("token")}) != std::string::npos;
  return has_secret ? shown.substr(0, query + 1) + kMask : shown;
}

void Mask(Value& map) {
  for (size_t i = 0; i < map.keys.size(); ++i) {
    Value& value = map.items[i];
    const std::string& key = map.keys[i].text;
    // By what is known to be harmless, since a misspelt key may hold a secret too.
    if (value.IsMap()) {
      Mask(value);
    } else if (key == "url") {
      value.text = MaskedUrl(value);
    } else if (value.IsScalar() && !IsVariable(value, value.text) &&
               !IsOneOf(key,
                        "type description path user tls tls_ca timeout_secs endpoint region "
                        "access_key_id location working_schema")) {
      value = Value::Text(kMask);
    }
  }
}

// A line of the file may hold a secret.
YamlEditor OpenFile(Draft& draft) {
  try {
    return {graph::kConnectionsFile, draft.Text(graph::kConnectionsFile).value_or("")};
  } catch (const Error& error) {
    std::vector<Diagnostic> problems = error.diagnostics();
    for (Diagnostic& problem : problems) problem.source_line.clear();
    throw Error(error.kind(), std::move(problems));
  }
}

}  // namespace

Value Masked(Value settings) {
  Mask(settings);
  return settings;
}

ConnectionsFile ReadConnectionSettings(const graph::FlowOptions& options) {
  if (options.host->GivenConnections() != nullptr) {
    ConnectionsFile granted;
    for (const auto& [name, type] : graph::Connections({}, {}, options.host).Types())
      granted.connections.push_back({name, type, Value::Map()});
    for (const auto& [name, type] : options.host->WithheldConnections()) {
      granted.connections.push_back(
          {name, type, Value::Map(), {Diagnose(kForbidden, {}, "you do not have Connect on it")}});
    }
    return granted;
  }
  Draft draft(load::FindFlowFile(options.path).folder);
  ConnectionsFile file{VersionOf(draft.Text(graph::kConnectionsFile))};
  const YamlEditor yaml = OpenFile(draft);
  graph::Connections connections(draft.folder(), options.environment, options.host);
  for (const Value& name : yaml.root().keys) {
    Value settings = yaml.root()[name.text].IsMap() ? yaml.root()[name.text] : Value::Map();
    Problems problems;
    connections.Find(Value::Text(name.text), problems);
    const std::string type = graph::ForEnvironment(settings, options.environment)["type"].text;
    Mask(settings);
    file.connections.push_back({name.text, type, std::move(settings), problems.Sorted()});
  }
  return file;
}

void EditConnection(const graph::FlowOptions& options, const std::string& version,
                    const std::string& name, const std::string& environment,
                    const Value& settings) {
  static std::mutex saving;
  const std::lock_guard lock(saving);
  Draft draft(load::FindFlowFile(options.path).folder);
  draft.Expect(graph::kConnectionsFile, version);
  YamlEditor yaml = OpenFile(draft);
  if ((!graph::IsId(name) && yaml.At({name}).IsNull()) ||
      (!environment.empty() && !graph::IsId(environment))) {
    throw Error::Refused("a name holds only letters, digits, underscores and hyphens");
  }
  const YamlPath path =
      environment.empty() ? YamlPath{name} : YamlPath{name, "environments", environment};
  Value entry = settings.IsNull() ? Value() : yaml.At(path);
  for (size_t i = 0; i < settings.keys.size(); ++i) {
    const std::string& key = settings.keys[i].text;
    if (settings.items[i].text.find(kMask) != std::string::npos || settings.items[i].IsMap()) {
      throw Error::Refused(fmt::format("'{}' has a hidden part, so it must be typed whole", key));
    }
    entry.Put(key) = settings.items[i];
  }
  if (environment.empty()) {
    yaml.Set(path, entry);
  } else {
    const bool is_empty = std::ranges::all_of(entry.items, &Value::IsNull);
    SetInMap(yaml, {name, "environments"}, environment, is_empty ? Value() : entry);
  }
  draft.Put(graph::kConnectionsFile, yaml.text());
  draft.Save();
}

}  // namespace weir::editor
