#include "load/extract/extract.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <span>

#include "base/files.h"
#include "base/text.h"
#include "graph/value_fields.h"
#include "load/extract/toml.h"

namespace weir::load {
namespace {

constexpr int64_t kLongestSeconds = int64_t{100} * 366 * 86400;

bool IsTableName(const std::string& name) {
  return !name.empty() && IsIdentifier("_" + name);
}

class ExtractReader {
 public:
  ExtractReader(graph::Flow& flow, Problems& problems) : flow_(flow), problems_(problems) {}

  std::vector<graph::NodeSpec> Read(const Value& document) && {
    const graph::Fields fields(document, "an extract",
                               "output limits sources queries checks timezone", problems_);
    if (const Value* timezone = fields.Scalar("timezone")) flow_.timezone = timezone->text;
    if (const Value* output = fields.Any("output")) {
      ReadOutput(graph::ForEnvironment(*output, flow_.environment));
    } else if (flow_.host->ExtractFileName()) {
      ReadOutput(Value::Map());
    } else {
      problems_.AddError("missing-key", document.location,
                         "an extract needs [output], with a path");
    }
    if (const Value* limits = fields.Any("limits")) ReadProjectLimits(*limits);
    for (const Value& source : fields.List("sources").items) DeclareSource(source);
    for (const Value& query : fields.List("queries").items) ReadQuery(query);
    if (fields.Any("queries") == nullptr ||
        (fields.Any("queries")->IsList() && fields.Any("queries")->items.empty())) {
      problems_.AddError("missing-key", document.location,
                         "an extract needs at least one [[queries]]");
    }
    tables_ = specs_.size();
    for (const Value& check : fields.List("checks").items) ReadCheck(check);
    return std::move(specs_);
  }

 private:
  graph::ExtractSettings& settings() { return flow_.extract.value(); }

  void ReadOutput(const Value& output) {
    const graph::Fields fields(output, "[output]", "path storage_version generations on_drift",
                               problems_);
    settings().generations = fields.Integer("generations", 0).value_or(settings().generations);
    if (const Value* drift = fields.Scalar("on_drift")) {
      settings().fail_on_drift = drift->text == "fail";
      if (drift->text != "fail" && drift->text != "report") {
        problems_.AddError("invalid-value", drift->location, "'on_drift' takes report or fail");
      }
    }
    const Value hosts_own = Value::Text(flow_.host->ExtractFileName().value_or(""));
    const Value* path = hosts_own.text.empty() ? fields.RequiredScalar("path") : &hosts_own;
    if (path == nullptr) return;
    graph::Publication& publication = flow_.publication.emplace(graph::Publication{
        .path = graph::ExpandSecrets(path, problems_), .location = path->location});
    if (const Value* version = fields.Scalar("storage_version"))
      publication.storage_version = version->text;
    if (StatFile(JoinPath(flow_.file.folder, publication.path)).value_or(FileStatus()).is_folder) {
      problems_.AddError("invalid-value", path->location, "'path' names a folder, not a file");
    }
  }

  static void ReadLimits(const graph::Fields& fields, graph::ExtractTableNode& table) {
    table.max_rows = fields.Integer("max_rows", -1).value_or(table.max_rows);
    table.timeout_secs =
        std::min(kLongestSeconds, fields.Integer("timeout_secs", 1).value_or(table.timeout_secs));
  }

  void ReadProjectLimits(const Value& limits) {
    const graph::Fields fields(limits, "[limits]", "max_rows timeout_secs parallel memory_limit",
                               problems_);
    ReadLimits(fields, limits_);
    settings().parallel =
        std::min<int64_t>(64, fields.Integer("parallel", 1).value_or(settings().parallel));
    if (const Value* limit = fields.Scalar("memory_limit")) {
      flow_.memory_limit = limit->text;
      const std::string flaw = graph::CheckMemoryLimit(limit->text);
      if (!flaw.empty()) problems_.AddError("invalid-value", limit->location, flaw);
    }
  }

  void DeclareSource(Value source) {
    if (const std::optional<graph::Denial> denial = flow_.host->DenyOwnConnections())
      return problems_.AddError("invalid-value", source.location, denial->message, denial->hint);
    const Value* name = source.Find("name");
    if (name == nullptr || !name->IsScalar()) {
      return problems_.AddError("missing-key", source.location, "a source needs 'name'");
    }
    const Value named = *name;
    if (source.Find("type") == nullptr) {
      source.keys.push_back(Value::Text("type"));
      source.items.push_back(Value::Text("sqlserver", source.location));
    }
    if (!sources_.emplace(named.text, std::move(source)).second) {
      problems_.AddError("duplicate-name", named.location,
                         fmt::format("two sources are named '{}'", named.text));
    }
  }

