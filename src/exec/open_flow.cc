#include "exec/open_flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "base/hash.h"
#include "base/text.h"
#include "exec/engine_name.h"
#include "exec/parsed_facts.h"
#include "graph/variable_declarations.h"
#include "lang/literal.h"
#include "load/load_flow.h"
#include "plan/recipe.h"
#include "plan/sources.h"
#include "sql/functions.h"
#include "store/readable_files.h"

namespace weir {
namespace {

// SQL can compute a file's name, and Python can open any, so only the kernel keeps a worker from
// the stored results that its user may not see. The folder `outputs` has second names of them.
void AddReadableFiles(const Flow& flow, Store& store, bool writes, Confinement& confinement) {
  const ReadableFiles stored = ListReadableFiles(store, writes);
  confinement.listable = {flow.file.folder};
  confinement.stamp = std::to_string(stored.last_run);
  std::ranges::copy(stored.paths, std::back_inserter(confinement.readable));
  for (const std::string& name : ListFolder(flow.file.folder)) {
    // No worker reads the last two, and each save replaces them.
    if (name[0] == '.' || name == "outputs" || name == flow.file.name || name == "layout.json")
      continue;
    const std::string& path = confinement.readable.emplace_back(JoinPath(flow.file.folder, name));
    confinement.stamp += " " + std::to_string(StatFile(path).value_or(FileStatus()).inode);
  }
}

// A writer's worker may also write where the run delivers.
void AddFlowsFiles(const Flow& flow, Store& store, bool writes, Confinement& confinement) {
  confinement.is_background = writes;
  AddReadableFiles(flow, store, writes, confinement);
  if (writes) {
    confinement.writable.push_back(store.objects().staging_folder());
    confinement.writable.push_back(JoinPath(flow.file.folder, ExportFolder(flow.environment)));
  }
  for (const auto& [kind, program] : flow.interpreters) {
    const auto is_its = [language = FindLanguage(kind)](const Definition& it) {
      return it.language == language;
    };
    if (std::ranges::any_of(flow.definitions, is_its))
      std::ranges::copy(InstallationOf(program), std::back_inserter(confinement.programs));
  }
  for (const Node& node : flow.nodes) {
    for (const auto& [name, table] : node.datasources) confinement.readable.push_back(table.path);
    for (const Binding& binding : node.code.bindings) {
      if (binding.connection.empty()) continue;
      const ConnectionEntry& connection = flow.connections.Get(binding.connection);
      if (connection.type != "folder") continue;
      if (connection.can_read) confinement.readable.push_back(connection.root);
      if (connection.can_write && writes) confinement.writable.push_back(connection.root);
    }
  }
}

Settings SettingsFor(const Flow& flow, Store& store, const OpenOptions& options) {
  Settings settings = ReaderSettings(StatFile(flow.resources) ? flow.resources : flow.file.folder,
                                     flow.tenancy.get());
  if (options.access == Store::Access::kWrite) {
    settings.scratch = store.objects().staging_folder() + "/spill";
  }
  settings.timezone = flow.timezone;
  // A large query uses every core by itself; parallel jobs are for the small ones.
  settings.parallel_jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
  if (flow.extract) settings.parallel_jobs = static_cast<uint32_t>(flow.extract->parallel);
  if (settings.confinement) {
    AddFlowsFiles(flow, store, options.access == Store::Access::kWrite, *settings.confinement);
    return settings;
  }
  settings.memory_limit = options.memory_limit.empty() ? flow.memory_limit : options.memory_limit;
  if (!CheckMemoryLimit(settings.memory_limit).empty()) settings.memory_limit.clear();
  for (const std::string& name : flow.extensions) {
    // Checking parses, which needs no extension, and must not connect.
    if (IsProvidedExtension(name) || options.access == Store::Access::kNone || !IsIdentifier(name))
      continue;
    settings.extensions.push_back({.name = name, .install = true});
    settings.extensions.push_back({.name = name});
  }
  return settings;
}

// Changes when the zone that DuckDB would take from the machine does.
std::string MachineTimezone() {
  if (const char* zone = std::getenv("TZ")) return zone;
  return StatFile("/etc/localtime") ? DigestFile("/etc/localtime") : "UTC";
}

[[noreturn]] void FailAt(const Location& where, std::string code, std::string message,
                         std::string hint = {}) {
  throw Error(Error::Kind::kFailed,
              {Diagnose(std::move(code), where, std::move(message), std::move(hint))});
}

}  // namespace

Settings ReaderSettings(const std::string& resources, const Tenancy* tenancy) {
  if (tenancy == nullptr) return {.resources = resources, .scratch = NewTemporaryPath()};
  const WorkerLimits& limits = tenancy->limits;
  return {.resources = resources,
          .scratch = NewTemporaryPath(tenancy->temporary),
          .memory_limit = fmt::format("{}B", limits.memory_bytes),
          .temporary = tenancy->temporary,
          .confinement = Confinement{
              limits.also_reads, {tenancy->temporary}, limits.memory_bytes, limits.is_trusted}};
}

Store::SourceCheck SourceCheckOf(const FlowOptions& options) {
  return options.tenancy ? options.tenancy->may_read : nullptr;
}

OpenFlow::OpenFlow(const OpenOptions& options)
    : flow_(LoadFlow(options.flow, problems_)),
      // A run that is going to be refused neither waits nor leaves a trace.
      store_(flow_.file.folder,
             options.access == Store::Access::kWrite && problems_.HasErrors() &&
                     !options.despite_errors
                 ? Store::Access::kNone
                 : options.access,
             options.on_wait, flow_.tenancy ? flow_.tenancy->temporary : "",
             SourceCheckOf(options.flow)),
      settings_(SettingsFor(flow_, store_, options)),
      pool_(options.pool),
      engine_(std::string(EngineName()) + Join(flow_.extensions, "+")),
      timezone_(flow_.timezone.empty() ? MachineTimezone() : flow_.timezone),
      traits_(GuardNodes(flow_.nodes, problems_)),
      last_(flow_.nodes.size()),
      departed_(store_.CurrentResults(flow_id())) {
  for (size_t i = 0; i < flow_.nodes.size(); ++i) {
    auto found = departed_.extract(flow_.nodes[i].id);
    if (!found.empty()) last_[i] = std::move(found.mapped());
  }
}

std::vector<Traits> OpenFlow::GuardNodes(std::span<const Node> nodes, Problems& problems) {
  return Guard(
      flow_, nodes,
      [&](const auto& sql) { return LookUpFacts(sql, &store_, pool_, worker_source_); }, problems);
}

bool OpenFlow::IsWithheld(size_t node) {
  if (!withheld_) withheld_ = store_.WithheldNodes(flow_id());
  return Contains(*withheld_, flow_.nodes[node].id);
}

void OpenFlow::RequireValid() const {
  if (problems_.HasErrors()) throw Error(Error::Kind::kRefused, problems_.Sorted());
}

void OpenFlow::RequireUsable(const std::vector<bool>& nodes) const {
  Problems found;
  bool is_usable = true;
  for (const Diagnostic& problem : faults_.of_flow()) found.Add(problem);
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!nodes[node] || faults_.IsUsable(node)) continue;
    is_usable = false;
    for (const Diagnostic& problem : faults_.Of(flow_.nodes[node].id)) found.Add(problem);
  }
  if (found.HasErrors()) throw Error(Error::Kind::kRefused, found.Sorted());
  if (!is_usable) RequireValid();  // The cause was reported for another node.
}

