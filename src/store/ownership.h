#pragma once

#include <map>
#include <string>

#include "store/store.h"

// Weir replaces only what it owns, and one flow only what no other flow of the project does.

namespace weir::store {

// By a path from the project's folder, the flow that writes there, if its file still exists.
std::map<std::string, std::string> ListOwners(Store& store);
// Part of the caller's transaction.
void SetOwner(Store& store, const std::string& place, const std::string& flow);

// Throws unless the flow may put `staged` in the place of `destination`. Call it before the run is
// recorded: a folder without a list of its files gets one here, from the run before.
void CheckReplaceable(Store& store, const std::string& flow, const std::string& staged,
                      const std::string& destination);
// For the moment before it does: checks again, and notes what is then the flow's.
void TakeOver(Store& store, const std::string& flow, const std::string& staged,
              const std::string& destination);

// How the store names a file: from the project's folder if it is in there, since that may move.
std::string PlaceOf(const Store& store, const std::string& path);
// The reverse.
std::string PathOf(const Store& store, const std::string& place);

}  // namespace weir::store
