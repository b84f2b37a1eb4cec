#include "ide/directive_completion.h"

#include <fmt/core.h>

#include "ide/shortlist.h"
#include "lang/declaration.h"
#include "lang/literal.h"

namespace weir::ide {
namespace {

std::string QuoteYaml(std::string_view text) {
  return '"' + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

class DirectiveCompleter {
 public:
  DirectiveCompleter(const Outline& outline, const TextCursor& cursor, const NodeContext& context)
      : definition_(outline.definition()),
        context_(context),
        text_(outline.text().substr(0, cursor.name.end)),
        start_(cursor.name.start),
        offset_(cursor.offset) {}

  Completions Complete() const {
    const size_t name_end = WordEnd(text_, start_);
    if (offset_ <= name_end) return Names(name_end);
    const std::string_view name = text_.substr(start_, name_end - start_);
    const size_t colon = text_.find(':', name_end);
    if (name == "column" && colon >= offset_)
      return ColumnNames(name_end, std::min(colon, text_.size()));
    if (colon >= offset_) return {};
    if (name == "column") return Rules(colon);
    if (name == "test") return Severities(colon);
    if (name != "param") return {};

    // An `=` inside the brackets of choice(=|<>) starts no default.
    const size_t open = text_.find_first_of("(=", colon);
    const bool has_brackets = open != std::string_view::npos && text_[open] == '(';
    const size_t close = has_brackets ? text_.find(')', open) : colon;
    const size_t equals = text_.find('=', close);
    if (equals < offset_) return Defaults(Trim(text_.substr(name_end, colon - name_end)), equals);
    if (has_brackets && open < offset_) {
      return offset_ <= close ? Arguments(colon, open, close) : Completions();
    }
    return Types(colon, std::min(equals, text_.size()));
  }

 private:
  // Offers `items` for what stands between `mark` and `end`, a space away from the mark.
  Completions After(size_t mark, size_t end, std::vector<Completion> items) const {
    const size_t start = std::min(text_.find_first_not_of(" \t", mark + 1), offset_);
    while (end > offset_ && (text_[end - 1] == ' ' || text_[end - 1] == '\t')) --end;
    Shortlist list(text_, {start, end}, offset_);
    for (Completion& item : items) {
      item.text = (start == mark + 1 ? " " : "") + (item.text.empty() ? item.label : item.text);
      list.Add(std::move(item));
    }
    return std::move(list).Finish();
  }

  Completions Names(size_t end) const {
    Shortlist list(text_, {start_, end}, offset_);
    for (const lang::DirectiveRule& rule : lang::DirectiveRules()) {
      const std::string name(rule.name);
      const bool needs_space = end == text_.size() && !rule.argument.empty();
      list.Add({Completion::Kind::kDirective, name, std::string(rule.summary),
                name + (needs_space ? " " : "")});
    }
    return std::move(list).Finish();
  }

  Completions ColumnNames(size_t start, size_t end) const {
    std::vector<Completion> columns;
    for (const KnownTable& output : context_.outputs) {
      for (const KnownColumn& column : output.columns)
        columns.push_back({Completion::Kind::kColumn, column.name, column.type,
                           IsIdentifier(column.name) ? column.name : lang::QuoteName(column.name)});
    }
    return After(start - 1, end, std::move(columns));
  }

  // Not among a rule's arguments, nor in the description.
  Completions Rules(size_t colon) const {
    const std::string_view before = text_.substr(colon, offset_ - colon);
    if (std::ranges::count(before, '(') != std::ranges::count(before, ')') || Contains(before, '"'))
      return {};
    const size_t mark = colon + before.find_last_of(":,");
    if (mark > colon && text_[mark] == ':')
      return After(mark, WordEnd(text_, offset_),
                   {{Completion::Kind::kValue, "warning", "Wrong rows are only reported"}});
    std::vector<Completion> rules;
    for (const lang::RuleForm& form : lang::RuleForms())
      rules.push_back({Completion::Kind::kValue, std::string(form.word), std::string(form.summary),
                       std::string(form.example)});
    return After(mark, WordEnd(text_, offset_), std::move(rules));
  }

  Completions Severities(size_t colon) const {
    return After(colon, text_.size(),
                 {{Completion::Kind::kValue, "error", "Wrong rows fail the node"},
                  {Completion::Kind::kValue, "warning", "Wrong rows are only reported"}});
  }

  Completions Types(size_t colon, size_t end) const {
    std::vector<Completion> types;
    std::vector<Completion> lists;
    for (const lang::TypeRule& rule : lang::TypeRules()) {
      std::vector<std::string> arguments = lang::TypeArguments(rule, definition_);
      if (rule.argument == lang::TypeRule::Argument::kChoices) {
        arguments = {rule.type == lang::ParameterType::kKeyword ? "asc|desc" : "a|b"};
      }
      if (arguments.empty()) arguments.emplace_back();
      for (const std::string& argument : arguments) {
        const std::string type =
            argument.empty() ? std::string(rule.name) : fmt::format("{}({})", rule.name, argument);
        types.push_back({Completion::Kind::kType, type, std::string(rule.summary)});
        if (rule.may_be_listed)
          lists.push_back({Completion::Kind::kType, "list<" + type + ">", "A list"});
      }
    }
    types.insert(types.end(), lists.begin(), lists.end());
    return After(colon, end, std::move(types));
  }

  Completions Arguments(size_t colon, size_t open, size_t close) const {
    std::string_view type = Trim(text_.substr(colon + 1, open - colon - 1));
    if (type.starts_with("list<")) type = Trim(type.substr(5));
    const size_t start = std::min(text_.find_first_not_of(" \t", open + 1), offset_);
    Shortlist list(text_, {start, WordEnd(text_, offset_)}, offset_);
    for (const lang::TypeRule& rule : lang::TypeRules()) {
      if (rule.name != type) continue;
      const bool is_input = rule.argument == lang::TypeRule::Argument::kInput;
      for (const std::string& name : lang::TypeArguments(rule, definition_)) {
        list.Add({is_input ? Completion::Kind::kTable : Completion::Kind::kParameter, name,
                  is_input ? "input" : "parameter",
                  name + (close == std::string_view::npos ? ")" : "")});
      }
    }
    return std::move(list).Finish();
  }

  // A default that is half typed makes its parameter invalid, so the type is read without it.
  Completions Defaults(std::string_view name, size_t equals) const {
    const auto start = static_cast<size_t>(name.data() - text_.data());
    Problems ignored;
    const std::optional<lang::Parameter> parameter =
        lang::ParseParameter({definition_.file, start, equals - start}, ignored);
    if (!parameter || parameter->is_list) return {};
    std::vector<Completion> values;
    const auto add = [&](const std::string& value, const std::string& detail) {
      values.push_back({Completion::Kind::kValue, value, detail, QuoteYaml(value)});
    };
    const lang::ParameterType type = parameter->type;
    if (type == lang::ParameterType::kConnection) {
      for (const KnownConnection& known : context_.connections) add(known.name, known.type);
      values.push_back({Completion::Kind::kValue, "\"\"", "The project's own files"});
    } else if (type == lang::ParameterType::kBoolean) {
      values = {{Completion::Kind::kValue, "true"}, {Completion::Kind::kValue, "false"}};
    } else if (type == lang::ParameterType::kChoice || type == lang::ParameterType::kKeyword) {
      for (const std::string& choice : parameter->arguments) add(choice, "");
    } else if (type == lang::ParameterType::kColumn && !parameter->arguments.empty()) {
      if (const KnownTable* input = FindNamed(context_.inputs, parameter->arguments[0])) {
        for (const KnownColumn& column : input->columns) add(column.name, column.type);
      }
    }
    return After(equals, text_.size(), std::move(values));
  }

  const lang::Definition& definition_;
  const NodeContext& context_;
  std::string_view text_;  // Up to the end of the directive.
  size_t start_;
  size_t offset_;
};

}  // namespace

Completions CompleteDirective(const Outline& outline, const TextCursor& cursor,
                              const NodeContext& context) {
  return DirectiveCompleter(outline, cursor, context).Complete();
}

}  // namespace weir::ide
