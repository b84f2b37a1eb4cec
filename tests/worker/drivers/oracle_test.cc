// What Weir says to Oracle, and what DuckDB makes of the text that Oracle documents as its answer.

#include <gmock/gmock.h>

#include "base/text.h"
#include "worker/drivers/oracle/oracle_dialect.h"

namespace weir::worker {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

OracleColumn Mapped(const std::string& type_name, SQLSMALLINT code, int size = 0, int digits = 0,
                    const std::string& name = "V") {
  return MapOracleType({name, code, type_name, size, digits}, /*to_write=*/false);
}

// "TYPE value", for a column whose only value is `text`.
std::string Loaded(const OracleColumn& oracle, std::string text) {
  const SourceColumn& column = oracle.mapped.column;
  if (oracle.mapped.tidy != nullptr) oracle.mapped.tidy(column, text);
  TypeFit::Choice choice{column.type, column.convert};
  if (column.fit) {
    column.fit->See(text);
    choice = column.fit->Choose("");
  }
  const std::string value =
      ReplaceAll(choice.convert.empty() ? "CAST({} AS " + choice.type + ")" : choice.convert, "{}",
                 sql::QuoteText(sql::Dialect::kDuckDb, text));
  const Engine engine({});
  Connection connection(engine);
  connection.Execute("SET TimeZone = 'UTC'");
  return choice.type + " " + connection.FetchValue("SELECT (" + value + ")::VARCHAR");
}

sql::Endpoint Shop() {
  return {.dialect = sql::Dialect::kOracle,
          .host = "db.example",
          .user = "weir",
          .password = "a;b}",
          .database = "shop.example"};
}

TEST(Oracle, ANumberWithAPrecisionKeepsIt) {
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 5, 2), "-.05"), "DECIMAL(5,2) -0.05");
  const std::string nines(38, '9');
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 38), nines), "DECIMAL(38,0) " + nines);
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 3, -2), "12300"), "DECIMAL(38,0) 12300");
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 2, 5), ".00012"), "DECIMAL(38,5) 0.00012");
}

TEST(Oracle, ANumberWithoutAPrecisionNeverPassesThroughADouble) {
  for (const auto code : std::to_array<SQLSMALLINT>({SQL_FLOAT, SQL_DOUBLE})) {
    EXPECT_EQ(Mapped("number", code, 38).select, "TO_CHAR({}, 'TM9')");
    EXPECT_EQ(Loaded(Mapped("number", code, 38), "9007199254740993"),
              "DECIMAL(38,0) 9007199254740993");
  }
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 0, -127), ".125"), "DECIMAL(38,3) 0.125");
  EXPECT_EQ(Loaded(Mapped("float", SQL_DECIMAL, 126, -127), "1.5"), "DECIMAL(38,1) 1.5");
}

TEST(Oracle, AnUnderstatedScaleRoundsNothing) {
  EXPECT_EQ(Loaded(Mapped("number", SQL_DECIMAL, 38), "2.5"), "DECIMAL(38,1) 2.5");
}

TEST(Oracle, ANumberPast38DigitsIsText) {
  const auto loaded = [](const std::string& text) {
    return Loaded(Mapped("number", SQL_FLOAT, 38), text);
  };
  EXPECT_EQ(loaded("." + std::string(40, '3')), "VARCHAR 0." + std::string(40, '3'));
  EXPECT_EQ(loaded("1.5E+100"), "VARCHAR 15" + std::string(99, '0'));
  EXPECT_EQ(loaded("-1.5E-100"), "VARCHAR -0." + std::string(99, '0') + "15");
}

TEST(Oracle, TextThatIsNoNumberIsAnError) {
  for (const char* text : {"~", "-~", "1,5", "", "1E", "."}) {
    EXPECT_THROW(Loaded(Mapped("number", SQL_FLOAT, 38), text), JobError) << text;
  }
}

TEST(Oracle, BinaryFloatsAreReadAsTheyAre) {
  const OracleColumn wide = Mapped("binary_double", SQL_DOUBLE);
  EXPECT_EQ(wide.select, "{}");
  EXPECT_EQ(wide.mapped.column.wire, DUCKDB_TYPE_DOUBLE);
  EXPECT_EQ(Mapped("binary_float", SQL_REAL).mapped.column.wire, DUCKDB_TYPE_FLOAT);
}