const ConnectionEntry& OpenFlow::UseConnectionToWrite(const std::string& name) {
  Problems problems;
  const ConnectionEntry* connection = flow_.connections.Use(Value::Text(name), true, problems);
  if (connection != nullptr) return *connection;
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
  throw Error::Failed(fmt::format("the connection '{}' cannot be used", name));
}

Worker& OpenFlow::worker() {
  if (!worker_)
    worker_ = pool_ != nullptr ? pool_->Lease(settings_) : std::make_shared<Worker>(settings_);
  return *worker_;
}

std::string OpenFlow::RecipeOf(size_t node, const Results& results) {
  if (!flow_.nodes[node].computed_variables.empty()) ApplyComputedVariables(node, results);
  const std::string& cluster = flow_.nodes[node].engine;
  const std::string engine = cluster.empty() ? engine_ : engine_ + clusters_.IdentityOf(cluster);
  Ingredients ingredients{.engine = engine, .timezone = timezone_};
  if (flow_.nodes[node].definition->language != nullptr)
    ingredients.interpreter = interpreters_.Of(flow_.nodes[node]).fingerprint;
  for (const FileRead& file : traits_[node].files) {
    ingredients.file_identities.push_back(IdentityOf(file));
  }
  for (const OutputRef& input : flow_.nodes[node].inputs) {
    ingredients.input_versions.push_back(
        results[input.node].value().outputs.at(input.output).version);
  }
  SourceSet sources = OwnSources(flow_, flow_.nodes[node]);
  for (const size_t parent : flow_.nodes[node].parents) {
    if (flow_.tenancy && results[parent]) sources.merge(ReadSources(results[parent]->sources));
  }
  ingredients.sources = WriteSources(sources);
  return WriteRecipe(flow_.nodes[node], traits_[node], ingredients);
}

