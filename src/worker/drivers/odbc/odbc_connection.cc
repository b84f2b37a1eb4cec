#include "worker/drivers/odbc/odbc_connection.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "worker/drivers/driver.h"
#include "worker/drivers/odbc/odbc_login.h"

namespace weir::worker {
namespace {

static_assert(sizeof(SQLWCHAR) == sizeof(char16_t));
constexpr SQLSMALLINT kMostCharacters = 2048;
using WideBuffer = std::array<SQLWCHAR, kMostCharacters>;
using NarrowBuffer = std::array<SQLCHAR, kMostCharacters>;

SQLPOINTER AsPointer(int64_t number) {
  return reinterpret_cast<SQLPOINTER>(number);
}

SQLWCHAR* Wide(std::u16string& text) {
  return reinterpret_cast<SQLWCHAR*>(text.data());
}

SQLCHAR* Narrow(std::string& text) {
  return reinterpret_cast<SQLCHAR*>(text.data());
}

std::string BufferText(const NarrowBuffer& buffer) {
  std::string text;
  utf8::replace_invalid(buffer.begin(), std::ranges::find(buffer, 0), std::back_inserter(text));
  return text;
}

std::string BufferText(const WideBuffer& buffer) {
  std::string text;
  try {
    utf8::utf16to8(buffer.begin(), std::ranges::find(buffer, 0), std::back_inserter(text));
  } catch (const utf8::exception&) {
    text += "…";
  }
  return text;
}

// Without the components that a message starts with, as in "[FreeTDS][SQL Server]Invalid…".
std::string MessageOf(const std::vector<OdbcDiagnostic>& diagnostics) {
  std::vector<std::string> messages;
  for (const OdbcDiagnostic& diagnostic : diagnostics) {
    std::string_view text = diagnostic.message;
    while (text.starts_with('[') && text.find(']') != std::string_view::npos) {
      text.remove_prefix(text.find(']') + 1);
    }
    const std::string message(Trim(text));
    if (!Contains(messages, message)) messages.push_back(message);
  }
  return messages.empty() ? "the ODBC driver failed without a message" : Join(messages, "; ");
}

}  // namespace

std::u16string ToUtf16(std::string_view text) {
  if (!utf8::is_valid(text)) throw JobError("text for the database is not UTF-8");
  return utf8::utf8to16(text);
}

OdbcError::OdbcError(std::vector<OdbcDiagnostic> diagnostics)
    : JobError(MessageOf(diagnostics)), diagnostics_(std::move(diagnostics)) {}

OdbcHandle OdbcHandle::Environment() {
  OdbcHandle environment(SQL_HANDLE_ENV, nullptr);
  SQLSetEnvAttr(environment.get(), SQL_ATTR_ODBC_VERSION, AsPointer(SQL_OV_ODBC3), 0);
  return environment;
}

OdbcHandle::OdbcHandle(SQLSMALLINT kind, SQLHANDLE parent) : kind_(kind) {
  if (!SQL_SUCCEEDED(SQLAllocHandle(kind, parent, &handle_))) {
    throw JobError("the ODBC driver cannot start a request");
  }
}

OdbcHandle::OdbcHandle(OdbcHandle&& other) noexcept
    : kind_(other.kind_), handle_(std::exchange(other.handle_, nullptr)) {}

OdbcHandle::~OdbcHandle() {
  if (handle_ != nullptr) SQLFreeHandle(kind_, handle_);
}

std::vector<OdbcDiagnostic> OdbcHandle::Diagnostics(bool wide) const {
  std::vector<OdbcDiagnostic> diagnostics;
  const auto collect = [&](auto get_record, auto empty_buffer) {
    for (SQLSMALLINT record = 1;; ++record) {
      auto state = empty_buffer;
      auto message = empty_buffer;
      SQLINTEGER number = 0;
      SQLSMALLINT length = 0;
      const SQLRETURN code = get_record(kind_, handle_, record, state.data(), &number,
                                        message.data(), kMostCharacters - 1, &length);
      if (!SQL_SUCCEEDED(code)) return;
      diagnostics.push_back({BufferText(state), number, BufferText(message)});
    }
  };
  wide ? collect(SQLGetDiagRecW, WideBuffer{}) : collect(SQLGetDiagRec, NarrowBuffer{});
  return diagnostics;
}

OdbcConnection::OdbcConnection(const std::string& connection_string, int64_t timeout_secs)
    : timeout_secs_(timeout_secs) {
  SQLSetConnectAttrW(handle_.get(), SQL_ATTR_LOGIN_TIMEOUT, AsPointer(kConnectSeconds), 0);
  std::u16string wide = ToUtf16(connection_string);
  if (SQL_SUCCEEDED(SQLDriverConnectW(handle_.get(), nullptr, Wide(wide), SQL_NTS, nullptr, 0,
                                      nullptr, SQL_DRIVER_NOPROMPT))) {
    return;
  }
  std::vector<OdbcDiagnostic> diagnostics = handle_.Diagnostics(true);
  for (const std::string& password : PasswordsIn(connection_string)) {
    for (OdbcDiagnostic& each : diagnostics) {
      each.message = ReplaceAll(each.message, password, "***");
    }
  }
  throw OdbcError(std::move(diagnostics));
}

OdbcConnection::~OdbcConnection() {
  SQLDisconnect(handle_.get());
}

void OdbcConnection::Check(SQLRETURN code) const {
  if (!SQL_SUCCEEDED(code)) throw OdbcError(handle_.Diagnostics(is_wide_));
}

void OdbcConnection::DetectWidth() {
  const std::string probe = "SELECT 'é日😀'";
  std::u16string wide = ToUtf16(probe);
  WideBuffer echo{};
  SQLINTEGER length = 0;
  const SQLRETURN code =
      SQLNativeSqlW(handle_.get(), Wide(wide), SQL_NTS, echo.data(), kMostCharacters - 1, &length);
  is_wide_ = SQL_SUCCEEDED(code) && BufferText(echo) == probe;
}

std::string OdbcConnection::TextInfo(SQLUSMALLINT which) const {
  WideBuffer text{};
  SQLSMALLINT length = 0;
  Check(SQLGetInfoW(handle_.get(), which, text.data(), kMostCharacters, &length));
  return BufferText(text);
}

void OdbcConnection::SetAutocommit(bool on) {
  Check(SQLSetConnectAttrW(handle_.get(), SQL_ATTR_AUTOCOMMIT,
                           AsPointer(on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF), 0));
}

void OdbcConnection::InTransaction(const std::function<void()>& work) {
  SQLUSMALLINT support = SQL_TC_NONE;
  Check(SQLGetInfoW(handle_.get(), SQL_TXN_CAPABLE, &support, sizeof support, nullptr));
  if (support == SQL_TC_NONE)
    throw JobError(
        "the ODBC driver has no transactions, so a write that fails could not be undone");
  SetAutocommit(false);
  try {
    work();
    Check(SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_COMMIT));
  } catch (...) {
    // Only after a rollback, since turning autocommit on commits.
    if (SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_ROLLBACK))) SetAutocommit(true);
    throw;
  }
  SetAutocommit(true);
}

