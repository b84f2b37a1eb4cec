#include "commands/unit_tests/test_files.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "base/yaml.h"
#include "graph/graph.h"
#include "graph/value_fields.h"
#include "lang/literal.h"

namespace weir::commands {
namespace {

class TestReader {
 public:
  TestReader(const graph::Flow& flow, Problems& problems) : flow_(flow), problems_(problems) {}

  std::optional<UnitTest> Read(const Value& entry) {
    const size_t errors = problems_.error_count();
    const graph::Fields fields(entry, "a unit test", "name description node variables given expect",
                               problems_);
    const Value* name = fields.RequiredScalar("name");
    const Value* id = fields.RequiredScalar("node");
    const Value* expect = fields.Any("expect");
    if (entry.IsMap() && (expect == nullptr || (expect->IsMap() && expect->keys.empty())))
      problems_.AddError("missing-key", entry.location, "a unit test needs 'expect'");
    UnitTest test{.variables = fields.Map("variables")};
    CheckVariables(test.variables);
    const std::optional<size_t> node =
        id != nullptr ? index_.FindNode(*id, problems_) : std::nullopt;
    if (!node || !IsTestable(flow_.nodes[*node], id->location)) return std::nullopt;
    test.node = *node;
    ReadGiven(fields.Map("given"), test);
    if (expect != nullptr) ReadExpected(*expect, test);
    if (name == nullptr) return std::nullopt;
    test.name = name->text;
    test.location = name->location;
    if (!names_.emplace(test.node, test.name).second) {
      problems_.AddError("duplicate-test", name->location,
                         fmt::format("'{}' already has a test named '{}'", id->text, test.name));
    }
    return problems_.error_count() == errors ? std::optional(std::move(test)) : std::nullopt;
  }

 private:
  bool IsTestable(const graph::Node& node, const Location& where) {
    const auto refuse = [&](const std::string& cause, std::string hint = {}) {
      problems_.AddError("untestable-node", where,
                         fmt::format("'{}' cannot have a unit test: {}", node.id, cause),
                         std::move(hint));
      return false;
    };
    if (node.outputs().empty()) return refuse("it has no output");
    if (const std::string cluster = node.kind_traits().connection; !cluster.empty())
      return refuse(fmt::format("it runs on '{}'", cluster));
    if (!node.code.reads.empty()) {
      return refuse("it reads " + lang::FullName(node.code.reads[0]),
                    "read the database in a node of its own, and test the one that follows");
    }
    return true;
  }

  void CheckVariables(const Value& variables) {
    std::vector<std::string> names;
    for (const auto& [name, value] : flow_.variables) names.push_back(name);
    for (size_t i = 0; i < variables.keys.size(); ++i) {
      const Value& name = variables.keys[i];
      const Value& value = variables.items[i];
      if (!Contains(names, name.text)) {
        problems_.AddError("unknown-variable", name.location,
                           fmt::format("the flow has no variable '{}'", name.text),
                           Suggest(name.text, names));
      } else if (value.IsList() ? !std::ranges::all_of(value.items, &Value::IsScalar)
                                : !value.IsScalar()) {
        problems_.AddError("invalid-value", name.location,
                           fmt::format("variable '{}' takes a value or a list of them", name.text));
      }
    }
  }

  // Nothing, after an error, when `key` is none of the `names`.
  std::optional<size_t> Find(const Value& key, const std::vector<std::string>& names,
                             const graph::Node& node, const std::string& what) {
    const auto found = std::ranges::find(names, key.text);
    if (found != names.end()) return found - names.begin();
    problems_.AddError("unknown-" + what, key.location,
                       fmt::format("'{}' has no {} '{}'", node.id, what, key.text),
                       Suggest(key.text, names));
    return std::nullopt;
  }

  void CheckRows(const Value& rows, const Value& owner) {
    if (!rows.IsList()) {
      problems_.AddError("invalid-value", rows.IsNull() ? owner.location : rows.location,
                         "rows are a list, not " + lang::Describe(rows),
                         "write [{id: 1}, {id: 2}], or [] for none");
      return;
    }
    for (const Value& row : rows.items) {
      if (row.IsMap()) continue;
      problems_.AddError("invalid-value", row.location,
                         "a row is a mapping of columns to values, not " + lang::Describe(row));
    }
  }

  void ReadGiven(const Value& given, UnitTest& test) {
    const graph::Node& node = flow_.nodes[test.node];
    test.given.resize(node.inputs.size());
    for (size_t i = 0; i < given.keys.size(); ++i) {
      CheckRows(given.items[i], given.keys[i]);
      if (const auto input = Find(given.keys[i], node.arguments.inputs, node, "input"))
        test.given[*input] = given.items[i];
    }
  }

  void ReadExpected(const Value& expect, UnitTest& test) {
    const graph::Node& node = flow_.nodes[test.node];
    if (!expect.IsMap()) {
      CheckRows(expect, expect);
      test.expected.push_back({0, expect});
    }
    for (size_t i = 0; i < expect.keys.size(); ++i) {
      CheckRows(expect.items[i], expect.keys[i]);
      if (const auto output = Find(expect.keys[i], node.outputs(), node, "output"))
        test.expected.push_back({*output, expect.items[i]});
    }
    for (const ExpectedOutput& expected : test.expected) {
      const std::vector<Value>& rows = expected.rows.items;
      const auto is_bare = [](const Value& row) { return row.IsMap() && row.keys.empty(); };
      if (!rows.empty() && std::ranges::all_of(rows, is_bare))
        problems_.AddError("invalid-value", rows[0].location,
                           "these rows name no column to compare");
    }
  }

  const graph::Flow& flow_;
  Problems& problems_;
  graph::NodeIndex index_{flow_};
  std::set<std::pair<size_t, std::string>> names_;
};

}  // namespace

std::vector<UnitTest> ReadUnitTests(const graph::Flow& flow, Sources& sources, Problems& problems) {
  TestReader reader(flow, problems);
  std::vector<UnitTest> tests;
  for (const std::string& name : Glob(flow.file.folder, "tests/*")) {
    if (!IsOneOf(ExtensionOf(name), "yaml yml") || weir::NameOf(name).starts_with('.')) continue;
    const SourceFile* file = sources.Read(flow.file.folder, name, {}, problems);
    const Value document = file != nullptr ? ParseYaml(*file, problems).value_or(Value()) : Value();
    if (!document.IsNull() && !document.IsList()) {
      problems.AddError("invalid-value", document.location,
                        "a file of unit tests is a list, not " + lang::Describe(document),
                        "start each test with '- name:'");
      continue;
    }
    for (const Value& entry : document.items) {
      if (std::optional<UnitTest> test = reader.Read(entry)) tests.push_back(std::move(*test));
    }
  }
  return tests;
}

}  // namespace weir::commands
