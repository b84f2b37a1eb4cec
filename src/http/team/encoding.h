#pragma once

#include "http/call.h"
#include "team/auth/authorized_session.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/exported_files.h"
#include "team/runs/run_records.h"

// The JSON that several of the team server's operations share.

namespace weir {

Json Encode(const User& user);
Json Encode(const Rights& rights);
Json Encode(const ShownItem& shown);
Json Encode(const SqlName& name);
Json Encode(const ItemRun& run);
Json Encode(const ExportedFile& file);

// The `folder`, `name` and `description` of a body.
Item DecodeWanted(const Json& body);

template <class Items>
Json EncodeAll(const Items& items) {
  return EncodeEach(items, [](const auto& item) { return Encode(item); });
}

template <class T>
std::optional<T> Optional(const Json& body, const char* key) {
  return body.value(key, Json()).is_null() ? std::nullopt : std::optional(body[key].get<T>());
}

// These leave out what is empty, 0 or absent.
void PutText(Json& json, const char* key, const std::string& text);
void PutTime(Json& json, const char* key, int64_t time);

}  // namespace weir