Relation OpenFlow::RowsOf(const Output& output) {
  if (output.IsInCluster()) return clusters_.Fetch(output);
  return {.path = store_.objects().PathOf(output.object), .schema = output.schema};
}

std::string OpenFlow::IdentityOf(const FileRead& file) {
  const std::string& pattern = file.pattern;
  if (IsUrl(pattern)) return remote_.IdentityOf(file);
  const std::vector<std::string> paths = FindFiles(flow_.resources, pattern);
  if (paths.empty() && !file.may_be_absent) {
    const std::string folder = FolderOf(pattern);
    std::vector<std::string> neighbours =
        Glob(flow_.resources, JoinPath(folder == "." ? "" : folder, "*"));
    const std::string hint = Suggest(pattern, neighbours);
    FailAt(file.location, "missing-file", fmt::format("no file matches '{}'", file.pattern),
           hint.starts_with("did") ? hint : "");
  }
  std::string identity;
  for (const std::string& path : paths) {
    identity += path + '\0' +
                StatFile(JoinPath(flow_.resources, path)).value_or(FileStatus()).identity + '\0';
  }
  return Digest(identity);
}

void OpenFlow::ApplyComputedVariables(size_t node, const Results& results) {
  Problems problems;
  for (const size_t index : flow_.nodes[node].computed_variables) {
    const ComputedVariable& variable = flow_.computed_variables[index];
    const Output& output = results[variable.from.node].value().outputs.at(variable.from.output);
    const Value text = Value::Text(ReadVariable(variable, output), variable.column.location);
    Value value = AsVariable(variable.name, variable.type, text, problems);
    if (!value.IsNull()) flow_.variables[variable.name] = std::move(value);
  }
  if (!problems.HasErrors()) CompileNode(flow_, node, problems);
  if (!problems.HasErrors()) traits_[node] = GuardNodes({&flow_.nodes[node], 1}, problems)[0];
  if (problems.HasErrors()) throw Error(Error::Kind::kFailed, problems.Sorted());
}

std::string OpenFlow::ReadVariable(const ComputedVariable& variable, const Output& output) {
  const std::string key =
      Digest(fmt::format("variable\n{}\n{}\n{}\n{}", output.version, variable.column.text,
                         variable.type.is_list, timezone_));
  if (std::optional<std::string> known = store_.Recall(key)) return *known;
  const auto fail = [&](const std::string& cause) {
    FailAt(variable.column.location, "computed-variable",
           fmt::format("cannot compute variable '{}' from '{}': {}", variable.name,
                       variable.node.text, cause));
  };
  if (output.object.empty()) fail("its result is not stored");
  if (output.rows != 1)
    fail("it needs exactly one row, and there are " + std::to_string(output.rows));

  const std::string column = "t." + QuoteName(variable.column.text);
  QueryJob job;
  job.relations = {RowsOf(output),
                   {.sql = variable.type.is_list
                               ? fmt::format("SELECT to_json(CAST({} AS VARCHAR[])) FROM t", column)
                               : fmt::format("SELECT {} FROM t", column),
                    .tables = {{"t", 0}}}};
  std::optional<std::string> value;
  const Reply reply = worker().Call(job, [&](const Rows& rows) { value = rows.rows.at(0).at(0); });
  if (const auto* failure = std::get_if<Failure>(&reply.body)) fail(failure->message);
  if (!value) fail("the value is NULL");
  store_.Remember(key, value.value());
  return value.value();
}

}  // namespace weir
