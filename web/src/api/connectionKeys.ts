// How the keys of a connection's settings are shown in a form.

export const isSecret = (key: string) => /password|secret|token|credentials/.test(key);

export function labelOf(key: string) {
  const words = key
    .replaceAll("_", " ")
    .replace(/\b(url|tls|ca|id|dsn)\b/g, (w) => w.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function exampleOf(key: string, type: string) {
  if (key === "url" && type === "s3") return "s3://bucket/prefix";
  if (key === "url" && /postgres|mysql|mariadb/.test(type)) return `${type}://user@host/database`;
  if (key === "url" && type === "bigquery") return "bigquery://project/dataset";
  if (key === "credentials") return "The text of a service account's JSON key";
  if (key === "location") return "Optional, such as EU";
  if (key === "endpoint" && type === "bigquery") return "Optional, in place of Google's";
  if (key === "working_schema") return "weir_work, for nodes that run on it";
  if (key === "tls") return "verify (the default), require, prefer or disable";
  if (key === "tls_ca") return "A PEM file";
  return undefined;
}
