#include "worker/exact/implicit_casts.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "lang/literal.h"
#include "sql/tokens.h"
#include "worker/exact/exact_types.h"

namespace weir::worker {
namespace {

using PlanNode = nlohmann::json;

const PlanNode& MemberOf(const PlanNode& node, const char* name) {
  static const PlanNode none;
  return node.is_object() && node.contains(name) ? node[name] : none;
}

std::string TextMember(const PlanNode& node, const char* name) {
  const PlanNode& member = MemberOf(node, name);
  return member.is_string() ? member.get<std::string>() : "";
}

std::string TypeText(const PlanNode& type) {
  const std::string id = TextMember(type, "id");
  const PlanNode& info = MemberOf(type, "type_info");
  if (id == "DECIMAL" && info.is_object())
    return fmt::format("DECIMAL({},{})", info.value("width", 0), info.value("scale", 0));
  if (MemberOf(info, "child_type").is_object()) return TypeText(info["child_type"]) + "[]";
  std::vector<std::string> fields;
  for (const PlanNode& field : MemberOf(info, "child_types")) {
    const std::string name = TextMember(field, "first");
    fields.push_back(lang::QuoteName(name.empty() ? std::to_string(fields.size()) : name) + " " +
                     TypeText(MemberOf(field, "second")));
  }
  return fields.empty() ? id : "STRUCT(" + Join(fields, ", ") + ")";
}

bool IsCast(const PlanNode& node) {
  return TextMember(node, "type") == "OPERATOR_CAST";
}

// That of the column, where the value is one, and else its own.
std::string NameOfValue(const PlanNode& value) {
  const std::string inner = IsCast(value) ? NameOfValue(value.at("children").at(0)) : "";
  return inner.empty() ? TextMember(value, "alias") : inner;
}

// As 0.50 is to one decimal.
bool IsExactConstant(const PlanNode& cast) {
  const auto scale_of = [](const PlanNode& type) {
    const PlanNode& scale = MemberOf(MemberOf(type, "type_info"), "scale");
    return scale.is_number() ? scale.get<int>() : 0;
  };
  const PlanNode& digits = MemberOf(MemberOf(cast.at("children").at(0), "value"), "value");
  if (!digits.is_number_integer()) return false;
  auto rest = digits.get<int64_t>();
  int dropped = scale_of(cast.at("arguments").at(0)) - scale_of(cast.at("return_type"));
  for (; dropped > 0 && rest % 10 == 0; --dropped) rest /= 10;
  return dropped <= 0;
}

// Whether the query has `…::DECIMAL(38,1) AS name`, or its like, for that type.
bool NamesWrittenCast(const std::string& sql, const std::string& name, const std::string& type) {
  std::string packed;
  for (const sql::Token& token : sql::Lex(sql)) {
    if (!token.Is("as"))
      packed += token.Is("numeric") ? "DECIMAL" : Upper(token.IsName() ? token.Name() : token.text);
  }
  return packed.find(type + Upper(name)) != std::string::npos ||
         packed.find(type + ")" + Upper(name)) != std::string::npos;
}

class CastFinder {
 public:
  CastFinder(Connection& connection, const Statement& query)
      : connection_(connection), query_(query) {}

  std::vector<LossyCast> Find(const PlanNode& plan) && {
    Visit(plan, {});
    return std::move(found_);
  }

 private:
  // The values that a cast among them brings to one type.
  struct Meeting {
    std::vector<const PlanNode*> values;
    bool takes_first_type = false;  // Rather than a type that is wide enough for all.
    bool unites = false;            // They become one column, rather than being computed with.
    std::string result;             // The name of the expression around them.
  };

