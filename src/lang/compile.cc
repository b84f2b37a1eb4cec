#include "lang/compile.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "lang/write_statement.h"

namespace weir::lang {
namespace {

void CheckParameterNames(const Definition& definition, const Value& values, Problems& problems) {
  for (const Value& key : values.keys) {
    if (definition.FindParameter(key.text) != nullptr) continue;
    std::vector<std::string> names;
    for (const Parameter& parameter : definition.parameters) names.push_back(parameter.name);
    problems.AddError("unknown-parameter", key.location,
                      fmt::format("{} has no parameter '{}'", definition.file->name, key.text),
                      Suggest(key.text, names));
  }
}

// The node's own value, or else the default.
const Value* ValueFor(const Parameter& parameter, const Value& values) {
  static const Value no_secret = Value::Text("");
  const Value* given = values.Find(parameter.name);
  const bool cleared = given != nullptr && parameter.type == ParameterType::kNumber &&
                       !parameter.is_list && given->IsScalar() && Trim(given->text).empty();
  if (given != nullptr && !cleared) return given;
  if (parameter.default_value) return &*parameter.default_value;
  return parameter.type == ParameterType::kSecret ? &no_secret : nullptr;
}

// Nothing when the parameter names a connection that cannot be used.
std::optional<Root> RootOf(const Parameter& parameter, const Definition& definition,
                           const Value& values, const RootFinder& find_root,
                           VariableResolver& variables, Problems& problems) {
  const bool is_connection = parameter.type == ParameterType::kConnection;
  const bool has_connection = !parameter.arguments.empty() &&
                              Contains(std::array{ParameterType::kFile, ParameterType::kDestination,
                                                  ParameterType::kSecret, ParameterType::kQuery},
                                       parameter.type);
  const Parameter* source = is_connection    ? &parameter
                            : has_connection ? definition.FindParameter(parameter.arguments[0])
                                             : nullptr;
  const Value* written = source != nullptr ? ValueFor(*source, values) : nullptr;
  const std::optional<Value> name = written != nullptr ? variables.Resolve(*written) : Value();
  if (!name) return std::nullopt;
  if (name->text.empty()) return Root();
  if (name->pending) {
    problems.AddError("invalid-value", name->location,
                      "a connection must be known before the run starts");
    return std::nullopt;
  }
  // A connection is used as its paths are; one without any is read.
  const bool to_write = std::ranges::any_of(definition.parameters, [&](const Parameter& other) {
    return other.type == ParameterType::kDestination &&
           (is_connection ? Contains(other.arguments, parameter.name) : &other == &parameter);
  });
  const bool inserts =
      is_connection && std::ranges::any_of(definition.blocks, [&](const Block& block) {
        return InsertsInto(block, parameter.name);
      });
  return find_root(*name, to_write || inserts);
}

std::vector<Binding> BindAll(const Definition& definition, const Arguments& arguments,
                             const RootFinder& find_root, VariableResolver& variables,
                             Problems& problems) {
  std::vector<Binding> bindings;
  const Value& values = arguments.values;
  if (definition.plain) {
    for (size_t i = 0; i < values.keys.size(); ++i) {
      // A slot without a value keeps its place, so that later `?` keep theirs.
      bindings.push_back(
          BindSlot(values.keys[i].text, values.items[i], arguments.engine, variables)
              .value_or(*BindSlot(values.keys[i].text, {}, arguments.engine, variables)));
    }
    return bindings;
  }
  CheckParameterNames(definition, values, problems);
  for (const Parameter& parameter : definition.parameters) {
    if (const Value* value = ValueFor(parameter, values)) {
      const std::optional<Root> root =
          RootOf(parameter, definition, values, find_root, variables, problems);
      std::optional<Binding> binding =
          root ? Bind(parameter, *value, *root, arguments.engine, variables, problems)
               : std::nullopt;
      if (binding) bindings.push_back(std::move(*binding));
    } else if (parameter.type != ParameterType::kInvalid) {
      problems.AddError("missing-parameter", arguments.location,
                        fmt::format("parameter '{}' needs a value", parameter.name),
                        fmt::format("add params: {{{}: …}} to this node", parameter.name));
    }
  }
  return bindings;
}

// In another language, each output comes from all of the code and all of the inputs.
Query WholeFile(const Block& block, const Arguments& arguments) {
  Query query{&block};
  query.sql.Copy({block.location.file, 0, block.location.file->text.size()});
  for (size_t i = 0; i < arguments.inputs.size(); ++i)
    query.tables.push_back({arguments.inputs[i], TableName::Kind::kInput, i});
  return query;
}

int RunOrder(const Query& query) {
  const Block::Kind kind = query.block->kind;
  return kind == Block::Kind::kOutput ? 0 : kind == Block::Kind::kWrite ? 2 : 1;
}

}  // namespace

std::string FullName(const DatabaseRead& read) {
  if (read.query) return "a query on " + read.connection;
  return read.connection + "." + (read.schema.empty() ? "" : read.schema + ".") + read.table;
}

CompiledNode Compile(const Definition& definition, const Arguments& arguments,
                     const RootFinder& find_root, VariableResolver& variables, Problems& problems) {
  CompiledNode node;
  node.bindings = BindAll(definition, arguments, find_root, variables, problems);
  const Scope scope{definition,       arguments.inputs, node.bindings, node.reads,
                    arguments.engine, arguments.own,    arguments.name};
  for (const Block& block : definition.blocks) {
    if (definition.language != nullptr) node.queries.push_back(WholeFile(block, arguments));
    if (block.tokens.empty()) continue;
    if (block.kind == Block::Kind::kWrite) {
      CompileWrite(block, scope, node, problems);
    } else if (std::optional<Query> query = Render(block, block.tokens, scope, problems)) {
      node.queries.push_back(std::move(*query));
    }
  }
  std::ranges::stable_sort(node.queries, {}, RunOrder);
  return node;
}

}  // namespace weir::lang
