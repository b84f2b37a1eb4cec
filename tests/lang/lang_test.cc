#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "lang/compile.h"
#include "sql/pivot.h"
#include "sql/tokens.h"

namespace weir::lang {
namespace {

using testing::ElementsAre;

std::vector<std::string> Texts(std::string_view sql) {
  std::vector<std::string> texts;
  for (const sql::Token& token : sql::Lex(sql)) texts.emplace_back(token.text);
  return texts;
}

std::string Fingerprint(const std::string& sql) {
  const SourceFile file{"a.sql", sql};
  Problems problems;
  return ParseDefinition(file, problems).fingerprint;
}

TEST(Lexer, KeepsQuotedTextWhole) {
  EXPECT_THAT(Texts(R"('a;''b' "c;""d" e'\';' $t$ ; $$ $t$ /* /* ; */ */ -- ;)"),
              ElementsAre("'a;''b'", R"("c;""d")", R"(e'\';')", "$t$ ; $$ $t$"));
}

TEST(Lexer, TellsReferencesFromStructs) {
  EXPECT_THAT(Texts("{{ a }}{{'b':1}}"),
              ElementsAre("{{ a }}", "{", "{", "'b'", ":", "1", "}", "}"));
}

TEST(Lexer, ReadsPastedSpacesAsSpaces) {
  EXPECT_THAT(Texts("FROM\u00A0é\u2003x"), ElementsAre("FROM", "é", "x"));
}

TEST(Fingerprint, IgnoresLabelsCommentsAndLayout) {
  EXPECT_EQ(
      Fingerprint("-- @label A\n-- @output o\nSELECT a+1 FROM {{x}};"),
      Fingerprint("-- @label B\r\n-- @output o\r\n-- why\r\nSELECT\r\n  a + 1 FROM {{ x }};"));
}

TEST(Fingerprint, SeesWhatChangesTheResult) {
  EXPECT_NE(Fingerprint("SELECT 'a b'"), Fingerprint("SELECT 'a  b'"));
  EXPECT_NE(Fingerprint("SELECT 2 ** 3"), Fingerprint("SELECT 2 * * 3"));
  EXPECT_NE(Fingerprint("SELECT 1 AS a"), Fingerprint("SELECT 1 AS A"));
  EXPECT_NE(Fingerprint("SELECT x'41'"), Fingerprint("SELECT x '41'"));
  EXPECT_NE(Fingerprint("SELECT .5"), Fingerprint("SELECT . 5"));
}

TEST(Pivot, OnlyADynamicOneIsRewritten) {
  const auto rewrite = [](const char* text) {
    sql::MappedSql sql;
    sql.Write(text, {});
    return sql::WithoutDynamicPivots(sql).value_or(sql::MappedSql()).text();
  };
  EXPECT_EQ(rewrite("PIVOT t ON a USING sum(b) GROUP BY c"), "FROM t SELECT a , sum(b) GROUP BY c");
  EXPECT_EQ(rewrite("PIVOT t ON a IN (1, 2) USING sum(b)"), "");
  EXPECT_EQ(rewrite("FROM t PIVOT (sum(b) FOR a IN (1)) JOIN u ON x"), "");
}

// An editor compiles text that is half typed.
TEST(Compile, ReportsInsideTheFileWhateverTheText) {
  const std::vector<std::string> pieces = Split(
      "-- @input a\n~-- @output o\n~-- @test t\n~-- @param p: list<text> = \"\"\n~-- @param "
      "d: destination = x\n~-- @param~{{ a }}~{{ p }}~{{ d }}~COPY ~ TO ~PIVOT ~ ON ~ IN "
      "~(~)~,~;~'~"
      "\"~$~?~/*~:~=~\n~LOAD ~é",
      '~');
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    SourceFile file{"a.sql", ""};
    for (size_t n = random() % 14; n > 0; --n) file.text += pieces[random() % pieces.size()];
    Problems problems;
    const Variables none;
    VariableResolver variables(none, problems);
    const Definition definition = ParseDefinition(file, problems);
    for (const Query& query :
         Compile(definition, {.inputs = {"a"}}, {}, variables, problems).queries) {
      const sql::MappedSql sql = sql::WithoutDynamicPivots(query.sql).value_or(query.sql);
      ASSERT_LE(sql.Locate(sql.text().size() / 2).offset, file.text.size()) << file.text;
    }
    for (const Diagnostic& problem : problems.Sorted()) {
      ASSERT_LE(problem.line, std::ranges::count(file.text, '\n') + 1) << file.text;
    }
  }
}

}  // namespace
}  // namespace weir::lang
