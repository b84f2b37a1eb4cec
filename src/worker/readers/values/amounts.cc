#include "worker/readers/values/amounts.h"

#include <array>

#include "base/text.h"

namespace weir::worker {
namespace {

constexpr std::string_view kCurrencySigns =
    "$ € £ ¥ ￥ ₹ ₩ ₽ ₺ ₪ ₫ ₴ ₦ ₱ ฿ 円 元 US$ A$ AU$ C$ CA$ NZ$ HK$ S$ "
    "R$ MX$ NT$";
constexpr std::string_view kCurrencyWords =
    "kr kr. Fr. zł Kč lei Rs Rs. Rp RM руб. USD EUR GBP CHF JPY CNY RMB CAD AUD NZD HKD SGD SEK "
    "NOK DKK ISK PLN CZK HUF RON BGN TRY RUB UAH INR KRW TWD THB IDR MYR PHP VND ILS AED SAR ZAR "
    "NGN KES EGP BRL MXN ARS CLP COP PEN";
constexpr size_t kLongestUnit = 7;

// Takes any of `pieces` off the start of `text`, or else off its end.
template <class Pieces>
bool TakeAny(std::string_view& text, const Pieces& pieces, bool from_end = false) {
  for (const std::string_view piece : pieces) {
    if (!(from_end ? text.ends_with(piece) : text.starts_with(piece))) continue;
    from_end ? text.remove_suffix(piece.size()) : text.remove_prefix(piece.size());
    return true;
  }
  return false;
}

constexpr auto kSpaces = std::to_array<std::string_view>({" ", "\u00A0", "\u202F"});
constexpr auto kMinusSigns = std::to_array<std::string_view>({"-", "\u2212", "\u2013", "\uFF0D"});

void TakeSpaces(std::string_view& text) {
  while (TakeAny(text, kSpaces) || TakeAny(text, kSpaces, true)) {
  }
}

// What stands before and after the digits of an amount.
struct AmountAffixes {
  std::string_view before;
  std::string_view after;
  int minus_signs = 0;
  bool has_ledger_sign = false;

