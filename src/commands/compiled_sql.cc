#include "commands/compiled_sql.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "graph/graph.h"
#include "lang/literal.h"
#include "lang/write_statement.h"

namespace weir::commands {
namespace {

std::string Comment(std::string_view text) {
  return "-- " + ReplaceAll(ReplaceAll(text, "\r", ""), "\n", "\n--   ") + "\n";
}

std::string Heading(const lang::Block& block) {
  switch (block.kind) {
    case lang::Block::Kind::kOutput:
      return "output " + block.name;
    case lang::Block::Kind::kTest:
      return "test " + block.name;
    case lang::Block::Kind::kMessage:
      return "message";
    case lang::Block::Kind::kWrite:
      return "export";
  }
  return {};
}

}  // namespace

std::string CompiledSql(const graph::Node& node) {
  std::string bindings;
  for (const lang::Binding& binding : node.code.bindings) {
    if (binding.type == lang::ParameterType::kConnection ||
        binding.type == lang::ParameterType::kSecret)
      continue;
    bindings += Comment(binding.name + " = " + binding.sql.text());
  }
  for (const graph::NodeRule& rule : node.rules)
    bindings += Comment("rule " + rule.name + ": " + rule.text);
  std::vector<std::string> parts;
  if (!bindings.empty()) parts.push_back(std::move(bindings));
  const graph::KindTraits kind = node.kind_traits();
  if (kind.code == graph::KindTraits::Code::kOpaque) {
    parts.push_back(Comment(fmt::format("runs {} {}", node.definition->file->name, kind.runs)));
    return Join(parts, "\n");
  }
  if (!kind.runs.empty()) parts.push_back(Comment("runs " + kind.runs));
  for (const lang::DatabaseRead& read : node.code.reads) {
    parts.push_back(
        Comment((kind.connection.empty() ? "fetches " : "reads ") + lang::FullName(read)) +
        (read.query ? std::string(Trim(read.query->text())) + "\n" : ""));
  }
  for (const lang::Query& query : node.code.queries) {
    std::string sql = query.sql.text();
    if (const std::optional<lang::Export>& to = node.code.exported;
        to && query.block->kind == lang::Block::Kind::kWrite) {
      const std::string& options = to->options.text();
      sql = to->table ? lang::InsertHead(*to) + "\n" + sql
                      : fmt::format("COPY ({}) TO {}{}", sql, lang::QuoteText(to->destination),
                                    options.empty() ? "" : " (" + options + ")");
    }
    parts.push_back(Comment(Heading(*query.block)) + sql + ";\n");
  }
  const std::string whole = Join(parts, "\n");
  std::string sql = whole;
  // History keeps this text, and a URL may carry a token.
  for (const sql::Token& token : sql::Lex(whole)) {
    const std::string text = token.kind == sql::Token::Kind::kString ? token.Name() : "";
    if (PublicUrl(text) != text)
      sql = ReplaceAll(sql, token.text, lang::QuoteText(PublicUrl(text) + "…"));
  }
  return sql;
}

std::string CompiledSql(const graph::FlowOptions& options, const std::string& id) {
  FlowSession session({.flow = options});
  session.checked.RequireValid();
  const size_t node = RequireNode(session.flow, id);
  Assess(session,
         graph::Only(session.flow, node));  // Gives it the computed variables that are known.
  return CompiledSql(session.preparer.nodes()[node]);
}

}  // namespace weir::commands
