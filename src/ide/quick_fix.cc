#include "ide/quick_fix.h"

#include <fmt/core.h>

#include "ide/missing_column.h"
#include "lang/declaration.h"
#include "lang/variables.h"

namespace weir::ide {
namespace {

std::string Between(std::string_view text, char open, char close) {
  const size_t start = text.find(open);
  const size_t end = text.rfind(close);
  return start != std::string_view::npos && end != std::string_view::npos && start < end
             ? std::string(text.substr(start + 1, end - start - 1))
             : "";
}

// The name that a hint of Suggest() proposes; empty when it proposes none.
std::string Proposed(std::string_view hint) {
  return hint.starts_with("did you mean '") ? Between(hint, '\'', '\'') : "";
}

std::string Reference(const std::string& name) {
  return "{{ " + name + " }}";
}

class Fixer {
 public:
  Fixer(const Diagnostic& problem, const Outline& outline)
      : problem_(problem),
        outline_(outline),
        text_(outline.text()),
        range_(RangeOf(problem, text_)),
        token_(outline.TokenAt(range_.start)),
        line_break_(text_.find("\r\n") != std::string_view::npos ? "\r\n" : "\n") {}

  std::vector<QuickFix> Find() && {
    const std::string& code = problem_.code;
    if (code == "missing-semicolon") {
      Add("Add a semicolon", {{{range_.start, range_.start}, ";"}});
    } else if (const std::string column = MissingColumn(problem_); !column.empty()) {
      FixColumn(column);
    } else if (token_ == nullptr) {
      return {};
    } else if (token_->kind == sql::Token::Kind::kDirective) {
      FixDirective();
    } else if (code == "undeclared-reference" || code == "variable-in-definition") {
      FixReference();
    } else if (code == "quoted-reference") {
      Add("Remove the quotes", {Replace(token_->Name())});
    } else if (code == "undeclared-table") {
      FixTable();
    } else if (code == "unbound-parameter") {
      FixPlaceholder();
    } else if ((code == "no-block" || code == "several-statements") &&
               !outline_.definition().plain && !token_->Is("copy insert")) {
      Add("Add -- @output " + FreeOutputName(), {OutputAbove(*token_)});
    }
    return std::move(fixes_);
  }

 private:
  void Add(std::string title, std::vector<TextEdit> edits) {
    fixes_.push_back({std::move(title), std::move(edits)});
  }

  TextEdit Replace(std::string text) const {
    return {{token_->offset, token_->end()}, std::move(text)};
  }
  void ChangeTo(const std::string& text) { Add("Change to " + text, {Replace(text)}); }

  std::string FreeOutputName() const {
    const auto is_taken = [&](const std::string& name) {
      return outline_.Declares(name) || SameWord(name, token_->Name());
    };
    std::string name = "result";
    for (int number = 2; is_taken(name); ++number) name = fmt::format("result_{}", number);
    return name;
  }

  TextEdit OutputAbove(const sql::Token& first, const std::string& declarations = {}) const {
    const bool starts_line = lang::StartsLine(first, text_);
    const size_t at = text_.substr(0, first.offset).find_last_not_of(" \t") + 1;
    return {{at, starts_line ? at : first.offset},
            (starts_line ? "" : line_break_) + declarations + "-- @output " + FreeOutputName() +
                line_break_};
  }

  // Puts a directive after the last of the leading ones that are among `after`.
  std::vector<TextEdit> Insert(const std::string& directive, std::string_view after) const {
    const lang::Definition& definition = outline_.definition();
    if (definition.plain) {
      // Its first directive ends plain SQL, and the query then needs an output.
      if (definition.blocks.empty() || definition.blocks[0].tokens.empty()) return {};
      return {OutputAbove(definition.blocks[0].tokens[0], directive + line_break_)};
    }
    size_t at = 0;
    for (const sql::Token& token : outline_.tokens()) {
      if (token.kind != sql::Token::Kind::kDirective) break;
      const std::string_view name = lang::SplitDirective(token, outline_.file()).name;
      if (IsOneOf(name, "output test message")) break;
      if (IsOneOf(name, after)) at = token.end();
    }
    return {{{at, at}, at == 0 ? directive + line_break_ : line_break_ + directive}};
  }

  // Declares an input when `type` is empty. `use` replaces the token, unless it is empty.
  void Declare(const std::string& name, std::string_view type, const std::string& use = {}) {
    if (!IsIdentifier(name) || outline_.Declares(name)) return;
    std::vector<TextEdit> edits = type.empty()
                                      ? Insert("-- @input " + name, "label description input")
                                      : Insert(fmt::format("-- @param {}: {}", name, type),
                                               token_->kind == sql::Token::Kind::kDirective
                                                   ? "label description input"
                                                   : "label description input param");
    if (edits.empty()) return;
    if (!use.empty()) edits.push_back(Replace(use));
    Add(fmt::format("Declare {} '{}'", type.empty() ? "input" : "parameter", name),
        std::move(edits));
  }

