#pragma once

#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// Takes tables to another language and back, without changing a value.
//
// A column goes as the first of its language's types that holds every one of its values, and at the
// last as text. One that comes back under the same name, as the type that it went as, gets its own
// type again if that holds every value.
class Exchange {
 public:
  Exchange(Connection& connection, std::string language)
      : connection_(connection), language_(std::move(language)) {}

  // These return the file for the language: `path`, or the stored result itself.
  std::string Send(const Statement& query, const protocol::Relation& relation,
                   const std::string& path);
  std::string SendParameters(const std::string& query, const std::string& path);
  // Stores what the language wrote.
  protocol::TaskResult Receive(const std::string& written, const std::string& path);

  std::vector<Message> TakeNotes() { return std::move(notes_); }

 private:
  struct Sent {
    Column own;
    std::string as;
  };

  std::string Choose(const std::string& rows, const Column& column);
  void Write(const std::string& rows, const std::vector<Sent>& columns, const std::string& path);
  bool Holds(const std::string& rows, const Column& column, const std::string& type,
             const std::string& condition = "true");
  std::string ReadJavaScript(const std::string& written);
  std::string NoRows();
  // Empty when it stays as it is.
  std::string Restored(const std::string& rows, const Column& column);

  Connection& connection_;
  std::string language_;
  std::vector<Sent> sent_;
  std::vector<Column> first_table_;
  std::vector<Message> notes_;
};

}  // namespace weir::worker
