#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/readers/file_table.h"

namespace weir::worker {

// What one file gives of a column.
struct ColumnPart {
  const FileTable* file = nullptr;
  size_t field = 0;
  std::string name;
  // SQL for its text: without spaces around it, and NULL where it means no value.
  std::string value;

  const ColumnProfile& profile() const { return file->fields[field].profile; }
  // "orders.csv:12: 'x' in column 'n'"
  std::string Cite(const Tally& tally) const;
  // With whichever decimal separator fits better.
  const NumberProfile& LikelyNumbers(const ReadOptions& options) const;
  // By the evidence of this file alone. Throws when that leaves it open.
  const NumberProfile& Numbers(const ReadOptions& options) const;
  bool IsDayFirst(const ReadOptions& options) const;
  // SQL for text that a cast reads.
  std::string NumberSql(const ReadOptions& options) const;
  std::string DateSql(const ReadOptions& options) const;
};

struct TypedColumn {
  std::string type = "VARCHAR";
  std::vector<std::string> sql;  // For each part. None when the column stays text.
  std::string remark;
};

// The parts as `type`, each from the SQL that `text_of` gives for it.
TypedColumn CastParts(std::span<const ColumnPart> parts, const std::string& type,
                      const std::function<std::string(const ColumnPart&)>& text_of);

}  // namespace weir::worker
