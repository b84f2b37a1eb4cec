#include "worker/readers/vocabulary.h"

#include <utf8cpp/utf8.h>

#include <array>
#include <bitset>
#include <span>
#include <unordered_set>

#include "base/text.h"
#include "worker/readers/values/amounts.h"

namespace weir::worker {
namespace {

using Words = std::vector<std::string>;

// Of a text that lasts as long as the program.
class WordSet {
 public:
  WordSet(std::initializer_list<std::string_view> lists) {
    for (std::string_view words : lists) {
      for (size_t end = 0; end != std::string_view::npos; words.remove_prefix(end + 1)) {
        end = words.find(' ');
        const std::string_view word = words.substr(0, end);
        words_.insert(word);
        if (word.size() < 2) continue;
        starts_.set(PairAt(word, 0));
        ends_.set(PairAt(word, word.size() - 2));
      }
    }
  }

  bool Has(std::string_view word) const {
    return (word.size() < 2 || (MayStart(word) && MayEnd(word))) && words_.contains(word);
  }
  // By two bytes alone, which rules out most texts more quickly than finding their words would.
  bool MayStart(std::string_view text) const { return starts_[PairAt(text, 0)]; }
  bool MayEnd(std::string_view text) const { return ends_[PairAt(text, text.size() - 2)]; }
  bool HasAny(std::span<const std::string> words) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return Has(word); });
  }

 private:
  // Alike for ASCII letters in either case.
  static size_t PairAt(std::string_view text, size_t at) {
    return static_cast<size_t>(text[at] & 0x1F) * 32 + static_cast<size_t>(text[at + 1] & 0x1F);
  }

  std::unordered_set<std::string_view> words_;
  std::bitset<1024> starts_;
  std::bitset<1024> ends_;
};

constexpr std::string_view kPlainTotals =
    "total totals sum totaal totalen totale totali totaux totales totais totalt summe summen "
    "gesamt "
    "insgesamt ergebnis suma soma somme somma summa yhteensä razem ogółem celkem spolu összesen "
    "toplam jumlah ukupno skupaj kokku итого всего итог разом всього σύνολο المجموع الإجمالي "
    "overall alt";
constexpr std::string_view kCertainTotals =
    "subtotal subtotals subtotaal subtotale subtotales grandtotal eindtotaal zwischensumme "
    "endsumme "
    "gesamtsumme gesamtbetrag gesamtergebnis teilergebnis monatssumme jahressumme delsumma "
    "totalsum "
    "totalsumma välisumma mezisoučet подытог";
// These end a label, with no space before them.
constexpr std::array kEastAsianTotals = {"合計", "小計", "総計", "總計", "合计", "小计",
                                         "总计", "汇总", "集計", "합계", "소계", "총계"};
constexpr size_t kLongestLabel = 80;

bool IsLetter(char c) {
  return static_cast<unsigned char>((c | 0x20) - 'a') < 26 || static_cast<unsigned char>(c) > 0x7F;
}

uint32_t LowerLetter(uint32_t c) {
  const auto within = [&](uint32_t first, uint32_t last) { return c >= first && c <= last; };
  const bool is_capital = within('A', 'Z') || (within(0xC0, 0xDE) && c != 0xD7) ||
                          within(0x391, 0x3AB) || within(0x410, 0x42F);
  return is_capital ? c + 0x20 : c;
}

// Whether the first run of letters in `text`, or the last, is one of `words`. It allocates nothing,
// since it sees every text of a file.
bool HasEdgeWord(std::string_view text, bool is_last, const WordSet& words) {
  const char* begin = text.begin();
  const char* end = text.end();
  if (is_last) {
    while (end != begin && !IsLetter(end[-1])) --end;
    for (begin = end; begin != text.begin() && IsLetter(begin[-1]);) --begin;
  } else {
    while (begin != end && !IsLetter(*begin)) ++begin;
    for (end = begin; end != text.end() && IsLetter(*end);) ++end;
  }
  std::array<char, 24> lower{};
  const auto size = static_cast<size_t>(end - begin);
  if (size > lower.size()) return false;
  if (std::all_of(begin, end, [](char c) { return (c & 0x80) == 0; })) {
    std::transform(begin, end, lower.begin(), [](char c) { return static_cast<char>(c | 0x20); });
  } else if (utf8::is_valid(begin, end)) {
    for (char* out = lower.data(); begin != end;)
      out = utf8::unchecked::append(LowerLetter(utf8::unchecked::next(begin)), out);
  }
  return words.Has({lower.data(), size});
}

