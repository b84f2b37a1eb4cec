#pragma once

#include <string>

#include "ide/outline.h"

// What the node's own names stand for, as Markdown.

namespace weir::ide {

std::string DescribeInput(const std::string& name, const NodeContext& context);
std::string DescribeOutput(const std::string& name, const NodeContext& context);
std::string DescribeParameter(const lang::Parameter& parameter, const NodeContext& context);
// A value slot of plain SQL.
std::string DescribeSlot(const GivenValue& slot);
// A subquery or a common table expression.
std::string DescribeTable(const std::string& name, const std::vector<KnownColumn>& columns);

// An input, a parameter or an output. Empty when nothing has this name.
std::string DescribeName(const std::string& name, const Outline& outline,
                         const NodeContext& context);

}  // namespace weir::ide
