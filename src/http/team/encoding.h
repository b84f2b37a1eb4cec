#pragma once

#include "http/call.h"
#include "team/auth/authorized_session.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/export_downloads.h"
#include "team/runs/run_records.h"

// The JSON that several of the team server's operations share.

namespace weir::http {

Json Encode(const team::User& user);
Json Encode(const team::Rights& rights);
Json Encode(const team::ShownItem& shown);
Json Encode(const team::SqlName& name);
Json Encode(const team::ItemRun& run);
Json Encode(const team::ExportedFile& file);

// The `folder`, `name` and `description` of a body.
team::Item DecodeWanted(const Json& body);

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

}  // namespace weir::http
