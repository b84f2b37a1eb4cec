#include "base/yaml.h"

#include <yaml.h>

#include <map>
#include <set>

#include "base/text.h"

namespace weir {
namespace {

using Form = Value::Form;

constexpr int kDeepestNesting = 64;
constexpr size_t kMostAliasedValues = 1'000'000;

Value::Kind KindOfPlain(std::string_view text) {
  if (text.empty() || IsOneOf(text, "~ null")) return Value::Kind::kNull;
  if (IsOneOf(text, "true false")) return Value::Kind::kBoolean;
  return IsNumber(text) && !IsZeroPadded(text) ? Value::Kind::kNumber : Value::Kind::kText;
}

// Long scalars weigh more, so that aliases cannot multiply one either.
size_t Weigh(const Value& value) {
  size_t weight = 1 + value.text.size() / 128;
  for (const Value& key : value.keys) weight += Weigh(key);
  for (const Value& item : value.items) weight += Weigh(item);
  return weight;
}

// For the causes that cannot be seen, or that libyaml's message does not name.
std::string HintFor(std::string_view text, size_t offset) {
  if (text.substr(offset).starts_with('\t')) return "indent with spaces, not tabs";
  if (text.substr(offset).starts_with("```")) return "remove the ``` lines around the text";
  const bool has_odd_space = text.substr(0, offset).find(":\u00A0") != std::string_view::npos;
  return has_odd_space ? "a no-break space follows a colon above; type a plain space there" : "";
}

class YamlReader {
 public:
  YamlReader(const Location& range, Problems& problems)
      : range_(range),
        text_(std::string_view(range.file->text).substr(range.offset, range.length)),
        problems_(problems) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Value ReadDocument() {
    Next();
    Value document;
    document.location = {range_.file, range_.offset, 0};
    if (Next() == YAML_STREAM_END_EVENT) return document;
    Next();
    document = ReadValue(0);
    Next();
    if (Next() != YAML_STREAM_END_EVENT) Stop(Here(), "only one YAML document is allowed");
    return document;
  }

 private:
  [[noreturn]] static void Stop(const Location& where, std::string message, std::string hint = {}) {
    throw Error(Error::Kind::kRefused,
                {Diagnose("yaml", where, std::move(message), std::move(hint))});
  }

  // libyaml counts characters. Marks mostly move forward, so the conversion resumes.
  size_t OffsetOf(const yaml_mark_t& mark) {
    if (mark.index < characters_) characters_ = bytes_ = 0;
    bytes_ += Head(text_.substr(bytes_), mark.index - characters_).size();
    characters_ = mark.index;
    return range_.offset + bytes_;
  }

  Location Here() {
    const size_t start = OffsetOf(event_.start_mark);
    return {range_.file, start, OffsetOf(event_.end_mark) - start};
  }

  yaml_event_type_t Next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    const size_t offset = parser_.error == YAML_READER_ERROR
                              ? range_.offset + parser_.problem_offset
                              : OffsetOf(parser_.problem_mark);
    std::string message = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.context != nullptr) message += std::string(" ") + parser_.context;
    Stop({range_.file, offset, 1}, "invalid YAML: " + message, HintFor(range_.file->text, offset));
  }

  Value ReadValue(int depth) {
    Value value;
    value.location = Here();
    if (depth > kDeepestNesting) Stop(value.location, "YAML is nested deeper than 64 levels");
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias(value.location);
    value.begin = static_cast<uint32_t>(value.location.offset);
    EndAt(value.location);

    const yaml_char_t* name = event_.type == YAML_SCALAR_EVENT ? event_.data.scalar.anchor
                              : event_.type == YAML_SEQUENCE_START_EVENT
                                  ? event_.data.sequence_start.anchor
                                  : event_.data.mapping_start.anchor;
    const std::string anchor = name != nullptr ? reinterpret_cast<const char*>(name) : "";
    if (event_.type == YAML_SCALAR_EVENT) {
      const auto& scalar = event_.data.scalar;
      value.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
      value.kind = scalar.plain_implicit != 0 ? KindOfPlain(value.text) : Value::Kind::kText;
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      value.kind = Value::Kind::kList;
      if (event_.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE) value.form = Form::kFlow;
      while (Next() != YAML_SEQUENCE_END_EVENT) value.items.push_back(ReadValue(depth + 1));
    } else {
      if (event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE) value.form = Form::kFlow;
      ReadMap(value, depth);
    }
    // A block ends with its last value, and not where the next one starts.
    if (value.form == Form::kFlow) EndAt(Here());
    value.end = end_;
    if (!anchor.empty()) anchors_[anchor] = Copy(value, value.location);
    return value;
  }

  Value Copy(const Value& value, const Location& where) {
    aliased_ += Weigh(value);
    if (aliased_ > kMostAliasedValues) Stop(where, "YAML aliases expand past 1,000,000 values");
    return value;
  }

  Value ReadAlias(const Location& where) {
    const std::string name = reinterpret_cast<const char*>(event_.data.alias.anchor);
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      Stop(where, "no YAML anchor is named '" + name + "'", "quote a value that starts with *");
    }
    Value value = Copy(anchor->second, where);
    EndAt(where);
    value.form = Form::kAlias;
    value.begin = static_cast<uint32_t>(where.offset);
    value.end = end_;
    return value;
  }

  void EndAt(const Location& last) { end_ = static_cast<uint32_t>(last.offset + last.length); }

  void ReadMap(Value& map, int depth) {
    map.kind = Value::Kind::kMap;
    std::set<std::string> seen;
    std::vector<Value> merged;
    while (Next() != YAML_MAPPING_END_EVENT) {
      Value key = ReadValue(depth + 1);
      if (key.IsMap() || key.IsList()) {
        Stop(map.location, "a YAML key must be a name", "quote a value that starts with {{");
      }
      Next();
      Value item = ReadValue(depth + 1);
      if (key.text == "<<" && item.IsMap()) {
        merged.push_back(std::move(item));
      } else if (key.text == "<<" && item.IsList()) {
        merged.insert(merged.end(), item.items.begin(), item.items.end());
      } else if (!seen.insert(key.text).second) {
        problems_.AddError("duplicate-key", key.location, "'" + key.text + "' is given twice");
      } else {
        map.keys.push_back(std::move(key));
        map.items.push_back(std::move(item));
      }
    }
    for (Value& other : merged) {
      for (size_t i = 0; i < other.keys.size(); ++i) {
        if (!seen.insert(other.keys[i].text).second) continue;
        map.keys.push_back(std::move(other.keys[i]));
        map.items.push_back(std::move(other.items[i]));
      }
    }
  }

  Location range_;
  std::string_view text_;
  Problems& problems_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Value> anchors_;
  size_t aliased_ = 0;
  size_t characters_ = 0;
  size_t bytes_ = 0;
  uint32_t end_ = 0;  // Of the last thing that was read.
};

}  // namespace

std::optional<Value> ParseYaml(const Location& text, Problems& problems) {
  try {
    return YamlReader(text, problems).ReadDocument();
  } catch (const Error& error) {
    problems.Add(error.diagnostics().front());
    return std::nullopt;
  }
}

std::optional<Value> ParseYaml(const SourceFile& file, Problems& problems) {
  return ParseYaml(Location{&file, 0, file.text.size()}, problems);
}

}  // namespace weir
