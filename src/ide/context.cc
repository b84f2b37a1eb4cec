#include "ide/context.h"

#include <algorithm>

#include "base/text.h"
#include "lang/literal.h"

namespace weir::ide {

std::string NameInSql(const std::string& name, const Vocabulary& vocabulary) {
  const std::string lower = Lower(name);
  const auto keyword = std::ranges::lower_bound(vocabulary.keywords, lower, {}, &SqlKeyword::name);
  const bool is_reserved =
      keyword != vocabulary.keywords.end() && keyword->name == lower && keyword->needs_quotes;
  return IsIdentifier(name) && !is_reserved ? name : lang::QuoteName(name);
}

}  // namespace weir::ide