constexpr std::string_view kActs =
    "exported generated printed prepared created downloaded extracted produced compiled updated "
    "approved reviewed erstellt exportiert gedruckt généré exporté imprimé édité generado "
    "exportado "
    "generato gegenereerd";
constexpr std::string_view kHeadings =
    "source sources note notes footnote footnotes legend summary disclaimer confidential eof "
    "trailer "
    "quelle hinweis hinweise anmerkung anmerkungen legende légende remarque fuente nota notas "
    "fonte bron";
constexpr std::string_view kRowWords = "row rows record records zeilen datensätze lignes filas";
constexpr std::string_view kPageWords = "page seite página pagina";
constexpr std::string_view kBalances = "balance saldo solde";
constexpr std::string_view kWholeBalances =
    "endsaldo schlusssaldo anfangssaldo endbestand anfangsbestand kontostand eindsaldo beginsaldo "
    "期末残高 期首残高 期末余额 期初余额";
constexpr std::string_view kMoments =
    "opening closing beginning starting ending final initial previous brought carried forward "
    "alter "
    "neuer nouveau ancien inicial finale iniziale anterior clôture ouverture at as am au";

const WordSet& Acts() {
  static const WordSet acts{kActs};
  return acts;
}

const WordSet& Headings() {
  static const WordSet headings{kHeadings};
  return headings;
}

// A quick test that passes every remark which its words give away.
bool MayStartRemark(std::string_view text) {
  static const WordSet starts{
      kActs,     kHeadings,
      kRowWords, kPageWords,
      kBalances, kWholeBalances,
      kMoments,  "report data file last date end copyright number total anzahl account"};
  return HasEdgeWord(text, false, starts);
}

std::span<const std::string> FirstFew(const Words& words) {
  return std::span(words).first(std::min<size_t>(words.size(), 3));
}

bool CountsRows(const Words& words) {
  static const WordSet counted{kRowWords};
  return words.size() > 1 && ((IsDigit(words[0][0]) && counted.Has(words[1])) ||
                              (counted.HasAny(FirstFew(words)) &&
                               (IsOneOf(words[0], "number total anzahl") || words[1] == "count")));
}

bool IsBalanceLabel(const Words& words) {
  static const WordSet alone{kWholeBalances};
  static const WordSet balances{kBalances};
  static const WordSet moments{kMoments};
  static const WordSet fillers{
      "account statement period of on per from to du de vom zum b f c fwd in"};
  // Opening Balance Equity is an account. After a word of time, a date may be spelled in any way.
  const auto date = std::ranges::find_if(words, [](const std::string& word) {
    return IsDigit(word[0]) || IsOneOf(word, "at as am au on per");
  });
  const bool has_no_subject = std::all_of(words.begin(), date, [&](const std::string& word) {
    return alone.Has(word) || balances.Has(word) || moments.Has(word) || fillers.Has(word) ||
           IsCurrency(word);
  });
  const std::span<const std::string> few = FirstFew(words);
  return has_no_subject && (alone.HasAny(few) || (balances.HasAny(few) && moments.HasAny(few)));
}

bool IsPageMark(const Words& words) {
  return words.size() >= 3 && words.size() <= 4 && IsOneOf(words[0], kPageWords) &&
         IsDigit(words[1][0]) && IsDigit(words.back()[0]);
}

}  // namespace

std::vector<std::string> WordsOf(std::string_view text) {
  Words words;
  uint32_t previous = ' ';
  const auto kind = [](uint32_t c) {
    if (c == 0xA0 || c == 0xFEFF) return 0;
    return c > 0x7F || IsLetter(static_cast<char>(c)) ? 1 : IsDigit(static_cast<char>(c)) ? 2 : 0;
  };
  const std::string_view valid = text.substr(0, utf8::find_invalid(text));
  for (const char* at = valid.begin(); at != valid.end();) {
    const uint32_t c = utf8::unchecked::next(at);
    const bool is_hump = c >= 'A' && c <= 'Z' && previous >= 'a' && previous <= 'z';
    if (kind(c) != 0 && (kind(c) != kind(previous) || is_hump)) words.emplace_back();
    if (kind(c) != 0) utf8::unchecked::append(LowerLetter(c), std::back_inserter(words.back()));
    previous = c;
  }
  return words;
}