  // A source is read when a query first names it, so an unused one needs no secret.
  bool UseSource(const Value& name) {
    const bool is_own = flow_.host->GivenConnections() == nullptr;
    const auto source = sources_.find(name.text);
    if (source == sources_.end() && is_own) {
      std::vector<std::string> names;
      for (const auto& [known, entry] : sources_) names.push_back(known);
      problems_.AddError("unknown-source", name.location,
                         fmt::format("no source is named '{}'", name.text),
                         Suggest(name.text, names));
      return false;
    }
    if (is_own && used_.insert(name.text).second)
      flow_.connections.Add(name.text, source->second, "name", problems_);
    const graph::ConnectionEntry* connection = flow_.connections.Use(name, false, problems_);
    if (connection != nullptr && !connection->endpoint) {
      problems_.AddError("not-a-database", name.location,
                         fmt::format("source '{}' is not a database", name.text));
    }
    return connection != nullptr && connection->endpoint;
  }

  void CheckTableName(const Value& name) {
    if (!IsTableName(name.text)) {
      problems_.AddError(
          "invalid-name", name.location,
          fmt::format("the table name '{}' may hold only letters, digits and underscores",
                      name.text));
    }
    for (const graph::NodeSpec& other : specs_) {
      if (!SameWord(other.id, name.text)) continue;
      problems_.AddError("duplicate-name", name.location,
                         fmt::format("there is a table '{}' already", other.id),
                         "letter case does not tell names apart");
    }
  }

  const SourceFile* ReadSql(const graph::Fields& fields) {
    const Value* path = fields.RequiredScalar("file");
    return path != nullptr
               ? flow_.sources.Read(flow_.file.folder, path->text, path->location, problems_)
               : nullptr;
  }

  void ReadQuery(const Value& query) {
    const graph::Fields fields(query, "a query",
                               "source file table incremental max_rows timeout_secs description",
                               problems_);
    graph::ExtractTableNode table = limits_;
    ReadLimits(fields, table);
    if (const Value* incremental = fields.Any("incremental"))
      table.incremental = graph::ReadIncremental(*incremental, problems_);
    const Value* source = fields.RequiredScalar("source");
    const bool has_source = source != nullptr && UseSource(*source);
    const SourceFile* file = ReadSql(fields);
    const Value* name = fields.RequiredScalar("table");
    if (name == nullptr) return;
    CheckTableName(*name);
    if (has_source && file != nullptr) {
      sql::MappedSql sql;
      sql.Copy({file, 0, file->text.size()});
      table.read = {.connection = source->text, .query = std::move(sql), .location = {file, 0, 0}};
    }
    specs_.push_back({.id = name->text,
                      .kind = std::move(table),
                      .definition = &flow_.definitions.emplace_back(
                          lang::Definition{.file = file, .outputs = {name->text}}),
                      .arguments = {.location = name->location}});
  }

  void ReadCheck(const Value& check) {
    const graph::Fields fields(check, "a check", "name file description", problems_);
    const Value* name = fields.RequiredScalar("name");
    const SourceFile* file = ReadSql(fields);
    if (name == nullptr || file == nullptr) return;
    if (!checks_.insert(name->text).second) {
      problems_.AddError("duplicate-name", name->location,
                         fmt::format("two checks are named '{}'", name->text));
    }
    lang::Definition& definition =
        flow_.definitions.emplace_back(lang::ParseDefinition(*file, problems_));
    if (!definition.plain) {
      return problems_.AddError("invalid-check", {file, 0, 0},
                                "a check is one query, without directives");
    }
    definition.outputs.clear();
    for (lang::Block& block : definition.blocks) {
      block.kind = lang::Block::Kind::kTest;
      block.name = name->text;
    }
    graph::NodeSpec spec{
        .id = name->text, .definition = &definition, .arguments = {.location = name->location}};
    for (const graph::NodeSpec& table : std::span(specs_).first(tables_)) {
      spec.arguments.inputs.push_back(table.id);
      spec.wires.push_back(IsTableName(table.id) ? Value::Text(table.id) : Value());
    }
    specs_.push_back(std::move(spec));
  }

  graph::Flow& flow_;
  Problems& problems_;
  graph::ExtractTableNode limits_{.max_rows = 10'000'000, .timeout_secs = 600};
  std::map<std::string, Value> sources_;
  std::set<std::string> used_;
  std::set<std::string> checks_;
  std::vector<graph::NodeSpec> specs_;  // The tables come first.
  size_t tables_ = 0;
};

}  // namespace

std::vector<graph::NodeSpec> ReadExtract(const SourceFile& file, const graph::FlowOptions& options,
                                         graph::Flow& flow, Problems& problems) {
  if (!options.parameters.empty())
    throw Error::Refused("an extract has no variables for --param to set");
  flow.extract.emplace();
  flow.keep = graph::Keep::kAll;
  Problems own;
  std::vector<graph::NodeSpec> specs;
  if (const std::optional<Value> document = ParseToml(file, own))
    specs = ExtractReader(flow, own).Read(*document);
  for (Diagnostic& problem : own.Sorted()) {
    const std::string line = Lower(problem.source_line);
    const bool has_login = std::min({line.find("url"), line.find("password"),
                                     line.find("private_key")}) != std::string::npos;
    if (problem.file == file.name && has_login) problem.source_line.clear();
    problems.Add(std::move(problem));
  }
  return specs;
}

}  // namespace weir::load
