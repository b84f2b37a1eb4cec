#pragma once

#include <string>

// A project's weir-data/ holds all that Weir keeps and cannot compute again. So .weir/ can go.

namespace weir::store {

// Where `name` is, or would be.
std::string DataPath(const std::string& project_folder, const std::string& name);
// Makes the folder, which Git then ignores.
void MakeDataFolder(const std::string& project_folder);
// Moves there what format 3 kept in .weir/. A kill in between leaves the rest for the next call.
void MigrateDataFolder(const std::string& project_folder);

}  // namespace weir::store