void OdbcConnection::Cancel() {
  std::unique_lock lock(mutex_);
  is_cancelled_ = true;
  // SQLCancel does nothing to a call that has not yet sent its request, so it is repeated.
  for (int tries = 0; tries < 10 && waiting_ != nullptr && is_cancelled_; ++tries) {
    SQLCancel(waiting_);
    returned_.wait_for(lock, std::chrono::milliseconds(200));
  }
}

OdbcStatement::OdbcStatement(OdbcConnection& connection)
    : connection_(connection), handle_(SQL_HANDLE_STMT, connection.handle_.get()) {
  if (connection.timeout_secs_ <= 0) return;
  const int64_t limit = std::min<int64_t>(connection.timeout_secs_ + 5, INT32_MAX / 1000);
  SQLSetStmtAttrW(get(), SQL_ATTR_QUERY_TIMEOUT, AsPointer(limit), 0);
}

OdbcStatement::~OdbcStatement() {
  // Some drivers would first read the rest of the rows.
  if (has_rows_left_) SQLCancel(get());
}

bool OdbcStatement::Await(const std::function<SQLRETURN()>& call) {
  std::unique_lock lock(connection_.mutex_);
  SQLRETURN code = SQL_ERROR;
  if (!connection_.is_cancelled_) {
    connection_.waiting_ = get();
    lock.unlock();
    code = call();
    lock.lock();
    connection_.waiting_ = nullptr;
  }
  // Whatever the call returned: a cancelled result can look like one that has ended.
  if (std::exchange(connection_.is_cancelled_, false)) {
    connection_.returned_.notify_all();
    throw JobError("the query was cancelled");
  }
  lock.unlock();
  if (code != SQL_NO_DATA) Check(code);
  return code != SQL_NO_DATA;
}

void OdbcStatement::Check(SQLRETURN code) const {
  if (code == SQL_SUCCESS) return;
  std::vector<OdbcDiagnostic> diagnostics = handle_.Diagnostics(is_wide());
  const auto is_warning = [](const OdbcDiagnostic& each) {
    return each.state.starts_with("00") || each.state.starts_with("01");
  };
  if (code == SQL_SUCCESS_WITH_INFO && std::ranges::all_of(diagnostics, is_warning)) return;
  throw OdbcError(std::move(diagnostics));
}

void OdbcStatement::Prepare(const std::string& sql) {
  std::u16string wide = ToUtf16(sql);
  std::string narrow = sql;
  Await([&] {
    return is_wide() ? SQLPrepareW(get(), Wide(wide), SQL_NTS)
                     : SQLPrepare(get(), Narrow(narrow), SQL_NTS);
  });
}

void OdbcStatement::LimitRows(std::optional<uint64_t> rows) {
  if (rows)
    SQLSetStmtAttr(handle_.get(), SQL_ATTR_MAX_ROWS, reinterpret_cast<SQLPOINTER>(*rows), 0);
}

