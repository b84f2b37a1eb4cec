// Runs statements through tedious, and prints the last one's rows as JSON. Its input is
// {server, port, userName, password, database, statements}.

const { Connection, Request } = require("tedious");

function plain(value) {
  if (Buffer.isBuffer(value)) return value.toString("hex");
  if (!(value instanceof Date)) return value;
  const ticks = Math.round((value.nanosecondsDelta ?? 0) * 1e7);
  return value.toISOString().slice(0, -1) + String(ticks).padStart(4, "0");
}

function run(connection, statement) {
  return new Promise((resolve, reject) => {
    const rows = [];
    const request = new Request(statement, (error) => (error ? reject(error) : resolve(rows)));
    request.on("row", (columns) => rows.push(columns.map((column) => plain(column.value))));
    connection.execSql(request);
  });
}

async function main({ server, port, userName, password, database, statements }) {
  const connection = new Connection({
    server,
    authentication: { type: "default", options: { userName, password } },
    options: { port, database, encrypt: true, trustServerCertificate: true, serverName: "localhost" },
  });
  await new Promise((resolve, reject) =>
    connection.connect((error) => (error ? reject(error) : resolve())),
  );
  let rows = [];
  for (const statement of statements) rows = await run(connection, statement);
  connection.close();
  console.log(JSON.stringify(rows));
}

main(JSON.parse(require("fs").readFileSync(0, "utf8")));
