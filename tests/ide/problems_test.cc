#include "ide/problems.h"
#include "analysis_fixture.h"
#include "ide/quick_fix.h"
#include "lang/compile.h"

namespace weir::ide {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The code of the problem at the cursor, and what it underlines.
std::string ProblemAt(const std::string& marked) {
  const Marked at(marked);
  const Outline outline(at.text);
  for (const Diagnostic& problem : ProblemsOfText(at.text)) {
    const TextRange range = UnderlineOf(problem, outline);
    if (range.start > at.offset || range.end < at.offset) continue;
    return problem.code + " " + at.text.substr(range.start, range.end - range.start);
  }
  return {};
}

// The text after each fix.
std::vector<std::string> Apply(const Diagnostic& problem, const std::string& text) {
  std::vector<std::string> results;
  for (QuickFix& fix : FindFixes(problem, Outline(text))) {
    std::ranges::sort(fix.edits, std::greater(), [](const TextEdit& e) { return e.range.start; });
    std::string& result = results.emplace_back(text);
    for (const auto& [range, replacement] : fix.edits) {
      result.replace(range.start, range.end - range.start, replacement);
    }
  }
  return results;
}

// Of the one problem of a text.
std::vector<std::string> Fixed(const std::string& text) {
  const std::vector<Diagnostic> problems = ProblemsOfText(text);
  EXPECT_EQ(problems.size(), 1) << text;
  return problems.empty() ? std::vector<std::string>() : Apply(problems[0], text);
}

// Of a problem that takes the engine or a node to find.
std::vector<std::string> FixedAt(const std::string& marked, const std::string& code,
                                 const std::string& message, const std::string& hint = {}) {
  const Marked at(marked);
  const SourceFile file{"a.sql", at.text};
  return Apply(Diagnose(code, {&file, at.offset, 1}, message, hint), at.text);
}

TEST(Underline, Declarations) {
  EXPECT_EQ(ProblemAt("-- @in‸pt a"), "unknown-directive @inpt");
  EXPECT_EQ(ProblemAt("-- @param ‸a"), "invalid-declaration a");
  EXPECT_EQ(ProblemAt("-- @param a: ‸txt = 1"), "unknown-type txt");
  EXPECT_EQ(ProblemAt("-- @input ‸1st"), "invalid-name 1st");
  EXPECT_EQ(ProblemAt("-- @input ab\r\n-- @param ‸AB: text"), "duplicate-name AB");
}

TEST(Underline, References) {
  EXPECT_EQ(ProblemAt("-- @output a\r\nSELECT '😀', (( {{ ‸b }};"), "undeclared-reference {{ b }}");
  EXPECT_EQ(ProblemAt("-- @output a\nFROM {{ ‸b }};\n-- @output b\nSELECT 1;"),
            "forward-reference {{ b }}");
  EXPECT_EQ(ProblemAt("-- @output a\nFROM {{ ‸a }};"), "self-reference {{ a }}");
  EXPECT_EQ(ProblemAt(ShopNode("-- @output a\nSELECT '{{ ‸status }}';")),
            "quoted-reference '{{ status }}'");
}

TEST(Underline, APointBecomesItsToken) {
  EXPECT_EQ(ProblemAt("-- @output a\nSELECT 12‸\n"), "missing-semicolon 12");
  EXPECT_EQ(ProblemAt("SELECT ‸'never\nclosed"), "syntax 'never");
}

TEST(Underline, NothingThatOnlyANodeCouldSettle) {
  EXPECT_THAT(ProblemsOfText("FROM orders WHERE a > $floor"), IsEmpty());
  EXPECT_THAT(ProblemsOfText("-- @input a\n-- @param c: connection\n-- @param t: table_name\n"
                             "INSERT INTO {{ c }}.{{ t }} BY NAME FROM {{ a }};"),
              IsEmpty());
}

TEST(QuickFix, DeclaresAnInputOrAParameter) {
  EXPECT_THAT(Fixed("-- @label A\n-- @param p: text\n-- @output o\nFROM {{ sales }};"),
              ElementsAre("-- @label A\n-- @input sales\n-- @param p: text\n-- @output o\n"
                          "FROM {{ sales }};",
                          "-- @label A\n-- @param p: text\n-- @param sales: text\n-- @output o\n"
                          "FROM {{ sales }};"));
  EXPECT_EQ(Fixed("-- @output o\r\nSELECT '😀' || {{ low }};").at(0),
            "-- @param low: text\r\n-- @output o\r\nSELECT '😀' || {{ low }};");
  EXPECT_THAT(Fixed("-- @param f: file(lake)\n-- @output o\nSELECT 1;"),
              ElementsAre("-- @param lake: connection = \"\"\n-- @param f: file(lake)\n"
                          "-- @output o\nSELECT 1;"));
}

TEST(QuickFix, TurnsVariablesAndPlaceholdersIntoParameters) {
  for (const std::string use : {"{{ var.low }}", "$low"}) {
    EXPECT_THAT(Fixed("-- @output o\nSELECT " + use + ";"),
                ElementsAre("-- @param low: text\n-- @output o\nSELECT {{ low }};"));
  }
}

TEST(QuickFix, GivesPlainSqlAnOutputWithItsFirstDeclaration) {
  const SourceFile file{"a.sql", "FROM {{ sales }};"};
  Problems problems;
  const lang::Variables none;
  lang::VariableResolver variables(none, problems);
  lang::Compile(lang::ParseDefinition(file, problems), {}, {}, variables, problems);
  const std::vector<std::string> results = Apply(problems.Sorted().at(0), file.text);
  EXPECT_EQ(results.at(0), "-- @input sales\n-- @output result\nFROM {{ sales }};");
  EXPECT_EQ(results.back(), "FROM sales;");
}

TEST(QuickFix, ChangesToTheNearestName) {
  EXPECT_EQ(Fixed(ShopNode("-- @output o\nFROM {{ordres}};")).at(0),
            ShopNode("-- @output o\nFROM {{ orders }};"));
  EXPECT_THAT(Fixed("-- @ouput o\nSELECT 1;"), ElementsAre("-- @output o\nSELECT 1;"));
  EXPECT_THAT(Fixed("-- @param tex: list<tex>"), ElementsAre("-- @param tex: list<text>"));
  EXPECT_THAT(Fixed("-- @test t: warnin\nSELECT 1;"),
              ElementsAre("-- @test t: warning\nSELECT 1;"));
  EXPECT_EQ(Fixed(ShopNode("-- @param order: column(order)\n-- @message\nFROM a;")).at(0),
            ShopNode("-- @param order: column(orders)\n-- @message\nFROM a;"));
  EXPECT_THAT(Fixed("-- @zzzzzz"), IsEmpty());
}

TEST(QuickFix, UnquotesAReference) {
  EXPECT_THAT(Fixed(ShopNode("-- @output o\nSELECT '{{ status }}';")),
              ElementsAre(ShopNode("-- @output o\nSELECT {{ status }};")));
}

TEST(QuickFix, WrapsOrDeclaresABareTable) {
  EXPECT_THAT(FixedAt(ShopNode("-- @output o\nFROM ‸Orders;"), "undeclared-table",
                      "undeclared table 'Orders'"),
              ElementsAre(ShopNode("-- @output o\nFROM {{ orders }};")));
  EXPECT_THAT(FixedAt("-- @output o\nFROM ‸sales;", "undeclared-table", "undeclared table 'sales'"),
              ElementsAre("-- @input sales\n-- @output o\nFROM {{ sales }};"));
  EXPECT_THAT(FixedAt("-- @output o\nFROM ‸a.b;", "undeclared-table", "undeclared table 'a.b'"),
              IsEmpty());
  EXPECT_THAT(FixedAt("FROM ‸ordrs", "undeclared-table", "undeclared table 'ordrs'",
                      Suggest("ordrs", {"orders"})),
              ElementsAre("FROM orders"));
}

TEST(QuickFix, AddsASemicolon) {
  EXPECT_THAT(Fixed("-- @output o\r\nSELECT '😀' -- why\r\n"),
              ElementsAre("-- @output o\r\nSELECT '😀'; -- why\r\n"));
}

TEST(QuickFix, AddsAnOutput) {
  EXPECT_THAT(Fixed("-- @input a\n  FROM {{ a }};"),
              ElementsAre("-- @input a\n-- @output result\n  FROM {{ a }};"));
  EXPECT_THAT(Fixed("-- @output result\nSELECT 1; SELECT 2;"),
              ElementsAre("-- @output result\nSELECT 1;\n-- @output result_2\nSELECT 2;"));
  EXPECT_THAT(Fixed("SELECT 1; SELECT 2;"), IsEmpty());
}

TEST(QuickFix, MovesADirectiveToItsOwnLine) {
  EXPECT_THAT(Fixed("-- @output o\nSELECT 1; -- @input a"),
              ElementsAre("-- @output o\nSELECT 1;\n-- @input a"));
}

}  // namespace
}  // namespace weir::ide