  void Visit(const PlanNode& node, const Meeting& meeting) {
    if (!node.is_structured()) return;
    const std::string type = TextMember(node, "type");
    if (IsCast(node)) Judge(node, meeting);
    if (IsOneOf(type, "LOGICAL_UNION LOGICAL_EXCEPT LOGICAL_INTERSECT LOGICAL_RECURSIVE_CTE"))
      return VisitSetOperation(node, type == "LOGICAL_RECURSIVE_CTE");
    const bool is_expression = node.is_object() && node.contains("expression_class");
    Meeting own = is_expression ? MeetingIn(node, type)
                  : node.contains("comparison")
                      ? Meeting{{&MemberOf(node, "left"), &MemberOf(node, "right")}}
                      : meeting;
    own.result =
        is_expression && node.contains("alias") ? TextMember(node, "alias") : meeting.result;
    for (const PlanNode& member : node) Visit(member, own);
  }

  static Meeting MeetingIn(const PlanNode& expression, const std::string& type) {
    const PlanNode& path = MemberOf(MemberOf(expression, "qname"), "path");
    const std::string function = path.empty() ? "" : path.back().get<std::string>();
    Meeting meeting{.takes_first_type = IsOneOf(type, "WINDOW_LAG WINDOW_LEAD"),
                    .unites = IsOneOf(type, "OPERATOR_COALESCE CASE_EXPR") ||
                              IsOneOf(function, "unpivot_list list_value greatest least")};
    for (const PlanNode& child : MemberOf(expression, "children")) meeting.values.push_back(&child);
    for (const PlanNode& check : MemberOf(expression, "case_checks"))
      meeting.values.push_back(&check.at("then_expr"));
    if (expression.contains("else_expr")) meeting.values.push_back(&expression["else_expr"]);
    return meeting;
  }

  // Each side has its casts in a projection at its top.
  void VisitSetOperation(const PlanNode& operation, bool is_recursive) {
    const PlanNode& sides = MemberOf(operation, "children");
    for (const PlanNode& side : sides) {
      if (TextMember(side, "type") != "LOGICAL_PROJECTION") {
        Visit(side, {});
        continue;
      }
      const PlanNode& values = MemberOf(side, "expressions");
      for (size_t i = 0; i < values.size(); ++i) {
        Meeting meeting{.takes_first_type = is_recursive, .unites = true};
        for (const PlanNode& other : sides) {
          const PlanNode& others = MemberOf(other, "expressions");
          meeting.values.push_back(i < others.size() ? &others[i] : &values[i]);
        }
        Visit(values[i], meeting);
      }
      Visit(MemberOf(side, "children"), {});
    }
  }

  void Judge(const PlanNode& cast, const Meeting& meeting) {
    LossyCast lossy{TypeText(cast.at("arguments").at(0)), TypeText(cast.at("return_type"))};
    // DuckDB gives up decimals only when the digits before the point leave no room for them.
    lossy.drops_decimals =
        (meeting.takes_first_type || lossy.to.find("DECIMAL(38,") != std::string::npos) &&
        DropsDecimals(lossy.from, lossy.to);
    const bool becomes_floating = meeting.unites && IsOneOf(lossy.to, "DOUBLE FLOAT") &&
                                  (lossy.from.ends_with("INT") || lossy.from.ends_with("INTEGER") ||
                                   lossy.from.starts_with("DECIMAL"));
    if (lossy.drops_decimals ? IsExactConstant(cast) : !becomes_floating) return;
    if (IsWritten(cast, lossy.to)) return;
    lossy.column = NameOfValue(cast);
    for (const PlanNode* value : meeting.values) {
      if (TextMember(IsCast(*value) ? value->at("children").at(0) : *value, "type") !=
          "VALUE_CONSTANT")
        lossy.columns.push_back(NameOfValue(*value));
    }
    // A value without a name is known by that of the column which it goes into.
    for (const std::string& name :
         {meeting.result,
          meeting.unites && !lossy.columns.empty() ? std::ranges::max(lossy.columns) : ""}) {
      if (lossy.column.empty()) lossy.column = name;
    }
    if (Contains(lossy.columns, "")) lossy.columns.clear();
    lossy.offset = query_.UserOffset(cast.value("query_location", UINT64_MAX));
    found_.push_back(std::move(lossy));
  }

