import { readFileSync } from "node:fs";

import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";

interface Answer {
  $ref?: string;
  content?: Record<string, unknown>;
}

interface Description {
  paths: Record<string, Record<string, { responses: Record<string, Answer>; "x-writes"?: string }>>;
}

const file = new URL("../../api/openapi.yaml", import.meta.url);
const description = parse(readFileSync(file, "utf8"), { maxAliasCount: -1 }) as Description;
const ajv = new Ajv2020({
  strict: false,
  formats: { "date-time": /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)$/ },
});
ajv.addSchema(description, "api");

/** Whether a request replaces a record without saying which version of it the page has seen. */
export function isBlindWrite(method: string, { pathname, searchParams }: URL) {
  // Without `replace`, an upload only adds.
  const onlyAdds = searchParams.has("file") && searchParams.get("replace") !== "true";
  const writes = description.paths[pathname]?.[method]?.["x-writes"];
  return writes === "seen" && !onlyAdds && !searchParams.has("seen");
}

/** How an answer differs from what api/openapi.yaml promises, if it does. */
export function breachOfContract(method: string, path: string, status: number, json?: string) {
  const responses = description.paths[path]?.[method]?.responses;
  const answer = responses?.[status] ?? (status >= 400 ? responses?.default : undefined);
  if (!answer) return "it is not described";
  if (!answer.$ref && !answer.content?.["application/json"]) return undefined;
  if (json === undefined) return "it is not JSON";
  const place =
    answer.$ref ?? `#/paths/${path.replaceAll("/", "~1")}/${method}/responses/${status}`;
  const validate = ajv.getSchema(`api${place}/content/application~1json/schema`);
  if (!validate) return "it has no schema";
  return validate(JSON.parse(json)) ? undefined : ajv.errorsText(validate.errors);
}
