// The GSM 03.38 alphabet: characters of one septet, and those that take an escape and so two.
const GSM_BASIC = "\\n\\r -Z_a-z£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà";
const GSM_ESCAPED = "\\f^{}\\\\[~\\]|€";
const OUTSIDE_GSM = new RegExp(`[^${GSM_BASIC}${GSM_ESCAPED}]`);
const ESCAPED = new RegExp(`[${GSM_ESCAPED}]`, "g");

/** How many SMS segments a text is sent, and billed, as. One character outside GSM makes it all UCS-2. */
export function countSegments(text: string): number {
  if (OUTSIDE_GSM.test(text)) {
    if (text.length <= 70) return 1;
    return pack(text.length, 67, (index) => (text.codePointAt(index) ?? 0) > 0xffff);
  }
  const septets = text.replace(ESCAPED, "\x1b$&");
  if (septets.length <= 160) return 1;
  return pack(septets.length, 153, (index) => septets[index] === "\x1b");
}

/** A character of two units is never split: it moves whole to the next segment. */
function pack(units: number, perSegment: number, startsPair: (index: number) => boolean): number {
  let segments = 0;
  for (let start = 0; start < units; segments++) {
    start += startsPair(start + perSegment - 1) ? perSegment - 1 : perSegment;
  }
  return segments;
}
