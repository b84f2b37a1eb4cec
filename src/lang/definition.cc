#include "lang/definition.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "lang/declaration.h"
#include "lang/upserts.h"

namespace weir::lang {
namespace {

std::vector<std::string> DirectiveNames() {
  std::vector<std::string> names;
  for (const DirectiveRule& rule : DirectiveRules()) names.emplace_back(rule.name);
  return names;
}

// A gap matters where the two tokens would otherwise be one, as in `* *`, `. 5` and `x '41'`, and
// between two strings, which a line break joins.
std::string_view MeaningfulGap(const sql::Token& left, const sql::Token& right,
                               std::string_view text) {
  const std::string_view gap = text.substr(left.end(), right.offset - left.end());
  if (gap.empty() ||
      (left.kind == sql::Token::Kind::kString && right.kind == sql::Token::Kind::kString))
    return gap;
  const auto is_operator = [](const sql::Token& token) {
    return token.kind == sql::Token::Kind::kSymbol && !token.Opens() && !token.Closes() &&
           !token.Is(',');
  };
  const bool could_join =
      (is_operator(left) && is_operator(right)) || left.Is('.') ||
      (left.kind == sql::Token::Kind::kWord && right.kind == sql::Token::Kind::kString) ||
      (left.kind == sql::Token::Kind::kNumber && right.kind == sql::Token::Kind::kWord);
  return could_join ? " " : "";
}

std::string Fingerprint(const Definition& definition) {
  std::string text = definition.plain ? "plain" : "directives";
  for (const Extension& extension : definition.extensions) text += "\n" + extension.name;
  for (const Block& block : definition.blocks) {
    text += fmt::format("\n{} {} {}\n", static_cast<int>(block.kind), block.name,
                        static_cast<int>(block.severity));
    text += EssentialText(block.tokens, *definition.file);
  }
  return Digest(text);
}

// Beside a reference, an unknown directive is likely to be a misspelt declaration.
bool IsPlain(sql::Tokens tokens, const SourceFile& file) {
  bool has_unknown = false;
  for (const sql::Token& token : tokens) {
    if (token.kind != sql::Token::Kind::kDirective || !StartsLine(token, file.text)) continue;
    const std::string_view name = SplitDirective(token, file).name;
    if (IsOneOf(name, "input param output")) return false;
    has_unknown |= !Contains(DirectiveNames(), name);
  }
  return !has_unknown ||
         std::ranges::count(tokens, sql::Token::Kind::kReference, &sql::Token::kind) == 0;
}

class DefinitionParser {
 public:
  DefinitionParser(const SourceFile& file, Problems& problems) : file_(file), problems_(problems) {
    definition_.file = &file;
  }

  Definition Parse() && {
    const std::vector<sql::Token> tokens = sql::Lex(file_.text);
    definition_.plain = IsPlain(tokens, file_);
    const size_t errors_before = problems_.error_count();
    for (const sql::Token& token : tokens) Read(token);
    EndBlock();
    CheckWhole(problems_.error_count() > errors_before);
    definition_.fingerprint = Fingerprint(definition_);
    return std::move(definition_);
  }

 private:
  void Read(const sql::Token& token) {
    if (token.kind == sql::Token::Kind::kDirective) {
      ReadDirective(token);
    } else if (token.kind == sql::Token::Kind::kUnterminated) {
      const std::string_view what = token.text[0] == '"'   ? "quoted name"
                                    : token.text[0] == '/' ? "comment"
                                                           : "string";
      problems_.AddError("syntax", {&file_, token.offset, 1},
                         fmt::format("this {} is never closed", what));
      statement_.clear();
      if (open_) Add(*std::exchange(open_, std::nullopt));
    } else if (token.Is(';')) {
      EndStatement();
    } else {
      statement_.push_back(token);
    }
  }

