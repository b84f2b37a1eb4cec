#include "base/value.h"

#include <algorithm>

namespace weir {

Value Value::Text(std::string text, const Location& location) {
  Value value;
  value.kind = Kind::kText;
  value.text = std::move(text);
  value.location = location;
  return value;
}

Value Value::List(std::vector<Value> items) {
  return {.kind = Kind::kList, .items = std::move(items)};
}

const Value& Value::operator[](std::string_view key) const {
  static const Value absent;
  const Value* found = Find(key);
  return found != nullptr ? *found : absent;
}

std::string Value::Texts() const {
  std::string all = text + '\0';
  for (const Value& key : keys) all += key.Texts();
  for (const Value& item : items) all += item.Texts();
  return all;
}

Value& Value::Put(std::string_view key) {
  if (!IsMap()) *this = Map();
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].text == key) return items[i];
  }
  keys.push_back(Text(std::string(key)));
  return items.emplace_back();
}

const Value* Value::Find(std::string_view key) const {
  for (size_t i = 0; i < keys.size(); ++i) {
    if (keys[i].text == key) return items[i].IsNull() ? nullptr : &items[i];
  }
  return nullptr;
}

bool IsZeroPadded(std::string_view text) {
  return text.size() > 1 && text[0] == '0' &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool IsNumber(std::string_view text) {
  const auto take = [&](std::string_view characters, size_t most) {
    const size_t count = std::min({text.find_first_not_of(characters), text.size(), most});
    text.remove_prefix(count);
    return count;
  };
  constexpr std::string_view kDigits = "0123456789";
  take("+-", 1);
  size_t digits = take(kDigits, text.size());
  if (take(".", 1) > 0) digits += take(kDigits, text.size());
  if (digits > 0 && take("eE", 1) > 0) {
    take("+-", 1);
    digits = take(kDigits, text.size());
  }
  return digits > 0 && text.empty();
}

}  // namespace weir
