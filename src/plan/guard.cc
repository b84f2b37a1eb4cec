#include "plan/guard.h"

#include <fmt/core.h>

#include <deque>

#include "base/files.h"
#include "base/text.h"
#include "graph/flow_macros.h"
#include "graph/graph.h"
#include "plan/cluster_guard.h"
#include "plan/macro_guard.h"
#include "sql/functions.h"
#include "sql/pivot.h"

namespace weir::plan {
namespace {

using Origin = sql::MappedSql::Origin;

// A text to have parsed: one of a node's queries, the value of an expression parameter alone, or
// else a query on a DuckDB file.
struct Probe {
  size_t node = 0;
  const sql::MappedSql* sql = nullptr;
  const lang::Query* query = nullptr;
  const lang::Binding* expression = nullptr;
};

bool IsExpression(const lang::Binding& binding) {
  return lang::HoldsSql(binding.type) && !binding.sql.text().empty();
}

bool LoadsExtension(const graph::Node& node) {
  return std::ranges::any_of(node.definition->extensions, [](const lang::Extension& extension) {
    return !sql::IsProvidedExtension(extension.name);
  });
}

class QueryGuard {
 public:
  QueryGuard(const graph::Flow& flow, const graph::Node& node, const Probe& probe,
             SqlTraits& traits, Problems& problems)
      : flow_(flow),
        node_(node),
        query_(*probe.query),
        sql_(*probe.sql),
        is_ingress_(node.definition->plain && node.arguments.inputs.empty()),
        is_output_(query_.block->kind == lang::Block::Kind::kOutput),
        has_extensions_(!std::ranges::all_of(flow.extensions, sql::IsProvidedExtension) ||
                        (is_ingress_ && LoadsExtension(node))),
        traits_(traits),
        problems_(problems) {}

  void Judge(const sql::Facts& facts) {
    if (const auto& error = facts.syntax_error) {
      const bool is_jinja =
          Contains(error->text, '{') && query_.sql.text().find("ref(") != std::string::npos;
      Refuse("syntax", error->offset, error->text,
             is_jinja ? "name a node as a table, without ref(): FROM orders" : "");
    }
    for (const sql::Mention& refusal : facts.refusals) {
      Refuse("not-a-query", refusal.offset, refusal.text,
             "only a node without outputs writes, with COPY or INSERT");
    }
    for (const sql::TableRead& table : facts.tables) JudgeTable(table);
    for (const lang::TableName& table : query_.tables) {
      if (table.kind != lang::TableName::Kind::kDatabase) continue;
      traits_.fetches[table.index].AddReader(facts, table.name);
      if (&sql_ != &query_.sql) traits_.fetches[table.index].TakeAllColumns();  // A PIVOT.
    }
    for (const sql::TableFunctionCall& call : facts.table_functions) JudgeCall(call);
    if (!facts.volatility.empty()) traits_.volatility = "it " + facts.volatility;
    if (!is_output_) return;
    traits_.shape = std::max(traits_.shape, facts.shape);
    traits_.ordered |= facts.ordered;
    traits_.passes_table = facts.passes_table;
    if (node_.HasTable(TableMode::kIncremental) && !facts.passes_table && !facts.syntax_error) {
      Refuse("invalid-node", 0, "with 'incremental', 'columns' takes only the names of columns",
             "rename and compute in a node that reads this one");
    }
  }

 private:
  void Refuse(std::string code, size_t offset, std::string message, std::string hint = {}) {
    problems_.AddError(std::move(code), node_.Blame(sql_.Locate(offset)), std::move(message),
                       std::move(hint));
  }

  void JudgeTable(const sql::TableRead& read) {
    const std::string name = Join(read.name, ".");
    const auto table = std::ranges::find_if(query_.tables, [&](const lang::TableName& known) {
      return read.name.size() == 1 && SameWord(known.name, name);
    });
    if (table != query_.tables.end()) {
      NoteFilter(*table, &sql_ == &query_.sql ? read.filter : sql::RowFilter());
      if (table->kind != lang::TableName::Kind::kInput &&
          table->kind != lang::TableName::Kind::kOutput)
        return;
      auto& reads =
          table->kind == lang::TableName::Kind::kInput ? traits_.input_reads : traits_.output_reads;
      reads[table->index] += read.repeated || &sql_ != &query_.sql ? 2 : 1;
    } else if (is_ingress_ && name.find_first_of("./") != std::string::npos && !NamesOutput(read) &&
               !NamesNodeInSchema(read)) {
      ReadFile({name, read.offset}, ExtensionOf(name) != "parquet", false);
    } else {
      RefuseTable(read, name);
    }
  }

