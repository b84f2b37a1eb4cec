#include "commands/compiled_sql.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "graph/graph.h"
#include "lang/literal.h"

namespace weir {
namespace {

std::string Comment(std::string_view text) {
  return "-- " + ReplaceAll(ReplaceAll(text, "\r", ""), "\n", "\n--   ") + "\n";
}

std::string Heading(const Block& block) {
  switch (block.kind) {
    case Block::Kind::kOutput:
      return "output " + block.name;
    case Block::Kind::kTest:
      return "test " + block.name;
    case Block::Kind::kMessage:
      return "message";
    case Block::Kind::kWrite:
      return "export";
  }
  return {};
}

}  // namespace

std::string CompiledSql(const Node& node) {
  std::string bindings;
  for (const Binding& binding : node.code.bindings) {
    if (binding.type == ParameterType::kConnection || binding.type == ParameterType::kSecret)
      continue;
    bindings += Comment(binding.name + " = " + binding.sql.text());
  }
  std::vector<std::string> parts;
  if (!bindings.empty()) parts.push_back(std::move(bindings));
  const KindTraits kind = node.kind_traits();
  if (kind.code == KindTraits::Code::kOpaque) {
    parts.push_back(Comment(fmt::format("runs {} {}", node.definition->file->name, kind.runs)));
    return Join(parts, "\n");
  }
  if (!kind.runs.empty()) parts.push_back(Comment("runs " + kind.runs));
  for (const DatabaseRead& read : node.code.reads) {
    parts.push_back(Comment((kind.connection.empty() ? "fetches " : "reads ") + FullName(read)) +
                    (read.query ? std::string(Trim(read.query->text())) + "\n" : ""));
  }
  for (const Query& query : node.code.queries) {
    std::string sql = query.sql.text();
    if (const std::optional<Export>& to = node.code.exported;
        to && query.block->kind == Block::Kind::kWrite) {
      const std::string& options = to->options.text();
      sql = to->table ? fmt::format("INSERT {}INTO {} BY NAME\n{}",
                                    to->table->replace ? "REPLACE " : "", to->destination, sql)
                      : fmt::format("COPY ({}) TO {}{}", sql, QuoteText(to->destination),
                                    options.empty() ? "" : " (" + options + ")");
    }
    parts.push_back(Comment(Heading(*query.block)) + sql + ";\n");
  }
  const std::string whole = Join(parts, "\n");
  std::string sql = whole;
  // History keeps this text, and a URL may carry a token.
  for (const Token& token : Lex(whole)) {
    const std::string text = token.kind == Token::Kind::kString ? token.Name() : "";
    if (PublicUrl(text) != text)
      sql = ReplaceAll(sql, token.text, QuoteText(PublicUrl(text) + "…"));
  }
  return sql;
}

std::string CompiledSql(const FlowOptions& options, const std::string& id) {
  FlowSession session({.flow = options});
  session.checked.RequireValid();
  const size_t node = RequireNode(session.flow, id);
  Assess(session, Only(session.flow, node));  // Gives it the computed variables that are known.
  return CompiledSql(session.preparer.nodes()[node]);
}

}  // namespace weir
