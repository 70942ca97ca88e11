// Compiles JSON Schemas with Ajv, the validator that the official clients use. With no
// loader, a $ref to anything outside a schema fails to compile.

import { Ajv2020 } from "ajv/dist/2020.js";
import { runJob } from "./job.ts";

await runJob((schemas: Record<string, object>) => {
  const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false, code: { optimize: false } });
  const faults: Record<string, string> = {};
  for (const [name, schema] of Object.entries(schemas)) {
    try {
      ajv.compile(schema);
    } catch (error) {
      faults[name] = String(error);
    }
    ajv.removeSchema(schema);
  }
  return Promise.resolve(faults);
});
