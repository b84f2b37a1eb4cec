#include <nlohmann/json.hpp>
#include <random>

#include "analysis_fixture.h"
#include "ide/answers.h"
#include "ide/problems.h"

namespace weir::ide {
namespace {

EditorJson Position(size_t line, size_t character) {
  return {{"line", line}, {"character", character}};
}

EditorJson Range(size_t line, size_t start, size_t end) {
  return {{"start", Position(line, start)}, {"end", Position(line, end)}};
}

TEST(Answers, PositionsCountUtf16AndEveryLineBreak) {
  for (const std::string line_break : {"\n", "\r\n", "\r"}) {
    const std::string text = "-- @output o" + line_break + "SELECT '😀é', rou, round({{ x }});";
    const EditorJson list = AnswerCompletion(text, Position(1, 17), {}, SmallVocabulary());
    EXPECT_EQ(list["items"][0]["textEdit"]["range"], Range(1, 14, 17));
    EXPECT_EQ(AnswerHover(text, Position(1, 19), {}, SmallVocabulary())["range"], Range(1, 19, 24));
    EXPECT_EQ(AnswerProblems(text, {ProblemsOfText(text)})[0]["range"], Range(1, 25, 32));
  }
}

TEST(Answers, AParameterIsARangeOfItsSignature) {
  const EditorJson help = AnswerSignature("concat(1, ", Position(9, 9), {}, SmallVocabulary());
  EXPECT_EQ(help["signatures"][0]["parameters"].dump(), R"([{"label":[7,16]},{"label":[18,19]}])");
}

TEST(Answers, AProblemFromElsewhereIsOnTheFirstLine) {
  const SourceFile flow{"flow.yaml", "nodes:\n- id: a"};
  const EditorJson problem = AnswerProblems(
      "-- @input a\r\nFROM 1",
      {.elsewhere = {Diagnose("missing-input", {&flow, 9, 2}, "no input", "connect it")}})[0];
  EXPECT_EQ(problem["range"], Range(0, 0, 11));
  EXPECT_EQ(problem["message"], "flow.yaml:2: no input\nconnect it");
  EXPECT_EQ(problem["data"].dump(), R"({"fixes":[]})");
}

TEST(Answers, AMalformedPositionIsRefused) {
  for (const char* position : {"null", "[1]", R"({"line":-1,"character":0})", R"({"line":0})"}) {
    EXPECT_THROW(AnswerHover("", EditorJson::parse(position), {}, {}), Error) << position;
  }
}

TEST(Answers, AnyTextAndPositionHasAnAnswer) {
  const std::vector<std::string> pieces = Split(
      "-- @input orders\n~-- @output paid\n~-- @test t~-- @param ~-- @~p~:~=~ column~ connection~"
      "list<~{{~}}~{{ orders }}~{{ x }}~SELECT ~ FROM ~WITH ~ AS ~ UNION ~ DISTINCT ON ~orders~ "
      "o~.~"
      "*~ EXCLUDE ~read_csv(~round(~cast(~(~)~[~]~,~;~'~\"~$~?~/*~*/~--~\n~\r\n~ ~😀~1~e~\u00A0",
      '~');
  const NodeContext context = ShopContext();
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text;
    for (size_t n = random() % 16; n > 0; --n) text += pieces[random() % pieces.size()];
    SCOPED_TRACE(text);
    const TextPosition at = Lines(text).PositionOf(random() % (text.size() + 1));
    const EditorJson position = Position(at.line, at.character);
    const EditorJson list = AnswerCompletion(text, position, context, SmallVocabulary());
    if (!list["items"].empty()) {
      const EditorJson& range = list["items"][0]["textEdit"]["range"];
      ASSERT_LE(range["start"]["character"], at.character);
      ASSERT_EQ(range["start"]["line"], range["end"]["line"]);
    }
    // Dumping checks that no character was cut.
    ASSERT_NO_THROW(EditorJson({list, AnswerHover(text, position, context, SmallVocabulary()),
                                AnswerSignature(text, position, {}, SmallVocabulary()),
                                AnswerProblems(text, {ProblemsOfText(text)})})
                        .dump());
  }
}

}  // namespace
}  // namespace weir::ide
