#pragma once

#include "worker/readers/layout/head.h"

namespace weir::worker {

// The rules that judge one row below a header, by how it differs from the table's first rows.
class RowRules {
 public:
  enum class Judgement : uint8_t { kData, kUnclear, kRemark };

  struct Oddity {
    std::string_view label;  // Its first text.
    bool leads = false;      // No value comes before that.
    size_t filled = 0;
    size_t clashes = 0;  // Texts in columns of numbers or dates,
    size_t matches = 0;  // and the numbers and dates there.
    bool first_clashes = false;
    bool is_sparse = false;   // It lacks a value that most rows have.
    bool is_ragged = false;   // It has too few or too many fields.
    bool is_outside = false;  // All that it holds is beside the table.
    bool is_wider = false;    // It has more values than the table's columns and one note.
    bool is_remark = false;

    bool Any() const {
      return clashes > 0 || is_sparse || is_ragged || is_outside || is_wider || is_remark;
    }
  };

  RowRules(const TableHead& head, const ReadOptions& options, bool is_sheet);

  Oddity Describe(const FileRow& row) const;
  // By its look, where the option `comment` is not set.
  bool IsComment(const FileRow& row) const;
  // The header, or a line above it, as where files were joined.
  bool IsRepeatedHeader(const FileRow& row) const;
  bool IsReorderedHeader(const FileRow& row) const;
  // `is_set_apart` says that a blank row or a total comes before it.
  Judgement JudgeAmongData(const FileRow& row, bool is_set_apart) const;
  Judgement JudgeBelowData(const FileRow& row, bool is_set_apart) const;

 private:
  std::optional<Judgement> JudgeByWords(const Oddity& odd, bool is_set_apart) const;

  const TableHead& head_;
  const ReadOptions& options_;
  bool is_sheet_;
  size_t first_field_ = 0;
  size_t end_field_ = 0;
  size_t typed_fields_ = 0;
  bool has_remarks_ = false;    // Its data reads like remarks, so words say nothing.
  bool has_sentences_ = false;  // Its data starts with several words.
  bool has_hashes_ = false;     // Its data starts with #.
  bool has_gaps_ = false;       // Blank rows are usual among its data.
};

}  // namespace weir::worker