  void NoteFilter(const lang::TableName& table, const sql::RowFilter& filter) {
    if (table.kind == lang::TableName::Kind::kDatabase)
      traits_.fetches[table.index].AddFilter(filter);
    if (table.kind != lang::TableName::Kind::kInput) return;
    const auto [earlier, is_first] = traits_.input_filters.try_emplace(table.index, filter);
    if (!is_first) earlier->second = sql::EitherOf(std::move(earlier->second), filter);
  }

  void RefuseTable(const sql::TableRead& read, const std::string& name) {
    std::vector<std::string> declared = node_.arguments.inputs;
    std::string hint;
    if (name.find_first_of("./") != std::string::npos) {
      hint = NamesOutput(read)         ? OutputHint(read)
             : NamesNodeInSchema(read) ? "write FROM " + read.name[1]
                                       : FileHint();
    } else if (node_.definition->plain) {
      hint = PlainTableHint(name);
    } else {
      declared.insert(declared.end(), node_.outputs().begin(), node_.outputs().end());
      hint = Contains(declared, name) ? "write {{ " + name + " }}"
                                      : "declare an -- @input, and write its name in {{ }}";
    }
    Refuse("undeclared-table", read.offset, fmt::format("undeclared table '{}'", name), hint);
  }

  // As `paid.rejected` does, which would otherwise be taken for a file.
  bool NamesOutput(const sql::TableRead& read) const {
    return read.name.size() == 2 && node_.definition->plain &&
           !IsOneOf(read.name[1], "csv json parquet xlsx") &&
           Contains(graph::NodeIndex(flow_).OutputNames(read.name[0]), read.name[1]);
  }

  // As `staging.orders` does.
  bool NamesNodeInSchema(const sql::TableRead& read) const {
    return flow_.found && read.name.size() == 2 &&
           flow_.found->code.contains(Lower(read.name[1])) &&
           !IsOneOf(read.name[1], "csv tsv json parquet");
  }

  std::string OutputHint(const sql::TableRead& read) const {
    if (graph::NodeIndex(flow_).OutputNames(read.name[0]).front() == read.name[1])
      return "write FROM " + read.name[0];
    return fmt::format("give the node in: [{}.{}], and write FROM {}", read.name[0], read.name[1],
                       read.name[1]);
  }

  std::string PlainTableHint(const std::string& name) const {
    constexpr size_t kMostSuggestions = 100;  // Each one compares every id.
    if (SameWord(name, node_.arguments.name)) {
      const bool has_file = flow_.found && flow_.found->data.contains(Lower(name));
      return has_file ? fmt::format("{} has this node's own name; rename one of the two files",
                                    flow_.found->data.at(Lower(name))[0])
                      : "only its checks can read a node's own result";
    }
    if (flow_.found && !graph::IsId(name))
      return "a file is a node only if its name has just letters, digits, underscores and hyphens";
    std::vector<std::string> names = node_.arguments.inputs;
    for (const std::string& id : problems_.error_count() < kMostSuggestions
                                     ? graph::NamesIn(flow_)
                                     : std::vector<std::string>()) {
      const bool is_near =
          id.starts_with(node_.scope) && id.find('/', node_.scope.size()) == std::string::npos;
      const std::string local = is_near ? id.substr(node_.scope.size()) : "";
      if (is_near && local != node_.arguments.name && !Contains(names, local))
        names.push_back(local);
    }
    if (const std::string hint = Suggest(name, names); !hint.empty()) return hint;
    return flow_.found ? "no file in nodes/, models/, data/ or seeds/ has that name"
                       : "connect it in the flow, under in:";
  }

  std::string FileHint() const {
    return node_.definition->plain
               ? "only a node with no input reads files; load the file in a node of its own"
               : "declare -- @param path: file, and write read_csv({{ path }})";
  }