bool MayLabelTotal(std::string_view text) {
  static const WordSet starts{kPlainTotals, kCertainTotals, "grand sub sous net all"};
  if (text.starts_with('*')) return true;
  if (text.size() < 3 || text.size() > kLongestLabel) return false;
  const auto is_ascii_letter = [](char c) { return IsLetter(c) && (c & 0x80) == 0; };
  const bool may_start =
      !is_ascii_letter(text[0]) || (text[1] & 0x80) != 0 || starts.MayStart(text);
  const bool may_end = is_ascii_letter(text.back()) ? starts.MayEnd(text) : !IsDigit(text.back());
  if (!may_start && !may_end) return false;
  const auto is_east_asian = [&](std::string_view word) {
    return text.ends_with(word) || text.starts_with(word);
  };
  return (may_start && HasEdgeWord(text, false, starts)) ||
         (may_end && HasEdgeWord(text, true, starts)) ||
         (((text.front() | text.back()) & 0x80) != 0 &&
          std::ranges::any_of(kEastAsianTotals, is_east_asian));
}

TotalLabel ReadTotalLabel(std::string_view text) {
  using Kind = TotalLabel::Kind;
  static const WordSet plain{kPlainTotals};
  static const WordSet certain{kCertainTotals};
  static const WordSet levels{"grand sub sous general général generale geral gran genel общий"};
  static const WordSet fillers{
      "i of for all the net gross amount amounts due value balance sales revenue cost costs price "
      "paid payable invoice report page year month ytd incl excl vat tax ht ttc netto brutto "
      "betrag "
      "montant importe für de du des pour по"};
  if (!MayLabelTotal(text)) return {};
  for (const std::string_view word : kEastAsianTotals) {
    if (text.ends_with(word) || text.starts_with(word)) return {Kind::kCertain};
  }
  const Words words = WordsOf(text);
  // Ledgers mark each level of totals with stars, alone or before the key of the group.
  const bool is_starred =
      text.starts_with('*') && words.size() < 2 && !plain.HasAny(words) && !certain.HasAny(words);
  if (is_starred || (!words.empty() && words.size() < 3 && words[0] == "all"))
    return {Kind::kLoose, false, words};
  const auto is_total = [&](const std::string& word) {
    // The Danish "i alt" is the only label with this word.
    return word == "alt" ? words.front() == "i" : plain.Has(word) || certain.Has(word);
  };
  const bool is_qualified = words.size() > 1 && (levels.Has(words[0]) || words[0] == "net");
  if (words.empty() || !(is_total(words[is_qualified ? 1 : 0]) || is_total(words.back())))
    return {};
  if (CountsRows(words)) return {};
  TotalLabel label{.ends_with_total = words.back().starts_with("total")};
  std::ranges::copy_if(words, std::back_inserter(label.subject), [&](const std::string& word) {
    return !is_total(word) && !levels.Has(word) && !fillers.Has(word) && !IsDigit(word[0]);
  });
  // Too many other things end in that word.
  if (words.back() == "sum" && !label.subject.empty() && !is_total(words[0])) return {};
  const bool is_marked = text.ends_with(':') || text.ends_with(')');
  label.kind = certain.HasAny(words) || (levels.HasAny(words) && label.subject.empty())
                   ? Kind::kCertain
               : label.subject.empty() || is_marked ? Kind::kPlain
                                                    : Kind::kLoose;
  return label;
}

