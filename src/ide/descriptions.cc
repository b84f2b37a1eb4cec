#include "ide/descriptions.h"

#include <fmt/core.h>

#include "ide/markdown.h"
#include "ide/period_bounds.h"

namespace weir::ide {
namespace {

constexpr size_t kMostColumns = 50;
constexpr size_t kWidestName = 32;
constexpr size_t kLongestValue = 300;

std::string ListColumns(const std::vector<KnownColumn>& columns) {
  const std::span shown(columns.data(), std::min(columns.size(), kMostColumns));
  size_t width = 0;
  for (const KnownColumn& column : shown) width = std::max(width, CountCharacters(column.name));
  std::vector<std::string> lines;
  for (const KnownColumn& column : shown) {
    lines.push_back(column.type.empty()
                        ? column.name
                        : fmt::format("{:{}}  {}", column.name,
                                      std::clamp<size_t>(width, 1, kWidestName), column.type));
    if (!column.description.empty())
      lines.back() += "  -- " + ReplaceAll(Head(column.description, kLongestValue), "\n", " ");
  }
  if (columns.size() > shown.size()) {
    lines.push_back("… " + Counted(columns.size() - shown.size(), "more column"));
  }
  return CodeBlock(Join(lines, "\n"), "text");
}

std::string ShowValue(std::string_view value) {
  const std::string_view head = Head(value, kLongestValue);
  return CodeSpan(head) + (head.size() < value.size() ? "…" : "");
}

// As it would be written in YAML.
std::string Spell(const Value& value) {
  if (value.IsNull()) return "null";
  if (value.IsScalar())
    return value.kind == Value::Kind::kText ? '"' + value.text + '"' : value.text;
  std::vector<std::string> items;
  for (size_t i = 0; i < value.items.size(); ++i) {
    items.push_back((value.IsMap() ? value.keys[i].text + ": " : "") + Spell(value.items[i]));
  }
  return value.IsMap() ? "{" + Join(items, ", ") + "}" : "[" + Join(items, ", ") + "]";
}

std::string ListGiven(const GivenValue& given) {
  std::string text = given.value.empty() ? "" : "\n- Value: " + ShowValue(given.value);
  std::vector<std::string> variables;
  for (const std::string& name : given.variables) variables.push_back(CodeSpan("var." + name));
  if (!variables.empty()) text += "\n- Bound to " + Join(variables, ", ");
  return text;
}

}  // namespace

std::string DescribeInput(const std::string& name, const NodeContext& context) {
  const std::string title = "**Input** " + CodeSpan(name);
  const KnownTable* input = FindNamed(context.inputs, name);
  if (input == nullptr || input->from.empty()) return title + "\n\nIt is not connected.";
  const std::string text = title + " from " + CodeSpan(input->from) + "\n\n" +
                           (input->description.empty() ? "" : Prose(input->description) + "\n\n");
  if (input->columns.empty()) return text + "Its columns are not known yet.";
  return text + ListColumns(input->columns) +
         (input->origin == KnownTable::Origin::kDescribed
              ? "\n\nDescribed from the upstream code, which has no result yet."
              : "");
}

std::string DescribeOutput(const std::string& name, const NodeContext& context) {
  const KnownTable* output = FindNamed(context.outputs, name);
  const bool is_known = output != nullptr && !output->columns.empty();
  return "**Output** " + CodeSpan(name) + " of this node" +
         (is_known ? "\n\n" + ListColumns(output->columns) : "");
}

std::string DescribeParameter(const lang::Parameter& parameter, const NodeContext& context) {
  std::string text = "**Parameter** " + CodeSpan(parameter.name) + "\n";
  if (!parameter.written_type.empty()) text += "\n- Type: " + CodeSpan(parameter.written_type);
  if (parameter.default_value) {
    text += "\n- Default: " + ShowValue(Spell(*parameter.default_value));
  } else if (parameter.type != lang::ParameterType::kSecret) {
    text += "\n- Required";
  }
  if (const GivenValue* given = FindNamed(context.values, parameter.name))
    text += ListGiven(*given);
  return text;
}

std::string DescribeSlot(const GivenValue& slot) {
  return "**Parameter** " + CodeSpan(slot.name) + "\n" + ListGiven(slot);
}

std::string DescribeTable(const std::string& name, const std::vector<KnownColumn>& columns) {
  return "**Table** " + CodeSpan(name) + (columns.empty() ? "" : "\n\n" + ListColumns(columns));
}

std::string DescribeName(const std::string& name, const Outline& outline,
                         const NodeContext& context) {
  const lang::Definition& definition = outline.definition();
  if (weir::Contains(outline.Inputs(context), name)) return DescribeInput(name, context);
  if (const lang::Parameter* parameter = definition.FindParameter(name)) {
    return DescribeParameter(*parameter, context);
  }
  for (const PeriodBound& bound : PeriodBounds(outline, context)) {
    if (bound.name == name) return bound.description;
  }
  const bool is_output = !definition.plain && weir::Contains(definition.outputs, name);
  return is_output ? DescribeOutput(name, context) : "";
}

}  // namespace weir::ide
