import { createRequire } from "node:module";
import type * as PhoneLibrary from "libphonenumber-js";
import type { InvalidValue } from "../invalid-value.ts";
import { type ReadOptions, regionOfTimeZone } from "../options.ts";
import { EXPONENT_NOTATION, ROUNDED } from "./id.ts";

/** Leaves out a 0 after a two-digit country code, which may be a trunk prefix left in by mistake. */
const E164 = /^\+(?:81(?:[1-9]\d{8}|[25-9]0\d{8})|[17]\d{10}|(?!81)[2-689]\d[1-9]\d{5,12})$/;
const JAPANESE_MOBILE = /^0[6-9]0\d{8}$/;
/** People type `ー` and `−` as hyphens, and NFKC leaves them alone. */
const PUNCTUATION = /^(?:'|tel:)|[\s()./ー−\p{Pd}\p{Cf}]/giu;

const INVALID: InvalidValue = { problem: "is not one valid phone number; correct it or leave it empty" };
const NO_REGION: InvalidValue = {
  problem: "has no country code; start it with + or set audiences.region to a country, such as JP",
};

let library: typeof PhoneLibrary | undefined;

export function phoneCleaner(options: ReadOptions): (text: string) => string | InvalidValue {
  let region = options.region?.toUpperCase();
  return (text) => {
    if (E164.test(text)) return text;
    if (EXPONENT_NOTATION.test(text)) return ROUNDED;
    const digits = text.normalize("NFKC").replace(PUNCTUATION, "");
    if (E164.test(digits)) return digits;
    if (!/^\+?\d{4,20}$/.test(digits)) return INVALID;

    region ??= regionOfTimeZone(options.timezone) ?? "";
    // Whole audiences are written this way, and libphonenumber takes longer than all the rest of a row.
    if (region === "JP" && JAPANESE_MOBILE.test(digits)) return `+81${digits.slice(1)}`;

    library ??= createRequire(import.meta.url)("libphonenumber-js") as typeof PhoneLibrary;
    const country = library.isSupportedCountry(region) ? region : undefined;
    if (country === undefined && !digits.startsWith("+")) return NO_REGION;
    const number = library.parsePhoneNumberFromString(digits, country);
    return number?.isValid() ? number.number : INVALID;
  };
}
