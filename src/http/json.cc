#include "http/json.h"

#include "base/json_limits.h"
#include "base/text.h"
#include "commands/report_json.h"
#include "exec/run_report.h"

namespace weir::http {

Json ParseJson(const std::string& text) {
  if (const char* excess = ExcessOfJson(text)) throw Error::Refused(excess);
  return Json::parse(text);
}

Json Encode(const Value& value) {
  if (value.IsNull()) return nullptr;
  if (value.kind == Value::Kind::kBoolean) return SameWord(value.text, "true");
  if (value.IsScalar()) return value.text;
  if (value.IsList())
    return EncodeEach(value.items, [](const Value& item) { return Encode(item); });
  Json object = Json::object();
  for (size_t i = 0; i < value.keys.size(); ++i)
    object[value.keys[i].text] = Encode(value.items[i]);
  return object;
}

Value DecodeValue(const Json& json) {
  if (json.is_string()) return Value::Text(json);
  if (json.is_null()) return {};
  if (json.is_primitive()) {
    return {.kind = json.is_boolean() ? Value::Kind::kBoolean : Value::Kind::kNumber,
            .text = json.dump()};
  }
  Value value = json.is_array() ? Value::List() : Value::Map();
  for (const auto& [key, item] : json.items()) {
    if (json.is_object()) value.keys.push_back(Value::Text(key));
    value.items.push_back(DecodeValue(item));
  }
  return value;
}

Json Encode(const std::vector<Diagnostic>& problems) {
  return problems.empty() ? Json::array() : Json::parse(commands::ToJson(problems));
}

}  // namespace weir::http
