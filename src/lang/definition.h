#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/value.h"
#include "lang/column_notes.h"
#include "lang/languages.h"
#include "sql/tokens.h"

namespace weir::lang {

enum class ParameterType {
  kText,
  kNumber,
  kBoolean,
  kDate,
  kTimestamp,
  kChoice,
  kKeyword,
  kFile,
  kDestination,
  kConnection,
  kSecret,
  kIdentifier,
  kColumn,
  kSchemaName,
  kTableName,
  kExpression,
  kExpressions,
  kOrdering,
  kSchema,
  kFormats,
  kQuery,
  kDatasource,
  kInvalid,  // Reported already; the name stays declared so that its uses are not.
};

inline bool HoldsSql(ParameterType type) {
  return type == ParameterType::kExpression || type == ParameterType::kExpressions ||
         type == ParameterType::kOrdering;
}

struct Parameter {
  std::string name;
  Location location;
  ParameterType type = ParameterType::kInvalid;
  bool is_list = false;
  std::string written_type;
  // What the type's brackets hold: the choices, or the input or parameter that it depends on.
  std::vector<std::string> arguments;
  std::optional<Value> default_value;
};

struct Port {
  std::string name;
  Location location;
};

// One statement of a node, with the directive that introduces it.
struct Block {
  enum class Kind { kOutput, kTest, kMessage, kWrite };

  Kind kind = Kind::kOutput;
  std::string name;
  Severity severity = Severity::kError;
  Location location;
  std::vector<sql::Token> tokens;  // Without the semicolon.
};

// An INSTALL or LOAD that precedes a plain query.
struct Extension {
  std::string name;
  std::string repository;
  bool install = false;
  Location location;
};

// What one SQL file says, before any node gives it inputs and values.
struct Definition {
  const SourceFile* file = nullptr;
  // It declares no input, parameter or output: its tables and parameters are the slots of the node
  // that uses it.
  bool plain = false;
  const Language* language = nullptr;  // Null for SQL. Each output then has a block without tokens.
  std::string label;
  std::string description;
  std::vector<ColumnNote> columns;
  std::vector<std::string> tags;
  std::vector<Port> inputs;
  std::vector<Parameter> parameters;
  std::vector<Block> blocks;
  std::vector<std::string> outputs;
  std::vector<Extension> extensions;
  // Changes with what the code does, and not with its labels, comments or layout.
  std::string fingerprint;

  const Parameter* FindParameter(std::string_view name) const;
  Location Locate(const sql::Token& token) const { return {file, token.offset, token.text.size()}; }
  bool Exports() const { return std::ranges::count(blocks, Block::Kind::kWrite, &Block::kind) > 0; }
};

// For a fingerprint: the tokens, without the comments and the layout between them.
std::string EssentialText(sql::Tokens tokens, const SourceFile& file);

// Returns as much of a broken file as can be understood.
Definition ParseDefinition(const SourceFile& file, Problems& problems);

}  // namespace weir::lang
