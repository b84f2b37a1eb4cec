#pragma once

#include <memory>
#include <string>
#include <vector>

#include "worker/drivers/driver.h"
#include "worker/drivers/odbc/odbc_columns.h"

namespace weir::worker {

// What the dialects that go through ODBC share.
class OdbcDriver : public Driver {
 public:
  OdbcDriver(const Session& session, std::unique_ptr<OdbcConnection> connection)
      : Driver(session.endpoint.dialect),
        connection_(std::move(connection)),
        to_write_(session.to_write) {}

  std::vector<SourceColumn> Describe(const std::string& query) override;
  void Cancel() override { connection_->Cancel(); }
  void Execute(const std::string& statement) override;
  void Write(const TableWrite& write) override;

 protected:
  virtual OdbcColumn Map(const OdbcField& field) const = 0;
  // The other tables whose foreign keys act on a DELETE from the written one.
  virtual std::vector<std::string> CascadingFrom(const TableWrite& write) = 0;
  // Inside the write's transaction. `table` is quoted.
  virtual void Insert(const std::string& table, const TableWrite& write) = 0;

  // Without running the query.
  std::vector<OdbcField> FieldsOf(const std::string& query);
  // Reads a query's result, under the names that `since` has if there is one. Decimals keep the
  // digits that they have in `described`: once a query runs, a driver may go by its first rows.
  void Stream(const std::string& query, const std::optional<Since>& since, RowSink& sink,
              const std::vector<OdbcField>& described = {});

  OdbcConnection& connection() const { return *connection_; }
  bool to_write() const { return to_write_; }

 private:
  std::vector<OdbcColumn> MapAll(const std::vector<OdbcField>& fields) const;

  std::unique_ptr<OdbcConnection> connection_;
  bool to_write_;
};

// Whether each column has a name that no other has.
bool AreNamedApart(const std::vector<SourceColumn>& columns);

}  // namespace weir::worker
