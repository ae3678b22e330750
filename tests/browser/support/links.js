// Links made and read with Node's zlib, apart from the code under test.

import { deflateSync, inflateSync } from "node:zlib";

export const packed = (json) => `1.${deflateSync(JSON.stringify(json)).toString("base64url")}`;

export const linkTo = (scenario, rest = {}) =>
  `/#/scenario/${packed({ text: JSON.stringify(scenario), ...rest })}`;

/** The JSON text inside a link. */
export const contentOf = (link) =>
  inflateSync(Buffer.from(link.split("#/scenario/1.")[1], "base64url")).toString();