  // Replaces the first `wrong` after `from` in the directive by the name that the hint proposes.
  void Correct(const std::string& wrong, size_t from) {
    const std::string proposed = Proposed(problem_.hint);
    const size_t at = text_.substr(0, token_->end()).find(wrong, from);
    if (proposed.empty() || wrong.empty() || at == std::string_view::npos) return;
    Add("Change to " + proposed, {{{at, at + wrong.size()}, proposed}});
  }

  void FixDirective() {
    const std::string& code = problem_.code;
    const std::string proposed = Proposed(problem_.hint);
    if (code == "unknown-directive" && !proposed.empty()) {
      Add("Change to @" + proposed, {{range_, "@" + proposed}});
    } else if (code == "misplaced-directive") {
      const size_t gap = text_.substr(0, token_->offset).find_last_not_of(" \t") + 1;
      Add("Move to a line of its own", {{{gap, token_->offset}, line_break_}});
    } else if (code == "unknown-type") {
      const bool is_list = text_.substr(range_.start).starts_with("list<");
      Correct(Between(problem_.message, '\'', '\''), range_.start + (is_list ? 5 : 0));
    } else if (code == "invalid-severity") {
      Correct(Between(problem_.message, '\'', '\''), text_.find(':', range_.start));
    } else if (code == "invalid-type") {
      FixTypeArgument();
    }
  }

  void FixTypeArgument() {
    for (const lang::Parameter& parameter : outline_.definition().parameters) {
      if (parameter.location.offset != range_.start || parameter.arguments.empty()) continue;
      const std::string& name = parameter.arguments[0];
      Correct(name, text_.find('(', range_.start));
      for (const lang::TypeRule& rule : lang::TypeRules()) {
        if (rule.type != parameter.type) continue;
        if (rule.argument == lang::TypeRule::Argument::kInput) Declare(name, "");
        if (rule.argument == lang::TypeRule::Argument::kConnection)
          Declare(name, "connection = \"\"");
      }
    }
  }

  void FixReference() {
    const std::string name = token_->Name();
    if (lang::NamesVariable(name)) {
      const std::string parameter = name.substr(name.find('.') + 1);
      return Declare(parameter, "text", Reference(parameter));
    }
    if (const std::string proposed = Proposed(problem_.hint); !proposed.empty()) {
      ChangeTo(Reference(proposed));
    }
    const bool is_table = outline_.IsTablePosition(*token_);
    Declare(name, is_table ? "" : "text");
    Declare(name, is_table ? "text" : "");
    if (outline_.definition().plain && IsIdentifier(name)) ChangeTo(is_table ? name : "$" + name);
  }

  void FixTable() {
    const std::string name = token_->Name();
    if (!token_->IsName() || Between(problem_.message, '\'', '\'') != name) return;
    if (outline_.definition().plain) {
      if (!Proposed(problem_.hint).empty()) ChangeTo(Proposed(problem_.hint));
      return;
    }
    std::vector<std::string> readable = outline_.OutputsBefore(token_->offset);
    for (const lang::Port& input : outline_.definition().inputs) readable.push_back(input.name);
    if (const std::string nearest = Proposed(Suggest(name, readable)); !nearest.empty()) {
      ChangeTo(Reference(nearest));
    }
    Declare(name, "", Reference(name));
  }

  // DuckDB may point at the column's table, or at the start of its statement.
  void FixColumn(const std::string& column) {
    const std::string proposed = Proposed(problem_.hint);
    const sql::Tokens tokens = outline_.tokens();
    const auto found = std::ranges::find_if(tokens, [&](const sql::Token& token) {
      return token.offset >= range_.start && token.IsName() && SameWord(token.Name(), column);
    });
    if (proposed.empty() || found == tokens.end()) return;
    Add("Change to " + proposed, {{{found->offset, found->end()}, proposed}});
  }

  void FixPlaceholder() {
    const std::string name = token_->Name();
    if (outline_.definition().plain) {
      if (!Proposed(problem_.hint).empty()) ChangeTo("$" + Proposed(problem_.hint));
    } else if (outline_.definition().FindParameter(name) != nullptr) {
      ChangeTo(Reference(name));
    } else {
      Declare(name, "text", Reference(name));
    }
  }

  const Diagnostic& problem_;
  const Outline& outline_;
  std::string_view text_;
  TextRange range_;
  const sql::Token* token_;  // Where the problem starts; null between tokens.
  std::string line_break_;
  std::vector<QuickFix> fixes_;
};

}  // namespace

std::vector<QuickFix> FindFixes(const Diagnostic& problem, const Outline& outline) {
  return Fixer(problem, outline).Find();
}

}  // namespace weir::ide