void OdbcStatement::Execute(const std::string& sql) {
  std::u16string wide = ToUtf16(sql);
  std::string narrow = sql;
  Await([&] {
    return is_wide() ? SQLExecDirectW(get(), Wide(wide), SQL_NTS)
                     : SQLExecDirect(get(), Narrow(narrow), SQL_NTS);
  });
}

std::vector<OdbcField> OdbcStatement::Fields() {
  SQLSMALLINT count = 0;
  Await([&] { return SQLNumResultCols(get(), &count); });
  std::vector<OdbcField> fields;
  for (int i = 1; i <= count; ++i) fields.push_back(Field(static_cast<SQLUSMALLINT>(i)));
  return fields;
}

OdbcField OdbcStatement::Field(SQLUSMALLINT number) {
  OdbcField field;
  const auto describe = [&](auto describe_column, auto get_attribute, auto name) {
    auto type_name = name;
    SQLULEN size = 0;
    SQLSMALLINT length = 0;
    SQLSMALLINT digits = 0;
    SQLSMALLINT nullable = 0;
    SQLLEN is_unsigned = 0;
    Check(describe_column(get(), number, name.data(), kMostCharacters - 1, &length, &field.code,
                          &size, &digits, &nullable));
    Check(get_attribute(get(), number, SQL_DESC_TYPE_NAME, type_name.data(), kMostCharacters,
                        &length, nullptr));
    Check(get_attribute(get(), number, SQL_DESC_UNSIGNED, nullptr, 0, nullptr, &is_unsigned));
    field.name = BufferText(name);
    field.type_name = Lower(BufferText(type_name));
    field.size = static_cast<int64_t>(size);
    field.digits = digits;
    field.is_unsigned = is_unsigned == SQL_TRUE;
  };
  is_wide() ? describe(SQLDescribeColW, SQLColAttributeW, WideBuffer{})
            : describe(SQLDescribeCol, SQLColAttribute, NarrowBuffer{});
  return field;
}

bool OdbcStatement::NextRow() {
  has_rows_left_ = true;
  has_rows_left_ = Await([&] { return SQLFetch(get()); });
  return has_rows_left_;
}

void OdbcStatement::Finish() {
  while (Await([&] { return SQLMoreResults(get()); })) {
    if (!Fields().empty()) throw JobError("the query returns more than one result");
  }
}

// Of the warnings about a value, only "there is more" leaves it as it was.
void OdbcStatement::CheckValue(SQLRETURN code) const {
  if (code == SQL_SUCCESS) return;
  std::vector<OdbcDiagnostic> diagnostics = handle_.Diagnostics(is_wide());
  const auto has_more = [](const OdbcDiagnostic& each) { return each.state == "01004"; };
  if (code == SQL_SUCCESS_WITH_INFO && std::ranges::all_of(diagnostics, has_more)) return;
  throw OdbcError(std::move(diagnostics));
}

bool OdbcStatement::GetFixed(size_t column, SQLSMALLINT c_type, void* value, size_t size) {
  SQLLEN length = 0;
  CheckValue(SQLGetData(get(), static_cast<SQLUSMALLINT>(column + 1), c_type, value,
                        static_cast<SQLLEN>(size), &length));
  return length != SQL_NULL_DATA;
}

bool OdbcStatement::GetBytes(size_t column, SQLSMALLINT c_type, std::string& bytes) {
  constexpr SQLLEN kPieceBytes = 1 << 16;
  constexpr SQLLEN kTailBytes = 8;
  const SQLLEN terminator = c_type == SQL_C_BINARY ? 0 : c_type == SQL_C_WCHAR ? 2 : 1;
  buffer_.resize(kPieceBytes);
  char* piece = buffer_.data();
  bytes.clear();
  while (true) {
    std::memset(piece + kPieceBytes - kTailBytes, 0xFF, kTailBytes);
    SQLLEN length = 0;
    const SQLRETURN code = SQLGetData(get(), static_cast<SQLUSMALLINT>(column + 1), c_type, piece,
                                      kPieceBytes, &length);
    if (code == SQL_NO_DATA) return true;
    CheckValue(code);
    if (length == SQL_NULL_DATA) return false;
    if (length >= 0 && length <= kPieceBytes - terminator) {
      bytes.append(piece, static_cast<size_t>(length));
      return true;
    }
    // A driver may end a piece of text early, so as not to split a character.
    SQLLEN filled = kPieceBytes - terminator;
    while (std::memcmp(piece + filled, "\0", static_cast<size_t>(terminator)) != 0) {
      filled -= terminator;
      if (filled < kPieceBytes - kTailBytes) throw JobError("the ODBC driver cut a value short");
    }
    bytes.append(piece, static_cast<size_t>(filled));
  }
}

bool OdbcStatement::GetText(size_t column, std::string& text) {
  if (!is_wide()) return GetBytes(column, SQL_C_CHAR, text);
  if (!GetBytes(column, SQL_C_WCHAR, wide_text_)) return false;
  const auto* units = reinterpret_cast<const char16_t*>(wide_text_.data());
  text.clear();
  utf8::utf16to8(units, units + wide_text_.size() / 2, std::back_inserter(text));
  return true;
}

}  // namespace weir::worker
