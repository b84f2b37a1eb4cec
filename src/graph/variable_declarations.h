#pragma once

#include "graph/flow.h"
#include "graph/value_fields.h"

namespace weir::graph {

// Gives each declared variable its value: from `parameters` (NAME=VALUE), else for the flow's
// environment, else a stand-in if it is computed, else its default.
void DeclareVariables(const Value& declarations, const std::vector<std::string>& parameters,
                      Flow& flow, Problems& problems);

// The type that a declaration names, or else that of its default.
VariableType ReadVariableType(const Value* written, const Value* default_value, Problems& problems);

// As in "list<number>".
std::string NameOf(VariableType type);

// `value` as a variable of `type`. Reports a mismatch, and then returns a null value.
Value AsVariable(const std::string& name, VariableType type, const Value& value,
                 Problems& problems);

// What a flow or a component declares, under `variables` or its synonym `params`.
const Value& VariableDeclarations(const Fields& fields, Problems& problems);
// `minimum: 10` is short for `minimum: {default: 10}`.
Value FullDeclaration(const Value& written);

}  // namespace weir::graph