  // Signs may stand inside the unit or outside it, so both ends of each side are tried.
  void TakeSigns() {
    const auto take = [](std::string_view& side, const auto& pieces) {
      TakeSpaces(side);
      return TakeAny(side, pieces) || TakeAny(side, pieces, true);
    };
    const bool opens = take(before, std::array{"("});
    const bool closes = take(after, std::array{")"});
    const bool trails = take(after, kMinusSigns);
    has_ledger_sign = opens || trails;
    minus_signs = (opens != closes ? 2 : 0) + (opens ? 1 : 0) + (trails ? 1 : 0);
    minus_signs += take(before, kMinusSigns) ? 1 : 0;
    if (minus_signs == 0) take(before, std::array{"+"});
    TakeSpaces(before);
    TakeSpaces(after);
  }
};

bool IsMeasure(std::string_view unit) {
  return IsOneOf(unit,
                 "% mg g kg t lb lbs oz mm cm m km mi ft m² m³ ml cl l ms s sec min h hrs d days "
                 "kb mb gb tb w kw kwh mwh v hz °c °f km/h mph pcs");
}

// Turns ０ to ９, and the full-width point and comma, into ASCII.
std::string WithAsciiDigits(std::string_view text) {
  std::string ascii;
  while (!text.empty()) {
    const int last = text.size() >= 3 && text.starts_with("\xEF\xBC") ? text[2] & 0x7F : 0;
    const char narrow = static_cast<char>(last + ' ');
    const bool is_wide = IsDigit(narrow) || narrow == '.' || narrow == ',';
    ascii += is_wide ? narrow : text[0];
    text.remove_prefix(is_wide ? 3 : 1);
  }
  return ascii;
}

// An accounting format shows zero as a dash beside its currency.
std::optional<Amount> ReadDashAsZero(std::string_view text) {
  if (!TakeAny(text, kMinusSigns) && !TakeAny(text, kMinusSigns, true)) return std::nullopt;
  TakeSpaces(text);
  if (!IsOneOf(text, kCurrencySigns)) return std::nullopt;
  return Amount{.shape = {.whole_digits = 1}, .digits = "0", .unit = text, .is_plain = false};
}

std::optional<Amount> ReadDressedAmount(std::string_view text, char mark) {
  constexpr size_t kLongestSide = kLongestUnit + 9;
  const auto first = static_cast<size_t>(std::ranges::find_if(text, IsDigit) - text.begin());
  if (first == text.size()) {
    if (text.find("\xEF\xBC") == std::string_view::npos) return ReadDashAsZero(text);
    const std::string ascii = WithAsciiDigits(text);
    const std::optional<NumberShape> shape = ReadNumber(ascii, mark);
    if (!shape) return std::nullopt;
    return Amount{*shape, ascii, {}, ascii[0] == '-', false, false};
  }
  const size_t end = text.find_last_of("0123456789") + 1;
  if (first > kLongestSide || text.size() - end > kLongestSide) return std::nullopt;
  // No currency starts with four letters, as most words do.
  if (first > 4 && std::ranges::all_of(text.substr(0, 4), [](char c) {
        return std::isalpha(static_cast<unsigned char>(c)) != 0;
      }))
    return std::nullopt;
  const bool starts_with_mark =
      first > 0 && text[first - 1] == mark && !IsCurrency(text.substr(0, first));
  const size_t begin = first - (starts_with_mark ? 1 : 0);
  const std::string_view digits = text.substr(begin, end - begin);
  std::optional<NumberShape> shape = ReadNumber(digits, mark);
  if (!shape || shape->has_exponent) return std::nullopt;

  AmountAffixes around{text.substr(0, begin), text.substr(end)};
  around.TakeSigns();
  if (around.minus_signs > 1 || (!around.before.empty() && !around.after.empty()))
    return std::nullopt;
  const std::string_view unit = around.before.empty() ? around.after : around.before;
  // EUR100, RM-12 and 5m are as likely to be codes.
  const bool is_set_off = shape->has_mark || text.find(' ') != std::string_view::npos ||
                          text.find("\u00A0") != std::string_view::npos;
  const bool is_known = unit.empty() || IsOneOf(unit, kCurrencySigns) || around.after == "%" ||
                        (is_set_off && (IsCurrency(unit) || IsMeasure(around.after)));
  if (!is_known) return std::nullopt;
  if (unit == "%") {
    shape->whole_digits = std::max(0, shape->whole_digits - 2);
    shape->scale += 2;
    shape->needed_scale += shape->needed_scale > 0 || !digits.ends_with("00") ? 2 : 0;
  }
  shape->grouped_by_space &= unit.empty();
  return Amount{*shape, std::string(digits), unit, around.minus_signs == 1, around.has_ledger_sign,
                false};
}

}  // namespace

std::string Amount::Plain(char mark) const {
  std::string plain = is_negative ? "-" : "";
  bool in_exponent = false;
  for (const char c : digits) {
    in_exponent |= c == 'e' || c == 'E';
    if (c == mark || IsDigit(c) || in_exponent) plain += c == mark ? '.' : c;
  }
  return unit == "%" ? plain + "e-2" : plain;
}

std::optional<Amount> ReadAmount(std::string_view text, char mark) {
  constexpr size_t kLongestDressed = 64;
  if (const std::optional<NumberShape> shape = ReadNumber(text, mark))
    return Amount{.shape = *shape, .digits = std::string(text), .is_negative = text[0] == '-'};
  return text.size() > kLongestDressed ? std::nullopt : ReadDressedAmount(text, mark);
}

bool IsInfinity(std::string_view text) {
  if (text.empty()) return false;
  return (text[0] == '-' || (text[0] | 0x20) == 'i') &&
         IsOneOf(text, "inf -inf infinity -infinity");
}

bool IsCurrency(std::string_view unit) {
  return IsOneOf(unit, kCurrencySigns) || IsOneOf(unit, kCurrencyWords);
}

bool IsNoValue(std::string_view text) {
  constexpr size_t kLongest = 9;
  if (text.size() > kLongest || IsDigit(text.back()) || IsDigit(text.front())) return false;
  return IsSheetError(text) ||
         IsOneOf(text,
                 "na n/a n.a. n.a n/d n.d. n/v k.a. <na> #n/a #na #nv null (null) <null> [null] "
                 "none nil nan nat missing (blank) \\N - -- --- \u2013 \u2014 \u2212 . .. ... … ?");
}

bool IsSheetError(std::string_view text) {
  return text.starts_with('#') &&
         IsOneOf(text, "#DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! #WERT! #BEZUG!");
}

}  // namespace weir::worker