TEST(Oracle, ADateHasATime) {
  for (const auto code : std::to_array<SQLSMALLINT>({SQL_TYPE_DATE, SQL_TYPE_TIMESTAMP})) {
    EXPECT_EQ(Loaded(Mapped("date", code), " 2024-02-29 13:45:00"),
              "TIMESTAMP 2024-02-29 13:45:00");
  }
}

TEST(Oracle, YearsBeforeTheCommonEraKeepTheirNumber) {
  const OracleColumn date = Mapped("date", SQL_TYPE_TIMESTAMP);
  EXPECT_EQ(Loaded(date, "-0044-03-15 00:00:00"), "TIMESTAMP 0044-03-15 (BC) 00:00:00");
  EXPECT_EQ(Loaded(date, "-0001-12-31 00:00:00"), "TIMESTAMP 0001-12-31 (BC) 00:00:00");
}

TEST(Oracle, TimestampsKeepTheirFraction) {
  EXPECT_EQ(
      Loaded(Mapped("timestamp", SQL_TYPE_TIMESTAMP, 29, 9), " 2024-02-29 01:02:03.123456789"),
      "TIMESTAMP_NS 2024-02-29 01:02:03.123456789");
  EXPECT_EQ(Loaded(Mapped("timestamp", SQL_TYPE_TIMESTAMP, 19), " 2024-02-29 01:02:03."),
            "TIMESTAMP 2024-02-29 01:02:03");
  EXPECT_THROW(
      Loaded(Mapped("timestamp", SQL_TYPE_TIMESTAMP, 26, 6), " 2024-02-29 01:02:03.123456789"),
      JobError);
}

TEST(Oracle, BothKindsOfZoneGiveAnInstant) {
  for (const char* name : {"timestamp with time zone", "timestamp(6) with local time zone"}) {
    const OracleColumn zoned = Mapped(name, SQL_TYPE_TIMESTAMP, 26, 6);
    EXPECT_EQ(zoned.select, "TO_CHAR({} AT TIME ZONE '+00:00')");
    EXPECT_EQ(Loaded(zoned, " 2024-03-01 23:00:00.500000 +00:00"),
              "TIMESTAMPTZ 2024-03-01 23:00:00.5+00");
    EXPECT_EQ(Loaded(zoned, " 2024-03-01 23:00:00. +00:00"), "TIMESTAMPTZ 2024-03-01 23:00:00+00");
  }
}

TEST(Oracle, AZoneThatWasNotDeclaredIsNotDropped) {
  EXPECT_THROW(
      Loaded(Mapped("timestamp", SQL_TYPE_TIMESTAMP, 26, 6), " 2024-03-01 19:00:00 -04:00"),
      JobError);
}

TEST(Oracle, LargeObjectsAreSelectedAsTheyAre) {
  for (const OracleColumn& bytes :
       {Mapped("blob", SQL_LONGVARBINARY), Mapped("raw", SQL_VARBINARY)}) {
    EXPECT_EQ(bytes.select + bytes.mapped.column.type, "{}BLOB");
  }
  const OracleColumn text = Mapped("clob", SQL_LONGVARCHAR);
  EXPECT_EQ(text.select + text.mapped.column.type, "{}VARCHAR");
  EXPECT_FALSE(text.mapped.is_ascii);
}

TEST(Oracle, ColumnsAreSelectedByName) {
  const std::vector<OracleColumn> columns = {Mapped("varchar2", SQL_VARCHAR, 9, 0, "a b"),
                                             Mapped("date", SQL_TYPE_TIMESTAMP, 19, 0, "D")};
  const Since since{
      .cursor = 1, .kind = sql::ConstantKind::kTimestamp, .bound = "2024-01-31 09:00:00"};
  EXPECT_EQ(OracleSelect("q", columns, {}), "SELECT \"a b\", TO_CHAR(\"D\") FROM (q\n)");
  EXPECT_THAT(OracleSelect("q", columns, since),
              HasSubstr(") WHERE (\"D\" >= TIMESTAMP '2024-01-31 09:00:00' OR \"D\" IS NULL)"));
}

