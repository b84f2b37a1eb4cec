#include "editor/edits/sql_renames.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "commands/node_mentions.h"
#include "lang/literal.h"

namespace weir::editor {
namespace {

bool Names(const sql::Token& token, const std::string& name) {
  return token.IsName() && SameWord(token.Name(), name);
}

}  // namespace

bool CodeRenamer::RenameInput(const graph::Node& reader) {
  const auto is_new_name = [&](const std::string& slot) {
    return SameWord(slot, to_) && !SameWord(slot, from_);
  };
  if (reader.kind_traits().code != graph::KindTraits::Code::kDuckDbSql ||
      std::ranges::any_of(reader.arguments.inputs, is_new_name))
    return false;
  return reader.definition->plain ? RenameTable(reader, lang::TableName::Kind::kInput)
                                  : RenameDeclared(*reader.definition);
}

bool CodeRenamer::RenameOwnResult(const graph::Node& node) {
  return !node.definition->plain || RenameTable(node, lang::TableName::Kind::kOutput);
}

void CodeRenamer::RenameInRules(const graph::Node& node) {
  for (const graph::NodeRule& rule : node.rules) {
    const std::string& other = rule.rule.other_table;
    if (other.substr(0, other.find_first_of("./")) != from_ || rule.location.file == nullptr)
      continue;
    const std::string& text = rule.location.file->text;
    const size_t at =
        text.find(other + "." + rule.rule.other_column, text.find(rule.word, rule.location.offset));
    if (at < rule.location.offset + rule.location.length)
      changes_[rule.location.file][at] = {from_.size(), to_};
  }
}

void CodeRenamer::PutInto(Draft& draft) const {
  for (const auto& [file, changes] : changes_) {
    if (changes.empty()) continue;
    std::string text = draft.Text(file->name).value();
    const size_t byte_order_mark = text.size() - file->text.size();
    for (const auto& [offset, change] : changes)
      text.replace(byte_order_mark + offset, change.first, change.second);
    draft.Put(file->name, text);
  }
}

bool CodeRenamer::RenameTable(const graph::Node& node, lang::TableName::Kind kind) {
  std::map<const lang::Block*, std::vector<size_t>> offsets;
  for (const commands::SlotMention& mention : commands::FindSlotMentions(flows_, flow_, node)) {
    if (mention.table.kind == kind && SameWord(mention.table.name, from_))
      offsets[mention.block].push_back(mention.offset);
  }
  // SQL that does not parse shows no mention.
  if (offsets.empty() && kind == lang::TableName::Kind::kInput) return false;
  Changes changes;
  for (const auto& [block, places] : offsets) {
    if (!RenameInBlock(*block, places, changes)) return false;
  }
  changes_[node.definition->file].merge(changes);
  return true;
}

// Columns that the old name qualifies follow it if it can mean nothing else there. Otherwise the
// table keeps the old name as its alias.
bool CodeRenamer::RenameInBlock(const lang::Block& block, const std::vector<size_t>& offsets,
                                Changes& changes) {
  const sql::Tokens tokens = block.tokens;
  const std::vector<bool> is_table = sql::TablePositions(tokens);
  std::vector<size_t> tables;
  std::vector<size_t> qualifiers;
  bool has_other_use = false;
  bool has_new_name = false;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (sql::At(tokens, i - 1).Is('.')) continue;
    if (Contains(offsets, tokens[i].offset)) {
      tables.push_back(i);
    } else if (Names(tokens[i], from_) && sql::At(tokens, i + 1).Is('.')) {
      qualifiers.push_back(i);
    } else if (Names(tokens[i], from_)) {
      has_other_use = true;
    } else if (Names(tokens[i], to_)) {
      if (is_table[i] || sql::At(tokens, i + 1).Is("as") || sql::At(tokens, i + 1).Is('('))
        return false;
      has_new_name = true;
    }
  }
  const bool keeps_alias = has_new_name || (has_other_use && !qualifiers.empty());
  const std::string name = NewNameInSql();
  for (const size_t i : tables) {
    const bool has_alias = sql::IsFollowedByAlias(tokens, i) || sql::At(tokens, i - 1).Is(':');
    changes[tokens[i].offset] = {
        tokens[i].text.size(),
        keeps_alias && !has_alias ? name + " AS " + std::string(tokens[i].text) : name};
  }
  for (const size_t i : keeps_alias ? std::vector<size_t>() : qualifiers)
    changes[tokens[i].offset] = {tokens[i].text.size(), name};
  return true;
}

// An input's name may also qualify columns, here or in a value of the node, and type a parameter.
bool CodeRenamer::RenameDeclared(const lang::Definition& definition) {
  const auto is_about_it = [&](const lang::Parameter& it) {
    return Contains(it.arguments, from_) || SameWord(it.name, to_) || lang::HoldsSql(it.type);
  };
  const auto is_new_name = [&](const std::string& name) { return SameWord(name, to_); };
  if (!IsIdentifier(to_) || std::ranges::any_of(definition.parameters, is_about_it) ||
      std::ranges::any_of(definition.outputs, is_new_name))
    return false;
  Changes changes;
  for (const lang::Port& port : definition.inputs) {
    if (SameWord(port.name, from_)) changes[port.location.offset] = {port.location.length, to_};
  }
  for (const lang::Block& block : definition.blocks) {
    for (const sql::Token& token : block.tokens) {
      if (Names(token, from_) || Names(token, to_)) return false;
      if (token.kind == sql::Token::Kind::kReference && SameWord(token.Name(), from_))
        changes[token.offset] = {token.text.size(), "{{ " + to_ + " }}"};
    }
  }
  changes_[definition.file].merge(changes);
  return true;
}

// In quotes if DuckDB would take it for a keyword.
std::string CodeRenamer::NewNameInSql() {
  const bool is_bare =
      IsIdentifier(to_) &&
      flows_.FactsOf(flow_, {fmt::format("SELECT {0}.a FROM {0} JOIN b ON true", to_)})
              .at(0)
              .tables.size() == 2;
  return is_bare ? to_ : lang::QuoteName(to_);
}

}  // namespace weir::editor
