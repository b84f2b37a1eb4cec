#include "load/yaml/node_notes.h"

#include <optional>
#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::load {
namespace {

void ReadTests(const Value& tests, lang::VariableResolver& variables, lang::ColumnNote& note,
               Problems& problems) {
  for (Value test : tests.IsList() ? tests.items : std::vector{tests}) {
    // To YAML, `unique: warning` is a mapping.
    if (test.keys.size() == 1 && test.items[0].IsScalar())
      test = Value::Text(test.keys[0].text + ": " + test.items[0].text, test.keys[0].location);
    if (!test.IsScalar()) {
      problems.AddError("invalid-rule", test.location, "'tests' is a list of rules",
                        "write tests: [unique, not_null, accepted(a|b)]");
    } else if (const std::optional<Value> text = variables.Resolve(test); text && text->pending) {
      problems.AddError("invalid-rule", test.location,
                        "a rule must be known before the run starts");
    } else if (text) {
      lang::ParseRules(text->text, test.location, note, problems);
    }
  }
}

// A text alone is a description, and a list alone is the tests.
lang::ColumnNote ReadColumnEntry(const Value& name, const Value& entry,
                                 lang::VariableResolver& variables, Problems& problems) {
  lang::ColumnNote note{.name = name.text, .description = entry.text, .location = name.location};
  if (entry.IsList()) ReadTests(entry, variables, note, problems);
  if (!entry.IsMap()) return note;
  const graph::Fields fields(entry, "a column", "description tests", problems);
  if (const Value* description = fields.Scalar("description")) note.description = description->text;
  if (const Value* tests = fields.Any("tests")) ReadTests(*tests, variables, note, problems);
  return note;
}

}  // namespace

void ReadNodeNotes(const graph::Fields& entry, lang::VariableResolver& variables,
                   graph::NodeSpec& node, Problems& problems) {
  if (const Value* description = entry.Any("description")) node.description = description->text;
  for (std::string& tag : entry.Names("tags")) node.tags.push_back(std::move(tag));
  const Value& columns = entry.Map("columns");
  for (size_t i = 0; i < columns.keys.size(); ++i)
    node.columns.push_back(ReadColumnEntry(columns.keys[i], columns.items[i], variables, problems));
}

}  // namespace weir::load
