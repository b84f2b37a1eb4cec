#include <pg_query.h>
#include <pthread.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "sql/boundary/statement.h"

namespace weir::sql {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kFileFunctions =
    "lo_export lo_import pg_file_rename pg_file_unlink pg_file_write pg_ls_dir "
    "pg_read_binary_file pg_read_file pg_stat_file";

// PostgreSQL's own parser. It writes its tree out by recursion, and 1 + 1 + … is as deep as it is
// long, so it runs on a stack that grows with the query.
class PostgresParse {
 public:
  explicit PostgresParse(const LexedStatement& statement)
      : sql_(statement.Text(0, statement.size())) {
    constexpr size_t kBaseStack = size_t{4} << 20U;
    constexpr size_t kStackPerLexeme = 512;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_t thread{};
    const bool has_started =
        pthread_attr_setstacksize(&attributes, kBaseStack + kStackPerLexeme * statement.size()) ==
            0 &&
        pthread_create(&thread, &attributes, Run, this) == 0;
    pthread_attr_destroy(&attributes);
    if (!has_started) statement.Refuse(0, "there is not enough memory to parse the query", "");
    pthread_join(thread, nullptr);
  }
  ~PostgresParse() { pg_query_free_parse_result(result_); }
  PostgresParse(const PostgresParse&) = delete;
  PostgresParse& operator=(const PostgresParse&) = delete;

  const PgQueryError* error() const { return result_.error; }
  const char* tree() const { return result_.parse_tree; }

 private:
  static void* Run(void* self) {
    auto* parse = static_cast<PostgresParse*>(self);
    parse->result_ = pg_query_parse(parse->sql_.c_str());
    return nullptr;
  }

  std::string sql_;
  PgQueryParseResult result_{};
};

class PostgresJudge {
 public:
  PostgresJudge(const LexedStatement& statement, std::string_view database)
      : statement_(statement), database_(database) {}

  void Judge() const {
    if (!statement_.Is(0, "select with values table (")) statement_.Refuse(Breach::kNotAQuery, 0);
    const PostgresParse parse(statement_);
    if (parse.error() != nullptr) RefuseSyntax(*parse.error());
    const Json root = Json::parse(parse.tree(), nullptr, false);
    if (root.is_discarded()) statement_.Refuse(0, "the query is not valid UTF-8", "");
    const Json& statements = root.at("stmts");
    if (statements.size() > 1) {
      statement_.Refuse(Breach::kSecondStatement, IndexOf(statements[1], "stmt_location"));
    }
    const Json& query = statements.at(0).at("stmt");
    if (!query.contains("SelectStmt")) statement_.Refuse(Breach::kNotAQuery, FindVerb(0));
    Walk(query);
    RefuseNoColumns(query.at("SelectStmt"));
  }

 private:
  // The lexeme at or after a byte of the parser's input.
  size_t IndexAt(size_t byte) const {
    size_t index = 0;
    while (index + 1 < statement_.size() &&
           statement_[index].end() <= statement_[0].offset + byte) {
      ++index;
    }
    return index;
  }

  size_t IndexOf(const Json& node, const char* field = "location") const {
    return IndexAt(static_cast<size_t>(std::max(node.value(field, 0), 0)));
  }

  // The tree has no position for a statement or a clause, so messages find them by their words.
  size_t FindVerb(size_t from) const {
    for (size_t i = from; i < statement_.size(); ++i) {
      if (statement_.Is(i, "insert update delete merge") && statement_.Is(i - 1, "( )")) return i;
    }
    return from;
  }

  size_t FindLock() const {
    for (size_t i = 0; i < statement_.size(); ++i) {
      if (statement_.Is(i, "for") && statement_.Is(i + 1, "update share no key")) return i;
    }
    return 0;
  }

  DottedName NameAt(const Json& node) const {
    const size_t first = IndexOf(node);
    size_t end = first + 1;
    while (statement_.Is(end, ".") && end + 1 < statement_.size()) end += 2;
    return {{}, first, end};
  }

  [[noreturn]] void RefuseSyntax(const PgQueryError& error) const {
    const auto characters = static_cast<size_t>(std::max(error.cursorpos - 1, 0));
    const size_t index = IndexAt(Head(statement_.Text(0, statement_.size()), characters).size());
    statement_.Refuse(index, std::string(Head(error.message, 200)),
                      "Weir reads the grammar of PostgreSQL 15");
  }

  void RefuseNoColumns(const Json& query) const {
    const Json* first = &query;
    while (first->contains("larg")) first = &first->at("larg");
    if (first->contains("targetList") || first->contains("valuesLists")) return;
    statement_.Refuse(0, "the query returns no columns", "list them after SELECT");
  }

  void Walk(const Json& root) const {
    std::vector<const Json*> pending{&root};
    while (!pending.empty()) {
      const Json& node = *pending.back();
      pending.pop_back();
      if (node.is_object()) JudgeNode(node);
      for (const Json& child : node) {
        if (child.is_structured()) pending.push_back(&child);
      }
    }
  }

  // By its fields, since the tree leaves out a node's type wherever only one is possible.
  void JudgeNode(const Json& node) const {
    if (node.contains("intoClause")) {
      size_t into = IndexOf(node.at("intoClause").at("rel"));
      while (into > 0 && !statement_.Is(into, "into")) --into;
      statement_.Refuse(Breach::kInto, into);
    }
    if (node.contains("lockingClause")) statement_.Refuse(Breach::kLock, FindLock());
    if (node.contains("ctequery") && !node.at("ctequery").contains("SelectStmt")) {
      statement_.Refuse(Breach::kWritingCte, FindVerb(IndexOf(node)));
    }
    if (node.contains("catalogname") && node.value("catalogname", "") != database_) {
      statement_.Refuse(Breach::kOtherDatabase, NameAt(node));
    }
    if (node.contains("funcname")) JudgeCall(node);
  }

  void JudgeCall(const Json& call) const {
    const Json& parts = call.at("funcname");
    const auto text = [](const Json& part) { return part.at("String").value("sval", ""); };
    const std::string function = text(parts.back());
    if (parts.size() > 2 && text(parts.front()) != database_) {
      statement_.Refuse(Breach::kOtherDatabase, NameAt(call));
    }
    if (function.starts_with("dblink") || IsOneOf(function, kFileFunctions)) {
      statement_.Refuse(Breach::kOutside, NameAt(call));
    }
    if (IsOneOf(function, "nextval setval")) statement_.Refuse(Breach::kSequence, NameAt(call));
  }

  const LexedStatement& statement_;
  std::string_view database_;
};

}  // namespace

void JudgePostgres(const LexedStatement& statement, std::string_view database) {
  PostgresJudge(statement, database).Judge();
}

}  // namespace weir::sql
