#include "editor/edits/yaml_editor.h"

#include <fmt/core.h>

#include <map>

#include "base/text.h"
#include "base/yaml.h"
#include "editor/edits/yaml_text.h"

namespace weir::editor {
namespace {

using Form = Value::Form;
constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr const char* kSpace = " \t\r\n";

// The position of a key or an item; the number of items when there is none.
size_t PositionOf(const Value& parent, const std::string& step) {
  if (parent.IsList())
    return IsNumber(step) ? std::min<size_t>(std::stoul(step), parent.items.size())
                          : parent.items.size();
  return static_cast<size_t>(std::ranges::find(parent.keys, step, &Value::text) -
                             parent.keys.begin());
}

// As opposed to absent, or merged in from an anchor.
bool IsWrittenIn(const Value& parent, const std::string& step) {
  const size_t at = PositionOf(parent, step);
  if (at == parent.items.size() || parent.form == Form::kAlias) return false;
  return parent.IsList() ||
         (parent.keys[at].begin >= parent.begin && parent.keys[at].end <= parent.end);
}

bool IsCollection(const Value& value) {
  return (value.IsMap() || value.IsList()) && value.form != Form::kAlias;
}

YamlPath Above(const YamlPath& path) {
  return {path.begin(), path.end() - 1};
}

// The bytes of the names and values in it, where a # starts no comment.
void FindScalarSpans(const Value& value, const std::string& text, std::map<size_t, size_t>& spans) {
  if (IsCollection(value)) {
    for (const Value& key : value.keys) FindScalarSpans(key, text, spans);
    for (const Value& item : value.items) FindScalarSpans(item, text, spans);
  } else if (value.begin < value.end) {
    const bool is_block = text[value.begin] == '|' || text[value.begin] == '>';
    spans[is_block ? text.find('\n', value.begin) : value.begin] = value.end;
  }
}

Value& Reach(Value& root, const YamlPath& path) {
  Value* value = &root;
  for (const std::string& step : path) {
    if (value->IsList() && PositionOf(*value, step) == value->items.size()) {
      throw Error(Error::Kind::kRefused,
                  {Diagnose("invalid-value", value->location,
                            fmt::format("'{}' belongs in a mapping, and this is a list", step))});
    }
    value = value->IsList() ? &value->items.at(std::stoul(step)) : &value->Put(step);
  }
  return *value;
}

}  // namespace

YamlPath operator/(YamlPath path, std::string step) {
  path.push_back(std::move(step));
  return path;
}

YamlEditor::YamlEditor(std::string name, std::string text)
    : file_(std::make_unique<SourceFile>(SourceFile{std::move(name)})),
      has_byte_order_mark_(text.starts_with(kByteOrderMark)) {
  if (has_byte_order_mark_) text.erase(0, kByteOrderMark.size());
  if (text.find("\r\n") != std::string::npos) newline_ = "\r\n";
  Parse(std::move(text));
}

std::string YamlEditor::text() const {
  return std::string(has_byte_order_mark_ ? kByteOrderMark : "") + file_->text;
}

void YamlEditor::Parse(std::string text) {
  file_->text = std::move(text);
  Problems problems;
  root_ = ParseYaml(*file_, problems).value_or(Value());
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
}

const Value& YamlEditor::At(const YamlPath& path) const {
  static const Value nothing;
  const Value* value = &root_;
  for (const std::string& step : path) {
    const size_t at = PositionOf(*value, step);
    if (at == value->items.size()) return nothing;
    value = &value->items[at];
  }
  return *value;
}

void YamlEditor::Splice(size_t begin, size_t end, const std::string& text) {
  try {
    Parse(std::string(file_->text).replace(begin, end - begin, ReplaceAll(text, "\n", newline_)));
  } catch (const Error&) {
    Verify(Value::Text("nothing that a file holds"));
  }
}

void YamlEditor::Verify(const Value& expected) {
  if (SameValue(root_, expected)) return;
  throw Error::Refused(
      fmt::format("cannot change this part of {} without changing another", name()),
      "an anchor may share it, or a block of text may end there; edit the file itself");
}

std::string YamlEditor::CommentLines(const Value& entry, size_t begin, size_t end,
                                     size_t margin) const {
  const std::string& text = file_->text;
  std::map<size_t, size_t> scalars;
  FindScalarSpans(entry, text, scalars);
  std::string lines;
  for (size_t at = begin; at < end; ++at) {
    if (const auto scalar = scalars.find(at); scalar != scalars.end()) {
      at = std::max(at, scalar->second - 1);
    } else if (text[at] == '#' && at > 0 && Contains(std::string_view(kSpace), text[at - 1])) {
      lines += std::string(margin, ' ') + text.substr(at, LineEnd(at) - at) + "\n";
      at = LineEnd(at);
    }
  }
  return lines;
}

size_t YamlEditor::LineStart(size_t offset) const {
  return offset == 0 ? 0 : file_->text.rfind('\n', offset - 1) + 1;
}

size_t YamlEditor::LineEnd(size_t offset) const {
  return std::min(file_->text.find_first_of("\r\n", offset), file_->text.size());
}

// Without the line break that a block scalar ends with.
size_t YamlEditor::EndOf(const Value& value) const {
  return value.end == 0 ? 0 : file_->text.find_last_not_of(kSpace, value.end - 1) + 1;
}

size_t YamlEditor::DashOf(const Value& item) const {
  const std::string& text = file_->text;
  size_t line = LineStart(item.begin);
  // The item may start on a line below its dash, after comments.
  while (line > 0 && text[text.find_first_not_of(' ', line)] != '-') line = LineStart(line - 1);
  return text.find('-', line);
}

void YamlEditor::Set(const YamlPath& path, Value value) {
  const Value& old = At(path);
  if (SameValue(old, value)) return;
  if (old.IsMap() && value.IsMap() && old.form != Form::kAlias) {
    std::vector<Value> keys = value.keys;
    keys.insert(keys.end(), old.keys.begin(), old.keys.end());
    for (const Value& key : keys) Set(path / key.text, value[key.text]);
    return;
  }
  if (old.IsList() && value.IsList() && old.form != Form::kAlias &&
      std::ranges::none_of(value.items, &Value::IsNull) &&
      std::ranges::none_of(old.items, &Value::IsNull)) {
    return SetItems(path, value.items);
  }
  Value expected = root_;
  if (Value& parent = Reach(expected, Above(path)); parent.IsList() && value.IsNull()) {
    parent.items.erase(parent.items.begin() + std::stol(path.back()));
  } else {
    Reach(expected, path) = std::move(value);
  }
  // The change is written at the deepest value that has a text of its own.
  YamlPath written = {path[0]};
  while (written.size() < path.size() && IsWrittenIn(At(Above(written)), written.back()) &&
         IsCollection(At(written))) {
    written.push_back(path[written.size()]);
  }
  const bool is_shorter = At(Above(path)).items.size() > Reach(expected, Above(path)).items.size();
  if (written == path && IsWrittenIn(At(Above(path)), path.back()) &&
      (is_shorter || Reach(expected, path).IsNull())) {
    Erase(path);
    // A key that was written over a merged one would now get that one's value.
    if (!is_shorter && !At(path).IsNull()) Write(path, {});
  } else {
    Write(written, Reach(expected, written));
  }
  Verify(expected);
}

// The items that stay keep their lines, and so their comments.
void YamlEditor::SetItems(const YamlPath& path, const std::vector<Value>& items) {
  for (size_t at = 0; at < items.size();) {
    const std::vector<Value>& old = At(path).items;
    const auto is_wanted = [&](const Value& item) { return SameValue(item, items[at]); };
    if (at == old.size()) {
      Append(path, items[at++]);
    } else if (std::any_of(old.begin() + static_cast<ptrdiff_t>(at) + 1, old.end(), is_wanted) &&
               !is_wanted(old[at])) {
      Set(path / std::to_string(at), {});
    } else {
      Set(path / std::to_string(at), items[at]);
      ++at;
    }
  }
  while (At(path).items.size() > items.size()) Set(path / std::to_string(items.size()), {});
}

void YamlEditor::Write(const YamlPath& path, const Value& value) {
  if (IsWrittenIn(At(Above(path)), path.back())) return Overwrite(path, value);
  Insert(Above(path), path.back(), value);
}

void YamlEditor::Overwrite(const YamlPath& path, const Value& value) {
  const Value& parent = At(Above(path));
  const Value& old = At(path);
  const bool is_block = IsCollection(old) && old.form == Form::kBlock;
  if (parent.IsList() || (!is_block && old.begin < old.end)) {
    // A block of text may have a comment on its first line.
    const std::string first = file_->text.substr(old.begin, LineEnd(old.begin) - old.begin);
    const size_t comment =
        first.starts_with('|') || first.starts_with('>') ? first.find(" #") : std::string::npos;
    return Splice(old.begin, EndOf(old),
                  InlineYaml(value) + first.substr(std::min(comment, first.size())));
  }
  const Value& key = parent.keys[PositionOf(parent, path.back())];
  const size_t colon = file_->text.find(':', key.end);
  const size_t end = is_block ? LineEnd(EndOf(old)) : std::max(colon + 1, EndOf(old));
  std::string comments = CommentLines(old, colon + 1, end, key.begin - LineStart(key.begin));
  if (!comments.empty()) comments = " " + std::string(Trim(comments));
  Splice(colon + 1, end, " " + InlineYaml(value) + comments);
}

void YamlEditor::Insert(const YamlPath& path, const std::string& key, const Value& value) {
  const Value& map = At(path);
  const std::string name = InlineYaml(Value::Text(key)) + ":";
  if (map.form == Form::kFlow) {
    size_t last = 0;
    for (const Value& own : map.keys) {
      if (IsWrittenIn(map, own.text))
        last = std::max(last, EndOf(map.items[PositionOf(map, own.text)]));
    }
    const size_t at = last > 0 ? last : file_->text.find('{', map.begin) + 1;
    const bool is_empty = map.keys.empty();
    const std::string entry = name + " " + InlineYaml(value);
    return Splice(at, at, last > 0 ? ", " + entry : is_empty ? entry : entry + ", ");
  }
  size_t indent = map.IsMap() ? map.begin - LineStart(map.begin) : 0;
  for (const Value& own : map.keys) {
    if (IsWrittenIn(map, own.text)) indent = own.begin - LineStart(own.begin);
  }
  const std::string margin(indent, ' ');
  const bool is_section = path.empty() && value.IsMap();
  const std::string entry =
      margin + name +
      (is_section ? "\n  " + margin + BlockYaml(value, indent + 2) : " " + InlineYaml(value));
  const std::string& text = file_->text;
  if (map.IsMap()) return Splice(LineEnd(EndOf(map)), LineEnd(EndOf(map)), "\n" + entry);
  Splice(text.size(), text.size(),
         (text.empty() || text.ends_with('\n') ? "" : "\n") + entry + "\n");
}

void YamlEditor::Erase(const YamlPath& path) {
  const std::string& text = file_->text;
  const Value& parent = At(Above(path));
  const size_t at = PositionOf(parent, path.back());
  const bool is_flow = parent.form == Form::kFlow;
  size_t begin = parent.IsMap() ? parent.keys[at].begin
                 : is_flow      ? At(path).begin
                                : DashOf(At(path));
  size_t end = EndOf(At(path));
  const size_t margin = begin - LineStart(begin);
  const auto skip_spaces = [&](size_t from) {
    return std::min(text.find_first_not_of(" \t", from), text.size());
  };
  if (is_flow && text[skip_spaces(end)] == ',') {
    end = skip_spaces(skip_spaces(end) + 1);
  } else if (const size_t before = text.find_last_not_of(" \t", begin - 1);
             is_flow && text[before] == ',') {
    begin = before;
  }
  const bool starts_line = skip_spaces(LineStart(begin)) == begin;
  const bool takes_lines = starts_line && (!is_flow || skip_spaces(end) == LineEnd(end));
  std::string comments =
      parent.IsMap() ? CommentLines(parent, begin, is_flow ? end : LineEnd(end), margin) : "";
  if (!takes_lines && !comments.empty())
    comments = (is_flow ? " " : "") + comments.substr(margin) + std::string(margin, ' ');
  if (takes_lines) {
    begin = LineStart(begin);
    end = std::min(LineEnd(end) + newline_.size(), text.size());
    // One of the blank lines around it goes with it.
    const bool follows_blank =
        std::string_view(text).substr(0, begin).ends_with(newline_ + newline_);
    if (follows_blank && LineEnd(end) == end && comments.empty()) begin -= newline_.size();
  } else if (!is_flow) {
    end = std::min(text.find_first_not_of(kSpace, LineEnd(end)), text.size());  // After a dash.
  }
  const Value empty{.kind = parent.kind};
  Splice(begin, end, comments);
  if (path.size() > 1 && At(Above(path)).IsNull()) Overwrite(Above(path), empty);
}

void YamlEditor::Append(const YamlPath& path, Value item) {
  if (!IsCollection(At(path))) Set(path, Value::List(At(path).items));
  Value expected = root_;
  const Value& added = Reach(expected, path).items.emplace_back(std::move(item));
  const Value& list = At(path);
  const Value& parent = At(Above(path));
  const auto lines = [&](size_t indent, bool is_flow) {
    return "\n" + std::string(indent, ' ') + "- " +
           (is_flow || !added.IsMap() ? InlineYaml(added) : BlockYaml(added, indent + 2));
  };
  if (list.items.empty() && parent.form == Form::kBlock && parent.IsMap()) {
    const Value& key = parent.keys[PositionOf(parent, path.back())];
    const size_t colon = file_->text.find(':', key.end);
    const std::string comment = file_->text.substr(list.end, LineEnd(list.end) - list.end);
    Splice(colon + 1, LineEnd(list.end),
           comment + lines(key.begin - LineStart(key.begin) + 2, false));
  } else if (list.form != Form::kBlock) {
    const size_t at = list.items.empty() ? list.end - 1 : EndOf(list.items.back());
    Splice(at, at, (list.items.empty() ? "" : ", ") + InlineYaml(added));
  } else {
    const Value& last = list.items.back();
    const size_t line = LineStart(DashOf(last));
    const bool is_spaced =
        list.items.size() > 1 &&
        std::string_view(file_->text).substr(0, line).ends_with(newline_ + newline_);
    Splice(LineEnd(EndOf(last)), LineEnd(EndOf(last)),
           (is_spaced ? "\n" : "") + lines(DashOf(last) - line, last.form == Form::kFlow));
  }
  Verify(expected);
}

std::string YamlEditor::Cut(const YamlPath& path) {
  const Value item = At(path);
  const std::string& text = file_->text;
  std::string lines = "  - " + InlineYaml(item) + "\n";
  if (At(Above(path)).form == Form::kBlock) {
    const size_t dash = LineStart(DashOf(item));
    const size_t at = PositionOf(At(Above(path)), path.back());
    const size_t earliest = at == 0 ? 0 : EndOf(At(Above(path)).items[at - 1]);
    size_t top = dash;
    while (top > 0 && LineStart(top - 1) > earliest &&
           text[text.find_first_not_of(' ', LineStart(top - 1))] == '#') {
      top = LineStart(top - 1);
    }
    const std::string comments = text.substr(top, dash - top);
    const SourceFile written{
        "", ReplaceAll(text.substr(dash, LineEnd(EndOf(item)) - dash), "\r\n", "\n") + "\n"};
    // Apart from its anchors and from what follows it, the text may mean something else.
    Problems unused;
    const bool stands_alone =
        SameValue(ParseYaml(written, unused).value_or(Value()), Value::List({item}));
    lines =
        ReplaceAll(comments, "\r\n", "\n") +
        (stands_alone ? written.text : text.substr(dash, DashOf(item) - dash) + lines.substr(2));
    Splice(top, dash, "");
  }
  Set(path, {});
  return lines;
}

}  // namespace weir::editor