bool IsPlainRemark(std::string_view text) {
  static const WordSet links{"by on at from with as am von mit le par el por il da op door"};
  for (const std::string_view sign : {"* ", "** ", "†", "©", "¹", "(c) ", "(1) ", "[1] "}) {
    if (text.starts_with(sign)) return true;
  }
  if (text.ends_with(':')) return true;
  if (!MayStartRemark(text)) return false;
  const Words words = WordsOf(Head(text, kLongestLabel));
  if (words.empty()) return false;
  if (IsBalanceLabel(words) || IsPageMark(words) || CountsRows(words)) return true;
  if (words.size() == 1) return false;
  const bool is_heading = Headings().Has(words[0]) || Acts().Has(words[0]);
  return (is_heading && text.find(':') <= words[0].size() + 1) ||
         (Acts().Has(words[0]) && (links.Has(words[1]) || IsDigit(words[1][0]))) ||
         (Acts().Has(words[1]) && IsOneOf(words[0], "report data file last date")) ||
         (words.size() > 2 && words[0] == "end" && words[1] == "of" &&
          IsOneOf(words[2], "report file statement data export list")) ||
         IsOneOf(words[0], "copyright confidential");
}

bool IsRemark(std::string_view text) {
  const std::string_view start = text.substr(0, kLongestLabel);
  if (start.starts_with('*') || start.find(": ") != std::string_view::npos ||
      start.find(" = ") != std::string_view::npos || IsPlainRemark(text)) {
    return true;
  }
  return std::ranges::all_of(start, IsLetter) && HasEdgeWord(start, false, Headings());
}

bool IsBalanceLabel(std::string_view text) {
  return text.size() <= kLongestLabel && MayStartRemark(text) && IsBalanceLabel(WordsOf(text));
}

bool IsPageMark(std::string_view text) {
  return text.size() <= kLongestLabel && MayStartRemark(text) && IsPageMark(WordsOf(text));
}

bool IsStatisticLabel(std::string_view text) {
  return IsOneOf(text,
                 "balance saldo solde average avg mean median count min max minimum maximum "
                 "durchschnitt mittelwert "
                 "anzahl moyenne promedio media");
}

bool IsDetailLabel(std::string_view text) {
  static const WordSet labels{
      "account iban bic period report statement currency company author title from to as version "
      "year filter filters department konto kontonummer kontoinhaber blz zeitraum währung von bis "
      "compte période devise cuenta periodo rekening"};
  const Words words = WordsOf(Head(text, kLongestLabel));
  return !words.empty() && (labels.Has(words[0]) || Acts().Has(words[0]) || IsRemark(text));
}

bool IsCoverName(std::string_view sheet) {
  static const WordSet names{
      "read readme cover note notes about info information instructions contents index title intro "
      "introduction legend metadata disclaimer deckblatt hinweise inhalt sommaire portada"};
  return names.HasAny(WordsOf(sheet));
}

bool IsUsualName(std::string_view name) {
  static const WordSet names{
      "name id key value type title description text label code category status group column field "
      "city country region email url phone address note comment"};
  return names.HasAny(WordsOf(name));
}

bool NamesDates(std::string_view name) {
  static const WordSet names{
      "date datum fecha day timestamp datetime created updated modified booked posted dob birthday "
      "buchungstag valuta valutadatum buchungsdatum wertstellung"};
  const Words words = WordsOf(name);
  if (words.empty() || Contains(words, "to") || Contains(words, "per")) return false;
  return names.Has(words.back()) || (words.size() > 1 && IsOneOf(words.back(), "at on")) ||
         (words.size() > 1 && words[0] == "date" && words[1] == "of");
}

bool NamesCodes(std::string_view name) {
  static const WordSet names{
      "code id ref reference section subsection chapter clause paragraph article version release "
      "wbs "
      "outline icd sku pos position nr no abschnitt kapitel"};
  const Words words = WordsOf(name);
  return !words.empty() && names.Has(words.back());
}

bool NamesAmounts(std::string_view name) {
  static const WordSet names{
      "amount price cost fee total sum balance debit credit value rate salary revenue sales tax "
      "net "
      "gross weight betrag preis montant prix importe precio usd eur gbp"};
  return names.HasAny(WordsOf(name));
}

bool NamesUnit(std::string_view name, std::string_view unit) {
  static const WordSet percents{"pct percent percentage perc prozent"};
  const Words words = WordsOf(name);
  if (unit == "%") return name.find('%') != std::string_view::npos || percents.HasAny(words);
  const Words parts = WordsOf(unit);
  return !std::ranges::search(words, parts).empty();
}

}  // namespace weir::worker