  void JudgeCall(const sql::TableFunctionCall& call) {
    if (graph::FindMacro(flow_, call.name) != nullptr) return;
    const sql::TableFunctionKind kind = sql::ClassifyTableFunction(call.name);
    const bool is_unknown = kind == sql::TableFunctionKind::kUnknown;
    if (kind == sql::TableFunctionKind::kFileReader) {
      JudgeReader(call);
    } else if (is_unknown && has_extensions_) {
      if (!is_ingress_) JudgeReader(call);
      traits_.volatility = "it calls " + call.name + "(), which may read anything";
    } else if (is_unknown || kind == sql::TableFunctionKind::kEngine) {
      Refuse("refused-function", call.offset,
             fmt::format("the table function {}() is not allowed in a node", call.name),
             is_unknown ? "check its spelling, or add its extension to the flow's extensions" : "");
    }
  }

  void JudgeReader(const sql::TableFunctionCall& call) {
    const bool from_parameters = !call.paths.empty() && call.positional_arguments == 1 &&
                                 std::ranges::all_of(call.paths, [&](const sql::Mention& path) {
                                   return sql_.OriginAt(path.offset) == Origin::kFile;
                                 });
    if (!is_ingress_ && !from_parameters) {
      return Refuse("undeclared-file", call.offset,
                    fmt::format("{}() reads an undeclared file", call.name), FileHint());
    }
    if (call.paths.empty()) traits_.volatility = "it computes the name of a file that it reads";
    traits_.loads |= sql::IsOwnReader(call.name);
    const bool parses_text = call.name.find("parquet") == std::string::npos;
    for (const sql::Mention& path : call.paths) ReadFile(path, parses_text, call.name == "glob");
  }

  void ReadFile(const sql::Mention& path, bool parses_text, bool may_be_absent) {
    const Location where = node_.Blame(sql_.Locate(path.offset));
    std::string connection;
    for (const lang::Binding& binding : node_.code.bindings) {
      const Location& from = binding.location;
      if (from.file == where.file && from.offset == where.offset) connection = binding.connection;
    }
    const bool is_web = path.text.starts_with("http://") || path.text.starts_with("https://");
    if (IsUrl(path.text) && !is_web && connection.empty()) {
      return problems_.AddError(
          "remote-file", where, "only http and https URLs can be read without a connection",
          "for S3, add an s3 connection and set the node's connection parameter");
    }
    const graph::ConnectionEntry* through =
        connection.empty() ? nullptr : &flow_.connections.Get(connection);
    if (const std::optional<graph::Denial> denial = flow_.host->DenyFile(path.text, through))
      return problems_.AddError("outside-flow", where, denial->message, denial->hint);
    traits_.loads |= IsUrl(path.text) || IsOneOf(ExtensionOf(path.text), sql::kWorkbookExtensions);
    traits_.files.push_back({path.text, where, may_be_absent, connection, is_output_});
    traits_.parses_text |= parses_text && is_output_;
  }

