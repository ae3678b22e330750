// The package's TypeScript types.

import { readFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

/**
 * The element's own types, then the scenario's, which come from the Rust types by way of the schema.
 * @param {string} schema
 * @returns {Promise<string>}
 */
export async function declarations(schema) {
  // Beside a reference, the compiler would narrow a field to the type of its default.
  const json = JSON.parse(schema, (_, part) => {
    if (part?.allOf) delete part.default;
    return part;
  });
  const scenario = await compile(json, "Scenario", { bannerComment: "" });
  // The parts are named after private Rust types, so only the whole is exported.
  const whole = scenario.replace(/^export (?!interface Scenario\b)/gm, "");
  return `${await readFile("www/published.d.ts", "utf8")}\n${whole}\nexport {};\n`;
}
