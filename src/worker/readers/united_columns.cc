#include "worker/readers/united_columns.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

std::vector<std::string> DistinctNames(const FileTable& file, std::vector<Message>& notes) {
  std::set<std::string> written;
  for (const FileField& field : file.fields) written.insert(Lower(field.name));
  std::set<std::string> taken;
  std::vector<std::string> names;
  for (const FileField& field : file.fields) {
    const bool unnamed = field.name.empty();
    const std::string base = unnamed ? fmt::format("column_{}", names.size() + 1)
                                     : ReplaceAll(field.name, std::string_view("\0", 1), "");
    std::string name = base;
    for (int n = 2;
         taken.contains(Lower(name)) || ((unnamed || n > 2) && written.contains(Lower(name)));
         ++n) {
      name = fmt::format("{}_{}", base, n);
    }
    if (!unnamed && name != base)
      notes.push_back(
          {MessageLevel::kInfo, fmt::format("a second column '{}' is named '{}'", base, name)});
    taken.insert(Lower(name));
    names.push_back(std::move(name));
  }
  return names;
}

bool IsEmptyField(const FileField& field) {
  return field.name.empty() && field.CountValues() == 0;
}

// A few cells to the right of the table that are no column of it.
bool IsSideNote(const FileTable& file, size_t index) {
  constexpr uint64_t kMostCells = 20;
  const FileField& field = file.fields[index];
  const std::span<const FileField> before = std::span(file.fields).first(index);
  const auto first = std::ranges::find_if_not(before, IsEmptyField);
  const bool is_past_gap = std::find_if(first, before.end(), IsEmptyField) != before.end();
  const uint64_t values = field.CountValues();
  const auto is_column = [&](const FileField& other) {
    return !other.name.empty() && 2 * other.CountValues() > file.rows;
  };
  if (first == before.end() || values > kMostCells ||
      std::ranges::any_of(std::span(file.fields).subspan(index + 1), is_column)) {
    return false;
  }
  if (!field.name.empty()) {
    const bool is_prose = IsRemark(field.name) || WordsOf(field.name).size() > 3;
    return is_past_gap && file.rows > 0 && (values == 0 || (is_prose && values < file.rows));
  }
  const bool is_text = field.profile.with_point.misfits.count == field.profile.values &&
                       field.profile.dates.misfits.count == field.profile.values;
  if (is_past_gap) return values < file.rows || (is_text && values <= 5);
  return file.has_header && is_text && values <= 3 && 2 * values <= file.rows;
}

bool IsLeftOut(const FileTable& file, size_t index, const std::string& name,
               const ReadOptions& options, std::vector<Message>& notes) {
  const FileField& field = file.fields[index];
  if (!options.PinnedType(name).empty() || options.header == false) return false;
  if (IsEmptyField(field)) {
    // Without a header, an empty column between others keeps their numbers steady.
    const auto is_filled = [](const FileField& other) { return !IsEmptyField(other); };
    return file.has_header ||
           std::ranges::none_of(std::span(file.fields).subspan(index), is_filled) ||
           std::ranges::none_of(std::span(file.fields).first(index), is_filled);
  }
  if (options.all_rows || !IsSideNote(file, index)) return false;
  const ColumnProfile& profile = field.profile;
  const Tally& text = profile.dates.misfits.count > 0 ? profile.dates.misfits : profile.dates.dates;
  const bool has_example = field.name.empty() && !text.example.empty();
  notes.push_back(
      {MessageLevel::kInfo,
       fmt::format("{}: left out a note beside the table, '{}'; to keep it, set all_rows to true",
                   has_example ? file.locate(index, text.example) : file.name,
                   Head(has_example ? text.example : name, 60))});
  return true;
}

std::string ListOfFiles(const std::vector<std::string>& files) {
  constexpr size_t kMostListed = 5;
  if (files.size() <= kMostListed) return Join(files, ", ");
  return fmt::format("{} and {} more", Join({files.begin(), files.begin() + kMostListed}, ", "),
                     files.size() - kMostListed);
}

}  // namespace

Message PartialColumnWarning(const std::string& column, const std::vector<std::string>& having,
                             const std::vector<std::string>& lacking) {
  return {MessageLevel::kWarning,
          fmt::format("column '{}' is in {}, but not in {}, whose rows have NULL there", column,
                      ListOfFiles(having), ListOfFiles(lacking))};
}

std::vector<UnitedColumn> UniteColumns(std::span<const FileTable> files, const ReadOptions& options,
                                       std::vector<Message>& notes) {
  std::vector<UnitedColumn> columns;
  std::map<std::string, size_t> by_name;
  for (size_t file = 0; file < files.size(); ++file) {
    const std::vector<std::string> names = DistinctNames(files[file], notes);
    for (size_t field = 0; field < names.size(); ++field) {
      if (IsLeftOut(files[file], field, names[field], options, notes)) continue;
      const auto [entry, is_new] = by_name.try_emplace(Lower(names[field]), columns.size());
      if (is_new)
        columns.push_back({names[field], std::vector(files.size(), UnitedColumn::kAbsent)});
      columns[entry->second].fields[file] = field;
    }
  }
  for (const UnitedColumn& column : columns) {
    std::vector<std::string> having;
    std::vector<std::string> lacking;
    if (!Contains(column.fields, UnitedColumn::kAbsent)) continue;
    for (size_t file = 0; file < files.size(); ++file)
      (column.fields[file] == UnitedColumn::kAbsent ? lacking : having).push_back(files[file].name);
    notes.push_back(PartialColumnWarning(column.name, having, lacking));
  }
  return columns;
}

}  // namespace weir::worker
