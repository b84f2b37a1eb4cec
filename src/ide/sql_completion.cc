#include "ide/sql_completion.h"

#include <set>

#include "base/text.h"
#include "ide/descriptions.h"
#include "ide/functions.h"
#include "ide/markdown.h"
#include "ide/period_bounds.h"
#include "ide/shortlist.h"
#include "ide/tables.h"
#include "lang/literal.h"
#include "sql/functions.h"

namespace weir::ide {
namespace {

// Each is offered ahead of the rest of its kind.
constexpr std::string_view kOpeningWords = "select with from";
constexpr std::string_view kOperandWords = "case cast distinct not null true false interval select";
constexpr std::string_view kJoiningWords =
    "from where as and or on join left inner group order by having limit select when then else end "
    "is in not like between desc asc over partition using union all qualify";
constexpr std::string_view kUsualFunctions = "count sum avg min max coalesce round";
constexpr std::string_view kUsualTypes =
    "varchar integer bigint double decimal boolean date timestamp";

bool IsOffered(const SqlFunction& function, bool as_table) {
  if (IsTableFunction(function) != as_table) return false;
  if (!as_table) return IsIdentifier(function.name) && !function.name.starts_with("__");
  const sql::TableFunctionKind kind = sql::ClassifyTableFunction(function.name);
  return function.name == "read_database" || function.is_of_project ||
         (kind != sql::TableFunctionKind::kEngine && kind != sql::TableFunctionKind::kUnknown);
}

// The name at the cursor becomes one plain word, so that an empty or unclosed one is a token too.
std::string WithPlainName(std::string_view text, TextRange name) {
  return std::string(text.substr(0, name.start)) + "x " + std::string(text.substr(name.end));
}

class SqlCompleter {
 public:
  SqlCompleter(std::string_view text, const TextCursor& cursor, const NodeContext& context,
               const Vocabulary& vocabulary)
      : context_(context),
        vocabulary_(vocabulary),
        is_quoted_(text.substr(0, cursor.offset).substr(cursor.name.start).starts_with('"')),
        outline_(WithPlainName(text, cursor.name)),
        token_(*outline_.TokenAt(cursor.name.start)),
        statement_(outline_.StatementOf(token_)),
        tables_(FindTables(outline_, token_, context)),
        list_(text, {cursor.name.start, is_quoted_ ? cursor.name.end : cursor.offset},
              cursor.offset) {}

  Completions Complete() && {
    AddWhatFits();
    Completions completions = std::move(list_).Finish();
    for (Completion& item : completions.items) {
      if (item.kind != Completion::Kind::kFunction && item.kind != Completion::Kind::kTableFunction)
        continue;
      const std::vector<FunctionForm> forms =
          FormsOf(item.label, item.kind == Completion::Kind::kTableFunction, vocabulary_);
      if (forms.empty()) continue;
      item.detail = LabelOf(forms.back()).text;
      item.documentation = Explain(forms.back());
    }
    return completions;
  }

 private:
  const sql::Token& Before(size_t distance) const {
    return sql::At(statement_, static_cast<size_t>(&token_ - statement_.data()) - distance);
  }

  void AddWhatFits() {
    const std::vector<FunctionCall> calls = CallsAround(outline_, token_);
    const bool in_cast = !calls.empty() && calls[0].function->Is("cast try_cast");
    if (Before(1).Is('.')) {
      if (const NamedTable* table = tables_.Find(Before(2).Name())) AddColumns(*table);
      AddCatalog(Before(2).Name());
    } else if ((Before(1).Is(':') && Before(2).Is(':')) || (Before(1).Is("as") && in_cast)) {
      AddTypes();
    } else if (Before(1).Is("as") || (!calls.empty() && AddOptions(calls[0]))) {
      // An alias is the user's to choose, and only an option can follow a reader's path.
    } else if (outline_.IsTablePosition(token_)) {
      if (Before(1).Is('(')) AddKeywords(kOpeningWords);
      AddTables();
      if (context_.catalog.empty()) AddFunctions(true);
    } else if (&token_ == statement_.data()) {
      AddKeywords(kOpeningWords);
      AddOtherKeywords();
    } else {
      if (FollowsOperand()) AddKeywords(kJoiningWords);
      AddOperands();
      AddKeywords(kOperandWords);
      AddKeywords(kJoiningWords);
      AddFunctions(false);
      AddOtherKeywords();
    }
  }

  bool FollowsOperand() const {
    const sql::Token& previous = Before(1);
    if (previous.Is('*')) return Before(2).Is("select") || Before(2).Is('.') || Before(2).Is(',');
    if (previous.kind == sql::Token::Kind::kSymbol) return previous.Closes();
    return !previous.Is(
        "select distinct all where and or not on by having qualify case when then "
        "else from between like ilike in using limit offset");
  }

  std::string Spell(const std::string& name) const {
    return is_quoted_ ? lang::QuoteName(name) : NameInSql(name, vocabulary_);
  }

  void AddColumns(const NamedTable& table, bool with_owner = false) {
    for (const KnownColumn& column : table.columns) {
      if (!list_.Wants(column.name) || !columns_.insert(Lower(column.name)).second) continue;
      std::string detail = column.type;
      if (with_owner && !table.name.empty()) detail += (detail.empty() ? "" : " · ") + table.name;
      list_.Add({Completion::Kind::kColumn, column.name, std::move(detail),
                 column.sql.empty() ? Spell(column.name) : column.sql});
    }
  }

