#pragma once

#include <gtest/gtest.h>

#include <atomic>

#include "team/auth/administration.h"
#include "team/auth/sign_in.h"
#include "team/datasources/datasources.h"
#include "team/folders/folder_grants.h"
#include "team/folders/folders_and_items.h"

namespace weir::team {

// A team server without its HTTP, on a clock that moves only when a test moves it.
class TeamTest : public testing::Test {
 protected:
  void SetUp() override {
    Start();
    AddFirstAdmin(*team_, "a long password");
    admin_ = AllUsers(*team_->data_folder.Connect()).at(0);
    sales_ = CreateFolder(Admin(), kTopFolder, "Sales", "").item.id;
  }
  void TearDown() override {
    team_.reset();
    RemoveTree(folder_);
  }

  void Start() {
    team_.reset();
    settings_.data = folder_ + "/data";
    team_ = std::make_unique<Team>(settings_, "", [this] { return now_.load(); });
  }
  Caller Admin() const { return {*team_, admin_}; }
  Datasource UploadCsv(const std::string& name, const std::string& text) const {
    return UploadDatasource(Admin(), {{.folder = sales_, .name = name},
                                      "rows.csv",
                                      true,
                                      Value::Map(),
                                      "",
                                      [&](const File& file) { file.Write(text); }});
  }

  std::string folder_ = NewTemporaryPath();
  commands::TeamSettings settings_;
  std::atomic<int64_t> now_ = 1'767'225'600'000;  // 2026-01-01 00:00 UTC, a Thursday.
  std::unique_ptr<Team> team_;
  User admin_;
  std::string sales_;
};

}  // namespace weir::team
