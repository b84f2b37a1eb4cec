#include "editor/edits/respelling.h"

#include <string_view>
#include <utility>

#include "base/text.h"
#include "editor/edits/yaml_text.h"

namespace weir::editor {

Respelling::Respelling(Draft& draft, const std::string& path, std::string from, std::string to)
    : draft_(draft), file_{path}, from_(std::move(from)), to_(std::move(to)) {
  try {
    file_.text = draft.Text(path).value_or("");
  } catch (const Error&) {
    // Nothing can have read a name from it either.
  }
  if (file_.text.starts_with("\uFEFF")) byte_order_mark_ = "\uFEFF";
  file_.text.erase(0, byte_order_mark_.size());
}

void Respelling::Change(const Value& value) {
  if (!value.IsScalar() || value.text != from_ || value.location.file != &file_) return;
  std::string_view written =
      Trim(std::string_view(file_.text).substr(value.location.offset, value.location.length));
  // An anchor or a tag may come before it.
  while (written.starts_with('&') || written.starts_with('!'))
    written = Trim(written.substr(std::min(written.find_first_of(" \t\r\n"), written.size())));
  if (!written.empty())
    lengths_[static_cast<size_t>(written.data() - file_.text.data())] = written.size();
}

void Respelling::Keep() {
  if (lengths_.empty()) return;
  std::string text = file_.text;
  const std::string quoted = QuotedYaml(to_);
  const bool fits_single_quotes = quoted == '"' + to_ + '"' && !Contains(to_, '\'');
  for (const auto& [at, length] : lengths_) {
    const char first = text[at];
    text.replace(at, length,
                 first == '\'' && fits_single_quotes ? "'" + to_ + "'"
                 : first == '\'' || first == '"'     ? quoted
                                                     : InlineYaml(Value::Text(to_)));
  }
  draft_.Put(file_.name, byte_order_mark_ + text);
}

}  // namespace weir::editor