  void ReadDirective(const sql::Token& token) {
    const Directive directive = SplitDirective(token, file_);
    if (!StartsLine(token, file_.text)) {
      if (Contains(DirectiveNames(), Lower(directive.name))) {
        problems_.AddError("misplaced-directive", directive.name_location,
                           "a directive must be on a line of its own");
      }
    } else if (directive.name == "label") {
      definition_.label = directive.argument;
    } else if (directive.name == "description") {
      if (!definition_.description.empty()) definition_.description += ' ';
      definition_.description += directive.argument;
    } else if (directive.name == "column") {
      ReadColumn(directive);
    } else if (directive.name == "tags") {
      ReadTags(directive);
    } else if (directive.name == "input") {
      if (Declare(directive.argument, directive.argument_location)) {
        definition_.inputs.push_back(
            {std::string(directive.argument), directive.argument_location});
      }
    } else if (directive.name == "param") {
      std::optional<Parameter> parameter = ParseParameter(directive.argument_location, problems_);
      if (parameter && Declare(parameter->name, parameter->location)) {
        definition_.parameters.push_back(std::move(*parameter));
      }
    } else if (directive.name == "output" || directive.name == "test" ||
               directive.name == "message") {
      OpenBlock(directive);
    } else {
      problems_.AddError("unknown-directive", directive.name_location,
                         fmt::format("unknown directive @{}", directive.name),
                         Suggest(directive.name, DirectiveNames()));
      after_unknown_ = true;
    }
  }

  // It is of the output that was declared last, or else of the first.
  void ReadColumn(const Directive& directive) {
    std::optional<ColumnNote> note = ParseColumnNote(directive.argument_location, problems_);
    if (!note) return;
    if (!definition_.outputs.empty()) note->output = definition_.outputs.back();
    if (open_ && open_->kind == Block::Kind::kOutput) note->output = open_->name;
    definition_.columns.push_back(std::move(*note));
  }

  void ReadTags(const Directive& directive) {
    for (const std::string& tag : Split(ReplaceAll(directive.argument, ",", " "), ' ')) {
      if (!tag.empty()) definition_.tags.push_back(tag);
    }
  }

  bool CheckName(std::string_view name, const Location& where) {
    if (IsIdentifier(name)) return true;
    problems_.AddError("invalid-name", where,
                       name.empty() ? "a name is missing" : fmt::format("'{}' is not a name", name),
                       "use letters, digits and underscores, and start with no digit");
    return false;
  }

  // SQL does not tell names apart by case, so neither does this.
  bool Declare(std::string_view name, const Location& where) {
    if (!CheckName(name, where)) return false;
    if (names_.insert(Lower(name)).second) return true;
    problems_.AddError("duplicate-name", where, fmt::format("'{}' is declared twice", name),
                       "inputs, parameters and outputs share one set of names");
    return false;
  }

  void OpenBlock(const Directive& directive) {
    EndBlock();
    Block& block = open_.emplace();
    block.location = directive.name_location;
    block.name = directive.argument;
    if (directive.name == "output") {
      Declare(block.name, directive.argument_location);
    } else if (directive.name == "test") {
      ReadTest(directive, block);
    } else {
      block.kind = Block::Kind::kMessage;
    }
  }

  void ReadTest(const Directive& directive, Block& block) {
    block.kind = Block::Kind::kTest;
    const size_t colon = directive.argument.find(':');
    block.name = Trim(directive.argument.substr(0, colon));
    if (CheckName(block.name, directive.argument_location) && !tests_.insert(block.name).second) {
      problems_.AddError("duplicate-name", directive.argument_location,
                         fmt::format("there are two tests named '{}'", block.name));
    }
    if (colon == std::string_view::npos) return;
    const std::string_view severity = Trim(directive.argument.substr(colon + 1));
    if (severity == "warning") {
      block.severity = Severity::kWarning;
    } else if (severity != "error") {
      problems_.AddError("invalid-severity", directive.argument_location,
                         fmt::format("unknown severity '{}'", severity),
                         Suggest(severity, {"error", "warning"}));
    }
  }

  void Add(Block block) {
    if (block.kind == Block::Kind::kOutput) definition_.outputs.push_back(block.name);
    definition_.blocks.push_back(std::move(block));
  }

  void EndBlock() {
    if (!statement_.empty() && !definition_.plain) {
      problems_.AddWarning("missing-semicolon", {&file_, statement_.back().end(), 1},
                           "a query ends with a semicolon");
    }
    EndStatement();
    if (!open_) return;
    problems_.AddError("empty-block", open_->location, "no query follows this directive");
    Add(*std::exchange(open_, std::nullopt));
  }