  const graph::Flow& flow_;
  const graph::Node& node_;
  const lang::Query& query_;
  const sql::MappedSql& sql_;
  bool is_ingress_;
  bool is_output_;
  bool has_extensions_;
  SqlTraits& traits_;
  Problems& problems_;
};

void JudgeExpression(const lang::Binding& binding, const sql::Facts& facts, Problems& problems) {
  std::string flaw;
  if (facts.syntax_error) {
    flaw = "is not a valid expression: " + facts.syntax_error->text;
  } else if (!facts.only_expressions ||
             facts.ordered != (binding.type == lang::ParameterType::kOrdering)) {
    flaw = "takes an expression, not a query";
  } else if (facts.has_side_effect) {
    flaw = "cannot have a side effect, but it " + facts.volatility;
  } else {
    return;
  }
  problems.AddError("invalid-expression", binding.location,
                    fmt::format("parameter '{}' {}", binding.name, flaw));
}

SqlTraits StartTraits(const graph::Flow& flow, const graph::Node& node, Problems& problems) {
  SqlTraits traits;
  for (const lang::DatabaseRead& read : node.code.reads) {
    Fetch& fetch = traits.fetches.emplace_back();
    if (read.query) fetch.query = JudgeDatabaseQuery(flow, node, read, problems);
    traits.volatility = kReadsDatabase;
  }
  traits.input_reads.resize(node.arguments.inputs.size());
  traits.output_reads.resize(node.outputs().size());
  if (node.cache == false) traits.volatility = "it has cache: false";
  const graph::KindTraits::Code code = node.kind_traits().code;
  if (code != graph::KindTraits::Code::kDuckDbSql) {
    std::ranges::fill(traits.input_reads, 1);
    traits.dynamic_pivots.resize(node.code.queries.size());
    traits.shape = sql::Shape::kArbitrary;
  }
  if (code == graph::KindTraits::Code::kOpaque && !node.cache.has_value())
    traits.volatility = "its code may read a file or the clock, and it lacks cache: true";
  if (node.partitioned && !node.code.reads.empty())
    problems.AddError("invalid-node", node.arguments.location,
                      "a node that reads a database cannot be partitioned");
  if (node.code.exported) traits.volatility = "an export runs every time";
  if (LoadsExtension(node)) traits.volatility = "it loads an extension, which may read anything";
  if (LoadsExtension(node) || !std::ranges::all_of(flow.extensions, sql::IsProvidedExtension)) {
    if (const std::optional<graph::Denial> denial = flow.host->DenyDownloadedExtensions())
      problems.AddError("refused-extension", node.arguments.location, denial->message,
                        denial->hint);
  }
  return traits;
}

}  // namespace

bool SqlTraits::ReadsUrl() const {
  return std::ranges::any_of(files, [](const FileRead& file) { return IsUrl(file.pattern); });
}

std::vector<SqlTraits> Guard(const graph::Flow& flow, std::span<const graph::Node> nodes,
                             const FactsLookup& lookup, Problems& problems) {
  const std::vector<MacroTraits> macros = GuardMacros(flow, lookup, problems);
  std::vector<SqlTraits> traits(nodes.size());
  std::vector<Probe> probes;
  std::deque<sql::MappedSql> rewritten;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].definition == nullptr) continue;
    problems.Blame(nodes[i].id);
    traits[i] = StartTraits(flow, nodes[i], problems);
    const graph::KindTraits::Code code = nodes[i].kind_traits().code;
    if (code == graph::KindTraits::Code::kClusterSql)
      GuardClusterNode(flow, nodes[i], traits[i], problems);
    if (code != graph::KindTraits::Code::kDuckDbSql) continue;
    for (size_t read = 0; read < traits[i].fetches.size(); ++read) {
      const sql::MappedSql& sql = traits[i].fetches[read].query;
      const graph::ConnectionEntry& from =
          flow.connections.Get(nodes[i].code.reads[read].connection);
      if (sql.text().empty() || from.endpoint.value().dialect != sql::Dialect::kDuckDb) continue;
      probes.push_back({i, &rewritten.emplace_back(sql::WithoutDynamicPivots(sql).value_or(sql))});
    }
    for (const lang::Binding& binding : nodes[i].code.bindings) {
      if (!IsExpression(binding)) continue;
      const char* start =
          binding.type == lang::ParameterType::kOrdering ? "SELECT 1 ORDER BY " : "SELECT ";
      rewritten.emplace_back().Write(start + binding.sql.text(), binding.location);
      probes.push_back({.node = i, .sql = &rewritten.back(), .expression = &binding});
    }
    for (const lang::Query& query : nodes[i].code.queries) {
      std::optional<sql::MappedSql> parseable = sql::WithoutDynamicPivots(query.sql);
      traits[i].dynamic_pivots.push_back(parseable.has_value());
      probes.push_back(
          {i, parseable ? &rewritten.emplace_back(std::move(*parseable)) : &query.sql, &query});
    }
  }

  std::vector<std::string> texts;
  texts.reserve(probes.size());
  for (const Probe& probe : probes) texts.push_back(probe.sql->text());
  const std::vector<sql::Facts> facts = lookup(texts);
  std::vector<bool> has_bad_expression(nodes.size());
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    problems.Blame(nodes[probe.node].id);
    if (probe.expression != nullptr) {
      const size_t errors_before = problems.error_count();
      JudgeExpression(*probe.expression, facts[i], problems);
      if (problems.error_count() > errors_before) has_bad_expression[probe.node] = true;
    } else if (probe.query == nullptr) {
      JudgeDuckDbQuery(nodes[probe.node], *probe.sql, facts[i], problems);
    } else if (!has_bad_expression[probe.node]) {
      QueryGuard(flow, nodes[probe.node], probe, traits[probe.node], problems).Judge(facts[i]);
    }
  }
  for (size_t i = 0; i < nodes.size(); ++i) AddMacroTraits(flow, nodes[i], macros, traits[i]);
  problems.Blame({});
  return traits;
}

}  // namespace weir::plan
