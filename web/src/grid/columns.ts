export interface GridColumn {
  name: string;
  type: string;
  description?: string;
}

export type GridRow = (string | null)[];

export function isNumeric(type: string) {
  return /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|BIGNUM|DECIMAL(\(.*\))?)$/.test(type);
}

export const isTemporal = (type: string) => /^(DATE|TIMESTAMP[A-Z_ ]*)$/.test(type);

/** Wide enough for the heading and the sampled values. Numbers get room for all their digits. */
export function fitWidth(column: GridColumn, index: number, sample: GridRow[]) {
  const longest = Math.max(4, ...sample.map((row) => row[index]?.length ?? 0));
  const heading = Math.max(column.name.length * 7.2, Math.min(column.type.length, 16) * 6.4) + 62;
  return Math.ceil(Math.min(360, Math.max(96, heading, longest * 7.3 + 24)));
}
