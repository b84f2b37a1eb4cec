#include "load/extract/toml.h"

// Some of its assertions fail on bad input, just before the check that reports it.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include "base/text.h"

namespace weir::load {
namespace {

class Converter {
 public:
  explicit Converter(const SourceFile& file) : file_(file) {
    for (size_t i = 0; i < file.text.size(); ++i) {
      if (file.text[i] == '\n') line_starts_.push_back(i + 1);
    }
  }

  Location Locate(const toml::source_region& region) const {
    const size_t begin = OffsetOf(region.begin);
    return {&file_, begin, std::max(begin, OffsetOf(region.end)) - begin};
  }

  Value Convert(const toml::node& node) const {
    Value value{.location = Locate(node.source())};
    if (const toml::table* table = node.as_table()) {
      value.kind = Value::Kind::kMap;
      for (const auto& [key, item] : *table) {
        value.keys.push_back(Value::Text(std::string(key.str()), Locate(key.source())));
        value.items.push_back(Convert(item));
      }
    } else if (const toml::array* array = node.as_array()) {
      value.kind = Value::Kind::kList;
      for (const toml::node& item : *array) value.items.push_back(Convert(item));
    } else if (const auto* integer = node.as_integer()) {
      value.kind = Value::Kind::kNumber;
      value.text = std::to_string(integer->get());
    } else {
      value.kind = node.is_boolean() ? Value::Kind::kBoolean : Value::Kind::kText;
      value.text = node.value_or(file_.text.substr(value.location.offset, value.location.length));
    }
    return value;
  }

 private:
  // Lines and columns count from 1, and columns count characters.
  size_t OffsetOf(const toml::source_position& position) const {
    if (!position || position.line > line_starts_.size()) return position ? file_.text.size() : 0;
    const size_t start = line_starts_[position.line - 1];
    return start + Head(std::string_view(file_.text).substr(start), position.column - 1).size();
  }

  const SourceFile& file_;
  std::vector<size_t> line_starts_ = {0};
};

// toml++ limits the nesting of brackets, but not that of a dotted key, which would exhaust the
// stack.
std::optional<size_t> FindLongKey(std::string_view text) {
  constexpr size_t kMostDots = 200;
  size_t dots = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') dots = 0;
    if (text[i] == '.' && ++dots > kMostDots) return i;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> ParseToml(const SourceFile& file, Problems& problems) {
  if (const std::optional<size_t> offset = FindLongKey(file.text)) {
    Diagnostic problem =
        Diagnose("syntax", {&file, *offset, 1}, "a line may have at most 200 dots");
    problem.source_line.clear();  // It may hold a secret.
    problems.Add(std::move(problem));
    return std::nullopt;
  }
  const Converter converter(file);
  try {
    return converter.Convert(toml::parse(file.text));
  } catch (const toml::parse_error& error) {
    Diagnostic problem =
        Diagnose("syntax", converter.Locate(error.source()), std::string(error.description()));
    if (problem.source_line.find('\\') != std::string::npos) {
      problem.hint = "write a text with backslashes in 'single quotes'";
    }
    problem.source_line.clear();
    problems.Add(std::move(problem));
    return std::nullopt;
  }
}

}  // namespace weir::load