  void AddOperands() {
    const bool has_several = tables_.read.size() > 1 || tables_.inputs.size() > 1;
    for (const NamedTable& table : tables_.read) AddColumns(table, has_several);
    for (const NamedTable& table : tables_.inputs) AddColumns(table, has_several);
    for (const NamedTable& table : tables_.read) {
      if (!table.name.empty())
        list_.Add({Completion::Kind::kTable, table.name, "table", Spell(table.name)});
    }
    if (is_quoted_) return;
    for (const lang::Parameter& parameter : outline_.definition().parameters) {
      list_.Add({Completion::Kind::kParameter, parameter.name, parameter.written_type,
                 "{{ " + parameter.name + " }}", DescribeParameter(parameter, context_)});
    }
    for (const PeriodBound& bound : PeriodBounds(outline_, context_)) {
      list_.Add({Completion::Kind::kParameter, bound.name, "period",
                 outline_.definition().plain ? "$" + bound.name : "{{ " + bound.name + " }}",
                 bound.description});
    }
    if (!outline_.definition().plain) return;
    for (const GivenValue& slot : context_.values) {
      list_.Add({Completion::Kind::kParameter, slot.name, "parameter", "$" + slot.name,
                 DescribeSlot(slot)});
    }
  }

  void AddTables() {
    const auto add = [&](const std::string& name, const char* detail) {
      list_.Add({Completion::Kind::kTable, name, detail,
                 outline_.definition().plain ? Spell(name) : "{{ " + name + " }}",
                 DescribeName(name, outline_, context_)});
    };
    for (const NamedTable& table : tables_.common) {
      list_.Add({Completion::Kind::kTable, table.name, "table", Spell(table.name),
                 DescribeTable(table.name, table.columns)});
    }
    for (const NamedTable& table : tables_.inputs) add(table.name, "input");
    for (const NamedTable& table : tables_.outputs) add(table.name, "output");
    for (const KnownTable& node :
         outline_.definition().plain ? context_.others : std::vector<KnownTable>()) {
      if (list_.Wants(node.name))
        list_.Add({Completion::Kind::kTable, node.name, "node", Spell(node.name),
                   Prose(node.description)});
    }
    AddCatalog({});
  }

  void AddCatalog(const std::string& qualifier) {
    for (const CatalogTable& table : context_.catalog) {
      if (!qualifier.empty() && !SameWord(qualifier, table.qualifier)) continue;
      list_.Add({Completion::Kind::kTable, table.name, table.qualifier,
                 qualifier.empty() ? table.sql : table.own_sql});
    }
  }

  // False unless the cursor starts an argument that can only be an option.
  bool AddOptions(const FunctionCall& call) {
    if (call.active == 0 || call.arguments[call.active].data() != &token_) return false;
    const std::vector<FunctionForm> forms = FormsOf(call.function->text, true, vocabulary_);
    if (forms.empty() || forms[0].options.empty()) return false;
    std::set<std::string> given;
    for (const sql::Tokens argument : call.arguments) {
      if (argument.data() != &token_) given.insert(Lower(OptionOf(argument)));
    }
    const char* equals = OptionOf(call.arguments[call.active]).empty() ? " = " : "";
    for (const auto& [name, type] : forms[0].options) {
      if (!given.contains(name))
        list_.Add({Completion::Kind::kOption, name, type, Spell(name) + equals});
    }
    return true;
  }

  void AddFunctions(bool as_table) {
    if (is_quoted_) return;
    std::vector<std::string_view> names;
    for (const auto functions : {UnlistedFunctions(), std::span(vocabulary_.functions)}) {
      for (const SqlFunction& function : functions) {
        if (!names.empty() && names.back() == function.name) continue;
        if (list_.Wants(function.name) && IsOffered(function, as_table)) {
          names.emplace_back(function.name);
        }
      }
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    std::stable_partition(names.begin(), names.end(), [&](std::string_view name) {
      return IsOneOf(name, kUsualFunctions) || FindNamed(context_.macros, name) != nullptr;
    });
    for (const std::string_view name : names) {
      list_.Add({as_table ? Completion::Kind::kTableFunction : Completion::Kind::kFunction,
                 std::string(name)});
    }
  }

  void AddWord(Completion::Kind kind, const std::string& word) {
    if (!is_quoted_ && list_.Wants(word) && words_.insert(Upper(word)).second) {
      list_.Add({kind, Upper(word)});
    }
  }

  void AddKeywords(std::string_view words) {
    for (const std::string& word : Split(words, ' ')) AddWord(Completion::Kind::kKeyword, word);
  }

  void AddOtherKeywords() {
    for (const SqlKeyword& keyword : vocabulary_.keywords)
      AddWord(Completion::Kind::kKeyword, keyword.name);
  }

  void AddTypes() {
    for (const std::string& type : Split(kUsualTypes, ' ')) AddWord(Completion::Kind::kType, type);
    for (const std::string& type : vocabulary_.types) AddWord(Completion::Kind::kType, type);
  }

  const NodeContext& context_;
  const Vocabulary& vocabulary_;
  bool is_quoted_;
  Outline outline_;
  const sql::Token& token_;
  sql::Tokens statement_;
  TablesInReach tables_;
  Shortlist list_;
  std::set<std::string> columns_;  // Those offered so far, like `words_`.
  std::set<std::string> words_;
};

}  // namespace

Completions CompleteSql(std::string_view text, const TextCursor& cursor, const NodeContext& context,
                        const Vocabulary& vocabulary) {
  return SqlCompleter(text, cursor, context, vocabulary).Complete();
}

}  // namespace weir::ide
