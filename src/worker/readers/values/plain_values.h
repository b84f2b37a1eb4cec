#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

// The spellings that fill most large files: -12.50, 2024-01-31, 2024-01-31 13:45:00 and true. One
// step both checks such a value and converts it. These are inline since they run for every value.

namespace weir::worker {

// What some plain values of one kind were like. Each Add is false for any other spelling.
struct PlainValues {
  enum class Kind : uint8_t { kNone, kNumber, kDate, kBoolean };
  // As many as any type of number that could be chosen holds.
  static constexpr int kMostDigits = 15;

  // `value` gets its digits, and `scale` how many of them follow the point.
  bool AddNumber(std::string_view text, int64_t& value, int& scale) {
    const char* const end = text.end();
    const char* const start = text.begin() + (text.starts_with('-') ? 1 : 0);
    if (end - start > kMostDigits + 1) return false;
    value = 0;
    const char* const point = TakeDigits(start, end, value);
    const auto whole = static_cast<int>(point - start);
    if (whole == 0 || whole > kMostDigits || (*start == '0' && whole > 1)) return false;
    scale = 0;
    if (point != end) {
      scale = static_cast<int>(end - point) - 1;
      if (*point != '.' || scale == 0 || TakeDigits(point + 1, end, value) != end) return false;
      int needed = scale;
      while (needed > needed_scale && point[needed] == '0') --needed;
      needed_scale = std::max(needed_scale, needed);
      longest_scale = std::max(longest_scale, scale);
      shortest_scale = std::min(shortest_scale, scale);
      ++with_parts;
    }
    if (start != text.begin()) {
      value = -value;
      has_negative = true;
    }
    whole_digits = std::max(whole_digits, whole);
    ++count;
    return true;
  }

  // `seconds` since 1970.
  bool AddDate(std::string_view text, int64_t& seconds) {
    using std::chrono::sys_days, std::chrono::year;
    if ((text.size() != 10 && text.size() != 19) || text[4] != '-' || text[7] != '-') return false;
    const int century = Pair(text, 0);
    const int years = Pair(text, 2);
    const std::chrono::year_month_day date =
        year(century * 100 + years) / Pair(text, 5) / Pair(text, 8);
    if (century < 1 || century > 99 || years > 99 || !date.ok()) return false;
    seconds = std::chrono::sys_seconds(sys_days(date)).time_since_epoch().count();
    if (text.size() == 19) {
      const int hour = Pair(text, 11);
      const int minute = Pair(text, 14);
      const int second = Pair(text, 17);
      if ((text[10] != ' ' && text[10] != 'T') || text[13] != ':' || text[16] != ':' || hour > 23 ||
          minute > 59 || second > 59) {
        return false;
      }
      seconds += (hour * 60 + minute) * 60 + second;
      is_past_midnight |= hour + minute + second > 0;
      ++with_parts;
    }
    ++count;
    return true;
  }

  bool AddBoolean(std::string_view text, bool& value) {
    value = text == "true";
    if (!value && text != "false") return false;
    ++count;
    return true;
  }

  // Of that kind, or with kNone of any.
  bool Add(Kind kind, std::string_view text) {
    int64_t value = 0;
    int scale = 0;
    bool truth = false;
    const auto may_be = [kind](Kind wanted) { return kind == wanted || kind == Kind::kNone; };
    return (may_be(Kind::kNumber) && AddNumber(text, value, scale)) ||
           (may_be(Kind::kDate) && AddDate(text, value)) ||
           (may_be(Kind::kBoolean) && AddBoolean(text, truth));
  }

  uint64_t count = 0;
  uint64_t with_parts = 0;  // Numbers with a fraction, or dates with a time.
  int whole_digits = 0;
  int needed_scale = 0;
  int longest_scale = 0;
  int shortest_scale = INT32_MAX;
  bool has_negative = false;
  bool is_past_midnight = false;

 private:
  static const char* TakeDigits(const char* at, const char* end, int64_t& value) {
    for (; at != end && static_cast<unsigned>(*at - '0') <= 9; ++at)
      value = value * 10 + (*at - '0');
    return at;
  }

  // Past 99 unless both are digits.
  static int Pair(std::string_view text, size_t at) {
    const auto tens = static_cast<unsigned>(text[at] - '0');
    const auto ones = static_cast<unsigned>(text[at + 1] - '0');
    return tens > 9 || ones > 9 ? 100 : static_cast<int>(tens * 10 + ones);
  }
};

}  // namespace weir::worker