TEST(Oracle, RepeatedNamesAreSelectedByPosition) {
  const OracleColumn text = Mapped("varchar2", SQL_VARCHAR);
  EXPECT_EQ(OracleSelect("q", {text, text}, Since{.cursor = 1, .bound = "5"}),
            "WITH weir_rows(c1, c2) AS (q\n) SELECT c1, c2 FROM weir_rows "
            "WHERE (c2 >= 5 OR c2 IS NULL)");
}

TEST(Oracle, NewColumnsHoldTheirType) {
  EXPECT_EQ(OracleTypeFor(lang::ParseType("DECIMAL(28,9)")), "NUMBER(28,9)");
  EXPECT_EQ(OracleTypeFor(lang::ParseType("DOUBLE")), "BINARY_DOUBLE");
  EXPECT_EQ(OracleTypeFor(lang::ParseType("TIMESTAMP WITH TIME ZONE")),
            "TIMESTAMP(6) WITH TIME ZONE");
  EXPECT_EQ(OracleTypeFor(lang::ParseType("TIME")), "");
}

TEST(Oracle, TheServerReadsWhatIsWritten) {
  EXPECT_EQ(OracleParameter({.type = "DECIMAL(38,0)"}).marker, "TO_NUMBER(?)");
  EXPECT_EQ(OracleParameter({.type = "TIMESTAMPTZ"}).marker,
            "FROM_TZ(TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF'), '+00:00')");
  EXPECT_EQ(OracleParameter({.type = "DOUBLE"}).code, SQL_DOUBLE);
  EXPECT_EQ(OracleParameter({.source_type = "clob"}).code, SQL_WLONGVARCHAR);
  EXPECT_EQ(OracleParameter({.source_type = "blob", .type = "BLOB"}).code, SQL_LONGVARBINARY);
}

TEST(Oracle, AnEmptyStringDoesNotBecomeNull) {
  const SourceColumn column{.name = "note", .source_type = "varchar2"};
  std::string empty;
  EXPECT_THAT([&] { OracleParameter(column).spell(column, empty); },
              ThrowsMessage<JobError>(HasSubstr("'note'")));
}

TEST(Oracle, TheUrlBecomesAConnectDescriptor) {
  sql::Endpoint endpoint = Shop();
  endpoint.options = {{"driver", "O"}, {"FBS", "500000"}};
  EXPECT_EQ(OracleConnectionString(endpoint, "O"),
            "Driver=O;DBQ=(DESCRIPTION=(CONNECT_TIMEOUT=15)(ADDRESS=(PROTOCOL=tcp)(HOST=db.example)"
            "(PORT=1521))(CONNECT_DATA=(SERVICE_NAME=shop.example)));UID=weir;PWD={a;b}}};NUM=US;"
            "FBS=500000;");
}

TEST(Oracle, TlsIsNeverWeakerThanAsked) {
  sql::Endpoint endpoint = Shop();
  endpoint.tls = sql::Tls::kVerify;
  endpoint.options = {{"wallet", "/etc/wallet"}};
  const std::string text = OracleConnectionString(endpoint, "O");
  EXPECT_THAT(text, HasSubstr("(PROTOCOL=tcps)(HOST=db.example)(PORT=2484)"));
  EXPECT_THAT(text, HasSubstr("(SSL_SERVER_DN_MATCH=yes)(MY_WALLET_DIRECTORY=/etc/wallet)"));
  EXPECT_THAT(text, Not(HasSubstr("wallet=")));
  endpoint.tls_ca = "ca.pem";
  EXPECT_THROW(OracleConnectionString(endpoint, "O"), JobError);
}

TEST(Oracle, TheUrlCannotChangeTheDescriptor) {
  sql::Endpoint endpoint = Shop();
  endpoint.database = "shop)(SERVER=x";
  EXPECT_THROW(OracleConnectionString(endpoint, "O"), JobError);
  endpoint = Shop();
  endpoint.options = {{"DBQ", "elsewhere"}};
  EXPECT_THROW(OracleConnectionString(endpoint, "O"), JobError);
}

}  // namespace
}  // namespace weir::worker
