#pragma once

#include <sql.h>
#include <sqlext.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/duck/connection.h"

// unixODBC's handles, with text in UTF-8 and failures as exceptions.

namespace weir::worker {

struct OdbcDiagnostic {
  std::string state;
  int number = 0;  // The database's or the driver's own.
  std::string message;
};

class OdbcError : public JobError {
 public:
  explicit OdbcError(std::vector<OdbcDiagnostic> diagnostics);

  const std::vector<OdbcDiagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<OdbcDiagnostic> diagnostics_;
};

class OdbcHandle {
 public:
  static OdbcHandle Environment();
  OdbcHandle(SQLSMALLINT kind, SQLHANDLE parent);
  OdbcHandle(OdbcHandle&& other) noexcept;
  OdbcHandle& operator=(OdbcHandle&&) = delete;
  ~OdbcHandle();

  SQLHANDLE get() const { return handle_; }
  // Those of the last call.
  std::vector<OdbcDiagnostic> Diagnostics(bool wide) const;

 private:
  SQLSMALLINT kind_;
  SQLHANDLE handle_ = nullptr;
};

class OdbcConnection {
 public:
  // Throws OdbcError, whose text has no password of the connection string. A `timeout_secs` of 0
  // is none.
  OdbcConnection(const std::string& connection_string, int64_t timeout_secs);
  OdbcConnection(const OdbcConnection&) = delete;
  OdbcConnection& operator=(const OdbcConnection&) = delete;
  ~OdbcConnection();

  // A driver without Unicode functions must be given UTF-8: unixODBC's conversion loses characters.
  void DetectWidth();
  bool is_wide() const { return is_wide_; }

  std::string TextInfo(SQLUSMALLINT which) const;
  // Commits if `work` returns, and otherwise rolls back. Throws if the driver cannot.
  void InTransaction(const std::function<void()>& work);
  // From another thread. The call that waits for the server throws, or else the next one does.
  void Cancel();

 private:
  friend class OdbcStatement;

  void Check(SQLRETURN code) const;
  void SetAutocommit(bool on);

  OdbcHandle environment_ = OdbcHandle::Environment();
  OdbcHandle handle_{SQL_HANDLE_DBC, environment_.get()};
  int64_t timeout_secs_;
  bool is_wide_ = true;

  std::mutex mutex_;
  std::condition_variable returned_;
  SQLHSTMT waiting_ = nullptr;  // The statement that is in a call to the server.
  bool is_cancelled_ = false;
};

// A column of a result, as the ODBC driver describes it.
struct OdbcField {
  std::string name;
  SQLSMALLINT code = SQL_UNKNOWN_TYPE;
  std::string type_name;  // In lower case.
  int64_t size = 0;       // The precision of a number.
  int digits = 0;         // After the point.
  bool is_unsigned = false;
};

class OdbcStatement {
 public:
  explicit OdbcStatement(OdbcConnection& connection);
  OdbcStatement(const OdbcStatement&) = delete;
  OdbcStatement& operator=(const OdbcStatement&) = delete;
  ~OdbcStatement();

  void Prepare(const std::string& sql);
  void Execute(const std::string& sql);
  // Before Execute: has the driver ask for no more rows, if it can.
  void LimitRows(std::optional<uint64_t> rows);
  // Makes a call that may wait for the server, and that Cancel can end. False for SQL_NO_DATA.
  bool Await(const std::function<SQLRETURN()>& call);
  // Also throws for an error that came as a warning.
  void Check(SQLRETURN code) const;

  std::vector<OdbcField> Fields();
  bool NextRow();
  // Waits for the end of the reply, which may still hold an error, and must hold no other result.
  void Finish();

  // The values of a row are read from left to right. These return false for NULL.
  bool GetFixed(size_t column, SQLSMALLINT c_type, void* value, size_t size);
  // All of a value, however long, as SQL_C_CHAR, SQL_C_WCHAR or SQL_C_BINARY.
  bool GetBytes(size_t column, SQLSMALLINT c_type, std::string& bytes);
  // Throws utf8::exception for text that is not Unicode.
  bool GetText(size_t column, std::string& text);

  SQLHSTMT get() const { return handle_.get(); }
  bool is_wide() const { return connection_.is_wide(); }

 private:
  OdbcField Field(SQLUSMALLINT number);
  void CheckValue(SQLRETURN code) const;

  OdbcConnection& connection_;
  OdbcHandle handle_;
  bool has_rows_left_ = false;
  std::vector<char> buffer_;
  std::string wide_text_;
};

std::u16string ToUtf16(std::string_view text);

}  // namespace weir::worker