  void EndStatement() {
    if (statement_.empty()) return;
    std::vector<sql::Token> tokens = std::exchange(statement_, {});
    const Location start = definition_.Locate(tokens[0]);
    const bool after_unknown = std::exchange(after_unknown_, false);
    if (const std::optional<Upsert> upsert = FindUpsert(tokens)) {
      problems_.AddError("not-a-query", definition_.Locate(tokens[upsert->token]),
                         fmt::format("a node cannot use {}", upsert->name), kUpsertHint);
      if (open_) Add(*std::exchange(open_, std::nullopt));
    } else if (open_) {
      open_->tokens = std::move(tokens);
      Add(*std::exchange(open_, std::nullopt));
    } else if (definition_.plain) {
      if (!after_unknown || definition_.outputs.empty()) EndPlainStatement(std::move(tokens));
    } else if (tokens[0].Is("copy insert")) {
      Add({.kind = Block::Kind::kWrite, .location = start, .tokens = std::move(tokens)});
    } else if (after_unknown) {
      // The misspelt directive was probably meant to introduce it.
    } else if (definition_.blocks.empty()) {
      problems_.AddError("no-block", start, "this statement belongs to no output, test or message",
                         definition_.parameters.empty()
                             ? "write -- @output NAME on the line above a query"
                             : "with @param a file is not plain SQL: write -- @output NAME above "
                               "the query, and give each table an -- @input and {{ }}");
    } else {
      problems_.AddError("several-statements", start, "more than one statement in a block",
                         "give each query its own -- @output");
    }
  }

  void EndPlainStatement(std::vector<sql::Token> tokens) {
    const Location start = definition_.Locate(tokens[0]);
    if (!definition_.outputs.empty()) {
      problems_.AddError("several-statements", start, "more than one statement",
                         "only INSTALL and LOAD may come before the query; use WITH for steps, "
                         "and write -- @test NAME above a check");
    } else if (!tokens[0].Is("install load")) {
      Add({.name = "default", .location = start, .tokens = std::move(tokens)});
    } else {
      ReadExtension(tokens);
    }
  }

  void ReadExtension(sql::Tokens tokens) {
    const bool install = tokens[0].Is("install");
    const bool from = install && tokens.size() == 4 && tokens[2].Is("from");
    Extension extension{Lower(sql::At(tokens, 1).Name()), from ? tokens[3].Name() : "", install,
                        definition_.Locate(tokens[0])};
    if ((tokens.size() == 2 || from) && IsIdentifier(extension.name)) {
      definition_.extensions.push_back(std::move(extension));
    } else {
      problems_.AddError("invalid-extension", extension.location,
                         "INSTALL and LOAD take the name of an extension");
    }
  }

  void CheckWhole(bool has_errors) {
    for (const Parameter& parameter : definition_.parameters) {
      CheckTypeArgument(parameter, definition_, problems_);
    }
    bool writes = false;
    for (Block& block : definition_.blocks) {
      if (block.kind != Block::Kind::kWrite) continue;
      if (!definition_.outputs.empty()) {
        problems_.AddError("write-with-outputs", block.location, "a node with outputs cannot write",
                           "move the export to a node of its own");
      } else if (std::exchange(writes, true)) {
        problems_.AddError("several-statements", block.location, "a node writes only once",
                           "give each export a node of its own");
      }
    }
    if (definition_.blocks.empty() && !has_errors) {
      problems_.AddError("empty-node", {&file_, 0, 0}, "this file has no query");
    }
  }

  const SourceFile& file_;
  Problems& problems_;
  Definition definition_;
  std::optional<Block> open_;  // Declared, and waiting for its statement.
  std::vector<sql::Token> statement_;
  std::set<std::string> names_;
  std::set<std::string> tests_;
  bool after_unknown_ = false;
};

}  // namespace

const Parameter* Definition::FindParameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::string EssentialText(sql::Tokens tokens, const SourceFile& file) {
  std::string text;
  const sql::Token* previous = nullptr;
  for (const sql::Token& token : tokens) {
    if (previous != nullptr) text += MeaningfulGap(*previous, token, file.text);
    text +=
        token.kind == sql::Token::Kind::kReference ? "{{" + token.Name() : std::string(token.text);
    text += '\0';
    previous = &token;
  }
  return text;
}

Definition ParseDefinition(const SourceFile& file, Problems& problems) {
  return DefinitionParser(file, problems).Parse();
}

}  // namespace weir::lang
