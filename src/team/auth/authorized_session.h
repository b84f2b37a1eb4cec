#pragma once

#include "team/auth/folder_rights.h"
#include "team/caller.h"
#include "team/records/audit_log.h"
#include "team/runs/run_records.h"

namespace weir::team {

// An item, with what a listing shows of it to one user.
struct ShownItem {
  Item item;
  std::string path;  // Of its folder.
  Rights rights;
};

// The records, and the caller's rights as they are now. Every check of a permission is one of its
// methods. It is for a moment's work: nobody else changes anything while one is open to change.
class AuthorizedSession {
 public:
  enum class Purpose { kToRead, kToChange };

  // Refuses a user who has been disabled.
  explicit AuthorizedSession(const Caller& caller, Purpose purpose = Purpose::kToRead);
  // Without it, no change lasts. Throws a conflict if the caller's precondition did not hold, which
  // is thus told only to those who have the rights for the change.
  void Commit();
  // The same check, before an effect that a rollback would not undo.
  void RequireUnchanged() const;

  // An item of one of these kinds. One that the user cannot see is not found.
  Item Require(const std::string& id, ItemKinds kinds, Level level) const;
  std::optional<Item> FindVisible(const std::string& id) const;
  void Require(const Item& item, Level level) const;
  void RequireConnect(const Item& item) const;
  void RequireAdmin() const;
  bool MayReadAll(const std::vector<std::string>& sources) const;

  // Adds an item to a folder that the user may edit.
  Item Create(ItemKind kind, const std::string& folder, const std::string& name,
              const std::string& description, Details details = {});
  // Stores it as changed by the user, now.
  void Touch(Item& item);
  // `item` may be null.
  void Audit(const std::string& event, const Item* item, Details details = {}) const;
  // For an event that is named after the item's kind, as "flow.run" is for the action "run".
  void AuditAction(const Item& item, const char* action, Details details = {}) const;
  ShownItem Show(Item item) const;
  ItemRun Show(ItemRun run) const;
  std::optional<ItemRun> LastRun(const std::string& item) const;

  SqliteDatabase& records() const { return *records_; }
  const FolderRights& access() const { return access_; }
  const User& user() const { return user_; }
  Team& team() const { return caller_.team; }

 private:
  const Caller& caller_;
  std::shared_ptr<SqliteDatabase> records_;
  std::optional<Transaction> transaction_;
  User user_;
  FolderRights access_;
  std::string version_before_;
};

constexpr const char* kReasonWithheld =
    "the reason is shown only to those who may read all that it reads";

// Without its error and notes, unless the user may read all its sources. Only then has it none.
ItemRun AsSeenBy(SqliteDatabase& records, const User& user, ItemRun run);

constexpr AuthorizedSession::Purpose kToChange = AuthorizedSession::Purpose::kToChange;

}  // namespace weir::team
