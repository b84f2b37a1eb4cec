#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "team/auth/account_records.h"
#include "team/records/item_records.h"

namespace weir::team {

// Each includes those before it. The numbers are stored.
enum class Level { kNone, kView, kRun, kEdit, kManage };

std::string_view NameOf(Level level);
// Refuses an unknown name.
Level LevelNamed(std::string_view name);

struct Rights {
  Level level = Level::kNone;
  bool connect = false;
};

struct Grant {
  std::string subject;  // A user or a group.
  Rights rights;
};

std::vector<Grant> GrantsOn(SqliteDatabase& records, const std::string& folder);
void PutGrant(SqliteDatabase& records, const std::string& folder, const Grant& grant);

// The folders, and what one user may do in each: all that is granted to the user, or to a group of
// theirs, in it or above it.
class FolderRights {
 public:
  struct Folder {
    std::string parent;
    std::string name;
    Rights granted;  // In it alone.
    bool leads_to_grant = false;
  };

  FolderRights(SqliteDatabase& records, const User& user);

  Rights In(const std::string& folder) const;
  // A folder also shows above one with a right, and a connection to who may use it.
  bool CanSee(const Item& item) const;
  bool CanSeeFolder(const std::string& id) const;

  // The one rule for rows, errors and files that were computed from other items: each datasource or
  // folder must still exist and be visible, and each connection usable. A user's own id stands for
  // what only they could see. Administrators may read all.
  bool MayReadAll(SqliteDatabase& records, const std::vector<std::string>& sources) const;
  // From the folder itself up to the top one. Empty for one that does not exist.
  std::vector<std::string> Ancestry(const std::string& folder) const;
  // "Sales / Data"; empty for the top folder.
  std::string PathOf(const std::string& folder) const;
  std::string PathOf(const Item& item) const;
  const std::unordered_map<std::string, Folder>& folders() const { return folders_; }

 private:
  std::string user_;
  bool is_admin_;
  std::unordered_map<std::string, Folder> folders_;
};

}  // namespace weir::team
