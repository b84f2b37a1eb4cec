#include "lang/render.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/database_query.h"
#include "lang/literal.h"
#include "sql/dialect_traits.h"

namespace weir::lang {
namespace {

// Whether the query has a common table expression of this name.
bool DefinesTable(sql::Tokens tokens, std::string_view name) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].IsName() || !SameWord(tokens[i].Name(), name)) continue;
    size_t next = sql::At(tokens, i + 1).Is('(') ? sql::FindClose(tokens, i + 1) + 1 : i + 1;
    if (sql::At(tokens, next).Is("using")) next = sql::FindClose(tokens, next + 2) + 1;
    if (!sql::At(tokens, next).Is("as")) continue;
    if (sql::At(tokens, next + 1).Is('(') || sql::At(tokens, next + 1).Is("not materialized"))
      return true;
  }
  return false;
}

class Renderer {
 public:
  Renderer(const Block& block, sql::Tokens tokens, const Scope& scope, Problems& problems)
      : tokens_(tokens), scope_(scope), definition_(scope.definition), problems_(problems) {
    query_.block = &block;
  }

  std::optional<Query> Render() && {
    if (tokens_.empty()) return std::move(query_);
    copied_ = tokens_[0].offset;
    if (definition_.plain) {
      positions_ = sql::TablePositions(tokens_);
      NamePlainTables();
    }
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      if (const std::optional<std::string> reference = OwnReference(tokens_[at_])) {
        RenderOwnValue(*reference);
      } else if (definition_.plain) {
        RenderPlain(tokens_[at_]);
      } else {
        RenderDirected(tokens_[at_]);
      }
    }
    CopyUpTo(tokens_.back().end());
    return complete_ ? std::optional(std::move(query_)) : std::nullopt;
  }

 private:
  Location Here() const { return definition_.Locate(tokens_[at_]); }

  // In a check, the node's own name is its result, whatever a slot is called.
  void NamePlainTables() {
    const bool reads_result =
        query_.block->kind != Block::Kind::kOutput && !definition_.outputs.empty();
    if (reads_result) query_.tables.push_back({std::string(scope_.name), TableName::Kind::kOutput});
    for (size_t i = 0; i < scope_.inputs.size(); ++i) {
      if (!reads_result || !SameWord(scope_.inputs[i], scope_.name))
        query_.tables.push_back({scope_.inputs[i], TableName::Kind::kInput, i});
    }
  }

  void Report(std::string code, std::string message, std::string hint = {}) {
    problems_.AddError(std::move(code), Here(), std::move(message), std::move(hint));
    complete_ = false;
  }

  void CopyUpTo(size_t offset) {
    if (offset > copied_) query_.sql.Copy({definition_.file, copied_, offset - copied_});
    copied_ = std::max(copied_, offset);
  }

  // Puts `sql` in the place of the current token, apart from what could run into it.
  void Substitute(const sql::MappedSql& sql) {
    const sql::Token& token = tokens_[at_];
    const auto keep_apart = [&](const sql::Token& neighbour, bool touches) {
      if (touches && neighbour.kind != sql::Token::Kind::kSymbol) query_.sql.Write(" ", Here());
    };
    CopyUpTo(token.offset);
    const sql::Token& previous = sql::At(tokens_, at_ - 1);
    // Two strings with only a line break between them would be read as one.
    if (previous.kind == sql::Token::Kind::kString) query_.sql.Write("/**/", Here());
    keep_apart(previous, previous.end() == token.offset);
    query_.sql.Append(sql);
    keep_apart(sql::At(tokens_, at_ + 1), sql::At(tokens_, at_ + 1).offset == token.end());
    copied_ = token.end();
  }

  void Substitute(std::string_view text) {
    sql::MappedSql sql;
    sql.Write(text, Here());
    Substitute(sql);
  }

  // Of `{{ each.firm }}` or `{{ period.start }}`, or of `$period_start` unless a slot has that
  // name.
  std::optional<std::string> OwnReference(const sql::Token& token) const {
    if (token.kind == sql::Token::Kind::kReference && NamesOwnValue(token.Name()))
      return token.Name();
    if (token.kind != sql::Token::Kind::kPlaceholder) return std::nullopt;
    const std::string name = Lower(token.Name());
    const auto is_its = [&](const Binding& slot) { return SameWord(slot.name, name); };
    if (!name.starts_with("period_") ||
        (definition_.plain && std::ranges::any_of(scope_.bindings, is_its)))
      return std::nullopt;
    return "period." + name.substr(name.find('_') + 1);
  }

  void RenderOwnValue(const std::string& reference) {
    const Value* value = VariableResolver({}, problems_, {}, &scope_.own).Find(reference, Here());
    complete_ &= value != nullptr;
    if (value == nullptr) return;
    Substitute(scope_.engine ? ConstantOf(*scope_.engine, *value)
                             : LiteralAt(tokens_, at_, *value));
  }

  void RenderPlain(const sql::Token& token) {
    if (token.kind == sql::Token::Kind::kReference) {
      Report(
          "undeclared-reference", fmt::format("'{}' is not declared", token.Name()),
          token.Name().starts_with("var.")
              ? fmt::format("give the node params: {{{0}: \"{{{{ var.{0} }}}}\"}}, and write ${0}",
                            token.Name().substr(4))
              : "declare it with -- @input or -- @param; plain SQL names its slots without braces");
    } else if (token.kind == sql::Token::Kind::kPlaceholder) {
      RenderPlaceholder(token.Name());
    } else if (token.kind == sql::Token::Kind::kWord && IsSlotAsTable(token)) {
      Substitute(QuoteName(token.text));  // A slot may be named by a reserved word.
    }
  }

  bool IsSlotAsTable(const sql::Token& token) const {
    const sql::Token& next = sql::At(tokens_, at_ + 1);
    return (next.Is('.') || (positions_[at_] && !next.Is('('))) &&
           std::ranges::any_of(query_.tables, [&](const TableName& table) {
             return SameWord(table.name, token.text);
           });
  }

  void RenderPlaceholder(const std::string& name) {
    const std::vector<Binding>& slots = scope_.bindings;
    std::vector<std::string> names;
    for (const Binding& slot : slots) {
      if (SameWord(slot.name, name)) return RenderBinding(slot);
      names.push_back(slot.name);
    }
    if (!name.empty() && !IsNumber(name)) {
      return Report("unbound-parameter", fmt::format("no slot gives ${} a value", name),
                    names.empty() ? fmt::format("add {0}: params.{0} under in:", name)
                                  : Suggest(name, names));
    }
    const size_t position =
        name.empty() ? ++question_marks_ : std::strtoul(name.c_str(), nullptr, 10);
    if (position >= 1 && position <= slots.size()) return RenderBinding(slots[position - 1]);
    Report("unbound-parameter", fmt::format("this is parameter {}, but the node has {}", position,
                                            Counted(slots.size(), "parameter slot")));
  }

  void RenderDirected(const sql::Token& token) {
    if (scope_.NamesConnection(token) && sql::At(tokens_, at_ + 1).Is('.')) {
      RenderDatabaseRead(ReadTableName);
    } else if (token.Is("read_database") && sql::At(tokens_, at_ + 1).Is('(')) {
      RenderDatabaseRead(ReadQueryCall);
    } else if (token.kind == sql::Token::Kind::kReference) {
      RenderReference(token.Name());
    } else if (token.kind == sql::Token::Kind::kPlaceholder) {
      Report("unbound-parameter", fmt::format("'{}' has no value here", token.text),
             "declare it with -- @param and write {{ name }}");
    } else if (token.kind == sql::Token::Kind::kString ||
               token.kind == sql::Token::Kind::kQuotedName) {
      const std::string text = token.Name();
      const std::vector<sql::Token> inner =
          text.starts_with("{{") ? sql::Lex(text) : std::vector<sql::Token>();
      if (inner.size() == 1 && inner[0].text == text && Contains(Names(), inner[0].Name())) {
        Report("quoted-reference", "a quoted reference binds no value", "write " + text);
      }
    }
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names = definition_.outputs;
    names.insert(names.end(), scope_.inputs.begin(), scope_.inputs.end());
    for (const Parameter& parameter : definition_.parameters) names.push_back(parameter.name);
    return names;
  }

  void RenderReference(const std::string& name) {
    const auto position = [&](const std::vector<std::string>& names) {
      return static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    };
    if (Contains(scope_.inputs, name)) {
      RenderTable({name, TableName::Kind::kInput, position(scope_.inputs)});
    } else if (Contains(definition_.outputs, name)) {
      if (IsComputedBefore(name)) {
        RenderTable({name, TableName::Kind::kOutput, position(definition_.outputs)});
      }
    } else if (definition_.FindParameter(name) != nullptr) {
      const auto binding = std::ranges::find(scope_.bindings, name, &Binding::name);
      if (binding == scope_.bindings.end()) {
        complete_ = false;  // Its value was refused.
      } else {
        RenderBinding(*binding);
      }
    } else if (NamesVariable(name)) {
      Report("variable-in-definition", "SQL cannot read a variable directly",
             "declare a -- @param, and bind the variable to it in the node's params");
    } else {
      Report("undeclared-reference", fmt::format("'{}' is not declared", name),
             Suggest(name, Names()));
    }
  }

  bool IsComputedBefore(const std::string& output) {
    const Block& current = *query_.block;
    if (current.kind != Block::Kind::kOutput) return true;
    for (const Block* block = definition_.blocks.data(); block != &current; ++block) {
      if (block->kind == Block::Kind::kOutput && block->name == output) return true;
    }
    if (current.name == output) {
      Report("self-reference", fmt::format("output '{}' cannot read itself", output));
    } else {
      Report("forward-reference", fmt::format("output '{}' is computed later", output),
             "move it above the query that reads it");
    }
    return false;
  }

  // The fetched rows go by the table's own name, where that is free, so that it can qualify
  // columns.
  void RenderDatabaseRead(decltype(ReadTableName)* parse) {
    size_t last = at_;
    if (std::optional<DatabaseRead> read = parse(tokens_, last, scope_, problems_)) {
      std::vector<DatabaseRead>& reads = scope_.reads;
      const auto index = static_cast<size_t>(
          std::ranges::find_if(reads,
                               [&](const DatabaseRead& other) {
                                 return FullName(other) == FullName(*read) &&
                                        (!read->query ||
                                         other.query->text() == read->query->text());
                               }) -
          reads.begin());
      if (index == reads.size()) reads.push_back(std::move(*read));
      std::vector<std::string> taken = scope_.inputs;
      taken.insert(taken.end(), definition_.outputs.begin(), definition_.outputs.end());
      for (size_t i = 0; i < index; ++i) taken.push_back(reads[i].table);
      std::string name = reads[index].table;
      if (name.empty() ||
          std::ranges::any_of(taken, [&](auto& other) { return SameWord(other, name); })) {
        name = fmt::format("{} #{}", FullName(reads[index]), index + 1);
      }
      RenderTable({name, TableName::Kind::kDatabase, index});
    } else {
      complete_ = false;
    }
    at_ = last;
    copied_ = tokens_[last].end();
  }

  void RenderTable(TableName table) {
    if (DefinesTable(tokens_, table.name)) table.name = "{{ " + table.name + " }}";
    Substitute(scope_.engine ? sql::QuoteName(*scope_.engine, table.name) : QuoteName(table.name));
    if (std::ranges::find(query_.tables, table.name, &TableName::name) == query_.tables.end()) {
      query_.tables.push_back(std::move(table));
    }
  }

  void RenderBinding(const Binding& binding) {
    if (!binding.is_list) return Substitute(binding.sql);
    const bool empty = binding.sql.text().empty();
    const sql::Token& previous = sql::At(tokens_, at_ - 1);
    const sql::Token& next = sql::At(tokens_, at_ + 1);
    if (sql::At(tokens_, at_ - 2).Is("in") && previous.Is('(') && next.Is(')')) {
      return empty ? Substitute("SELECT NULL WHERE false") : Substitute(binding.sql);
    }
    if (scope_.engine && previous.Is("in"))
      return Substitute(empty ? "(SELECT NULL WHERE false)" : "(" + binding.sql.text() + ")");
    if (definition_.plain || previous.Is("in")) {
      const sql::SpellingTraits& spelling =
          sql::TraitsOf(scope_.engine.value_or(sql::Dialect::kDuckDb)).spelling;
      return Substitute(ReplaceAll(spelling.list, "{}", binding.sql.text()));
    }
    if (empty && previous.Is(',') && copied_ <= previous.offset) {
      CopyUpTo(previous.offset);
      copied_ = previous.end();
    } else if (empty && next.Is(',')) {
      CopyUpTo(tokens_[at_].offset);
      copied_ = next.end();
      return;
    }
    Substitute(binding.sql);
  }

  sql::Tokens tokens_;
  const Scope& scope_;
  const Definition& definition_;
  Problems& problems_;
  Query query_;
  std::vector<bool> positions_;
  size_t at_ = 0;
  size_t copied_ = 0;  // The offset up to which the source has been dealt with.
  size_t question_marks_ = 0;
  bool complete_ = true;
};

}  // namespace

std::optional<Query> Render(const Block& block, sql::Tokens tokens, const Scope& scope,
                            Problems& problems) {
  return Renderer(block, tokens, scope, problems).Render();
}

}  // namespace weir::lang
