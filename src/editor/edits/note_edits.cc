#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "editor/edits/flow_editor.h"
#include "lang/declaration.h"
#include "lang/literal.h"

namespace weir::editor {
namespace {

using DirectiveTest = std::function<bool(const lang::Directive&)>;

// Puts `line` in the place of the directives that `is_replaced` picks. Without any, it goes below
// the last that `comes_after` picks, or else on top. An empty line only removes.
std::string WithDirective(const SourceFile& file, const std::string& line,
                          const DirectiveTest& is_replaced, const DirectiveTest& comes_after) {
  const std::string& text = file.text;
  std::vector<std::pair<size_t, size_t>> removed;
  size_t place = 0;
  for (const sql::Token& token : sql::Lex(text)) {
    if (token.kind != sql::Token::Kind::kDirective || !lang::StartsLine(token, text)) continue;
    const lang::Directive directive = lang::SplitDirective(token, file);
    const size_t end = std::min(text.find('\n', token.offset), text.size() - 1) + 1;
    if (is_replaced(directive)) {
      removed.emplace_back(text.rfind('\n', token.offset) + 1, end);
    } else if (comes_after(directive)) {
      place = end;
    }
  }
  std::string changed = text;
  for (auto range = removed.rbegin(); range != removed.rend(); ++range) {
    changed.erase(range->first, range->second - range->first);
    place = range->first;
  }
  if (line.empty()) return changed;
  const std::string newline = text.find("\r\n") != std::string::npos ? "\r\n" : "\n";
  const bool starts_line = place == 0 || changed[place - 1] == '\n';
  return changed.insert(place, (starts_line ? "" : newline) + line + newline);
}

void PutCode(Draft& draft, const SourceFile& file, const std::string& text) {
  const bool has_mark = draft.Text(file.name).value_or("").starts_with("\uFEFF");
  draft.Put(file.name, (has_mark ? "\uFEFF" : "") + text);
}

// With one line for the column, or with none when `note` is empty.
std::string WithColumn(const graph::Node& node, const std::string& output, const std::string& name,
                       const std::string& note) {
  const lang::Definition& definition = *node.definition;
  const auto is_note_of = [&](const lang::Directive& directive, bool of_any_column) {
    return std::ranges::any_of(definition.columns, [&](const lang::ColumnNote& it) {
      return it.location.offset == directive.argument_location.offset &&
             directive.name == "column" &&
             (it.output.empty() ? definition.outputs[0] : it.output) == output &&
             (of_any_column || SameWord(it.name, name));
    });
  };
  return WithDirective(
      *definition.file, note.empty() ? "" : "-- @column " + note,
      [&](const lang::Directive& it) { return is_note_of(it, false); },
      [&](const lang::Directive& it) {
        return is_note_of(it, true) || (it.name == "output" && it.argument == output) ||
               (definition.plain && IsOneOf(it.name, "label description tags"));
      });
}

std::vector<std::string> CheckedRules(const Value& rules, const std::string& column) {
  Problems problems;
  lang::ColumnNote note{.name = column};
  for (const Value& rule : rules.items) lang::ParseRules(rule.text, {}, note, problems);
  if (problems.HasErrors()) throw Error::Refused(problems.all()[0].message, problems.all()[0].hint);
  std::vector<std::string> texts;
  for (const lang::WrittenRule& rule : note.rules) texts.push_back(rule.text);
  return texts;
}

}  // namespace

bool FlowEditor::HasOwnSql(const graph::Flow& flow, const graph::Node* node, const Value& entry) {
  return node != nullptr && !node->built_in && node->definition->language == nullptr &&
         entry.Find("template") == nullptr && CountUsers(flow, node->definition) == 1;
}

void FlowEditor::SetColumn(const Value& edit) {
  const std::string& id = edit["node"].text;
  const std::string& name = edit["name"].text;
  const std::string description(Trim(edit["description"].text));
  CanvasFile canvas_file = Open(ParentOf(id));
  const Value entry = canvas_file.EntryOf(LocalId(id));
  const graph::Flow flow = Load();
  const graph::Node* node = FindCoded(flow, id);
  if (node == nullptr || node->outputs().empty() || name.empty())
    throw Error::Refused(fmt::format("'{}' has no column '{}'", id, name));
  const std::string output = edit["output"].text.empty() ? node->outputs()[0] : edit["output"].text;
  if (!Contains(node->outputs(), output))
    throw Error::Refused(fmt::format("'{}' has no output '{}'", id, output));
  std::vector<std::string> rules = CheckedRules(edit["rules"], name);

  std::string key = output == node->outputs()[0] ? name : output + "." + name;
  bool is_in_entry = false;
  for (const Value& written : entry["columns"].keys) {
    if (!SameWord(written.text, key)) continue;
    key = written.text;
    is_in_entry = true;
  }
  const bool is_empty = rules.empty() && description.empty();
  if (HasOwnSql(flow, node, entry)) {
    const std::string note =
        is_empty || is_in_entry ? "" : lang::WriteColumnNote(name, rules, description);
    PutCode(draft_, *node->definition->file, WithColumn(*node, output, name, note));
    if (!is_in_entry) return;
  } else {
    // Those of code that others run too stay there.
    for (const lang::ColumnNote& shared : node->definition->columns) {
      for (const lang::WrittenRule& rule : shared.rules) {
        if (SameWord(shared.name, name)) std::erase(rules, rule.text);
      }
    }
  }
  Value column;
  if (!description.empty()) column.Put("description") = Value::Text(description);
  for (const std::string& rule : rules) {
    if (!column["tests"].IsList()) column.Put("tests") = Value::List();
    column.Put("tests").items.push_back(Value::Text(rule));
  }
  SetInMap(canvas_file.yaml, canvas_file.Entry(LocalId(id)) / "columns", key, column);
  canvas_file.Keep();
}

void FlowEditor::SetNote(const Value& edit) {
  const std::string& id = edit["node"].text;
  const std::string& key = edit["name"].text;
  CanvasFile canvas_file = Open(ParentOf(id));
  const Value entry = canvas_file.EntryOf(LocalId(id));
  Value value = Value::Text(std::string(Trim(edit["value"].text)));
  std::string text = value.text;
  if (key == "tags") {
    value = edit["value"].IsNull() ? Value::List() : Value::List(lang::ListItems(edit["value"]));
    std::vector<std::string> tags;
    for (const Value& tag : value.items) tags.push_back(RequireName(tag.text));
    text = Join(tags, ", ");
  }
  const graph::Flow flow = Load();
  const graph::Node* node = FindCoded(flow, id);
  const bool is_in_entry = entry.Find(key) != nullptr;
  if (HasOwnSql(flow, node, entry)) {
    const std::string line =
        fmt::format("-- @{} {}", key, ReplaceAll(ReplaceAll(text, "\r", ""), "\n", " "));
    PutCode(draft_, *node->definition->file,
            WithDirective(
                *node->definition->file, text.empty() || is_in_entry ? "" : line,
                [&](const lang::Directive& it) { return it.name == key; },
                [&](const lang::Directive& it) { return IsOneOf(it.name, "label description"); }));
    if (!is_in_entry) return;
  }
  canvas_file.yaml.Set(canvas_file.Entry(LocalId(id)) / key, text.empty() ? Value() : value);
  canvas_file.Keep();
}

}  // namespace weir::editor
