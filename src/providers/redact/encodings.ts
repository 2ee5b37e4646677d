/** What any base64 text that holds `text` must contain: one form for each of the three places it can fall. */
export function base64Forms(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].map((skipped) => {
    const whole = bytes.length - ((bytes.length - skipped) % 3);
    return bytes.subarray(skipped, whole).toString('base64');
  });
}

/** The ways in which programs print a value: as it is, in JSON, in a URL, and quoted by a shell. */
export function escapedForms(value: string): string[] {
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    value.replace(/[$`"\\]/g, '\\$&'),
    value.replaceAll("'", "'\\''"),
  ];
}