  // The plan does not say who asked for a cast, but it points at the text, where a written one
  // names its type. One that DuckDB adds has the place of the value that it wraps.
  bool IsWritten(const PlanNode& cast, const std::string& target) const {
    const uint64_t place = cast.value("query_location", UINT64_MAX);
    if (place >= query_.text().size()) return false;
    const std::string text =
        query_.text().substr(place, cast.value("query_location_length", size_t{0}));
    const std::vector<sql::Token> tokens = sql::Lex(text);
    std::string type;
    if (text.starts_with("::")) {
      type = text.substr(2);
    } else if (sql::At(tokens, 0).Is("cast try_cast") && tokens.back().Is(')')) {
      const auto as =
          std::find_if(tokens.rbegin(), tokens.rend(), [](auto& it) { return it.Is("as"); });
      if (as != tokens.rend()) type = text.substr(as->end(), tokens.back().offset - as->end());
    }
    // Where a query uses the name of one of its columns, the cast has the place of that use.
    if (tokens.size() == 1 && tokens[0].IsName() &&
        !SameWord(tokens[0].Name(), NameOfValue(cast.at("children").at(0))))
      return NamesWrittenCast(query_.text(), tokens[0].Name(), target);
    if (type.empty()) return sql::At(tokens, 0).Is("cast_to_type");
    try {
      const std::string written =
          connection_.FetchValue("SELECT typeof(CAST(NULL AS " + type + "\n))");
      return IsOneOf(target, "DOUBLE FLOAT") ? written == target : !DropsDecimals(written, target);
    } catch (const JobError&) {
      return false;
    }
  }

  Connection& connection_;
  const Statement& query_;
  std::vector<LossyCast> found_;
};

}  // namespace

std::vector<LossyCast> FindLossyCasts(Connection& connection, const Statement& query) {
  const std::string plan = connection.FetchValue(
      "SELECT CAST(json_serialize_plan(" + lang::QuoteText(query.text()) +
      ", skip_null := true, skip_empty := true, optimize := false) AS VARCHAR)");
  // Most plans have no cast to either kind of type, and need not be parsed.
  const auto casts_to = [&](std::string_view type) {
    constexpr std::string_view kCast = R"("type":"OPERATOR_CAST")";
    for (size_t at = plan.find(kCast); at != std::string::npos; at = plan.find(kCast, at + 1)) {
      const size_t end = plan.find(R"("children")", at);
      if (std::string_view(plan).substr(at, end - at).find(type) != std::string_view::npos)
        return true;
    }
    return false;
  };
  const bool takes_first_type =
      plan.find("RECURSIVE_CTE") != std::string::npos || plan.find("WINDOW_L") != std::string::npos;
  if (!takes_first_type && !casts_to(R"("width":38)") && !casts_to("DOUBLE") && !casts_to("FLOAT"))
    return {};
  return CastFinder(connection, query).Find(PlanNode::parse(plan, nullptr, false));
}

JobError RoundingError(const LossyCast& cast) {
  const size_t comma = cast.from.find(',');
  const bool is_decimal = cast.from.starts_with("DECIMAL") && cast.from.ends_with(')');
  const std::string exact = is_decimal ? "DECIMAL(38" + cast.from.substr(comma) : cast.from;
  const auto other =
      std::ranges::find_if(cast.columns, [&](auto& name) { return name != cast.column; });
  const std::string name = other != cast.columns.end() ? *other : cast.column;
  return JobError(protocol::Failure{
      .message = fmt::format("{} would be rounded from {} to {}, the type of a value that it meets",
                             cast.column.empty() ? "a value" : "column '" + cast.column + "'",
                             cast.from, cast.to),
      .hint = fmt::format("cast each of the values that meet to one type, as in CAST({} AS {})",
                          name.empty()                                ? "…"
                          : IsIdentifier(name) || name.ends_with(')') ? name
                                                                      : lang::QuoteName(name),
                          exact),
      .offset = cast.offset});
}

}  // namespace weir::worker
