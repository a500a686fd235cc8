// What core/report/dataset.cpp writes. Rows are lists, because a page may have a hundred thousand.

/** Worst first. */
export const VERDICTS = ["failed", "weak", "fair", "unchecked", "good"];

/** A camera, or all joints of a scene. The remark is the reason of one that is not trusted, and else its finding. */
export type Part = [
  name: string,
  verdict: string,
  shiftMm: number | null,
  shiftDeg: number | null,
  sigmaMm: number | null,
  remark: string,
];

/** The address is that of the result's folder from the page's, with bytes escaped. */
export type Row = [address: string, input: string, lab: string, isScene: 0 | 1, hasReport: 0 | 1, parts: Part[]];

export interface Dataset {
  about: { name: string; dataset: string; time: number; unsolved: { cause: string; count: number; example: string }[] };
  /** The packed JSON of a list of rows. */
  rows: string;
}

export interface Result {
  address: string;
  folder: string;
  input: string;
  lab: string;
  date: string;
  isScene: boolean;
  hasReport: boolean;
  parts: Part[];
  /** The worst of its parts' verdicts, and the largest of their figures; -1 where none has one. */
  verdict: string;
  shiftMm: number;
  sigmaMm: number;
  /** Larger is worse: by verdict, then by how many parts have that verdict, then by the correction. */
  badness: number;
  searchText?: string;
}

const UTF8 = new TextDecoder();
const DATE = /(?<!\d)\d{4}-[01]\d-[0-3]\d(?!\d)/;

export const isPlaced = ([, verdict]: Part) => verdict !== "weak" && verdict !== "failed";
export const isTrusted = (part: Part) => isPlaced(part) && part[1] !== "fair";

/** Unlike decodeURIComponent, this takes bytes that are not UTF-8. */
function nameAt(address: string): string {
  const bytesOf = (escapes: string) => Uint8Array.from(escapes.slice(1).split("%"), (hex) => Number.parseInt(hex, 16));
  return address.replaceAll(/(?:%..)+/g, (escapes) => UTF8.decode(bytesOf(escapes)));
}

export function resultOf([address, input, lab, isScene, hasReport, parts]: Row, dataset: string): Result {
  const folder = nameAt(address);
  let [rank, count, shiftMm, sigmaMm] = [VERDICTS.length - 1, 0, -1, -1];
  for (const part of parts) {
    const own = Math.max(0, VERDICTS.indexOf(part[1]));
    if (own < rank) [rank, count] = [own, 0];
    if (own === rank && !isTrusted(part)) ++count;
    shiftMm = Math.max(shiftMm, part[2] ?? -1);
    sigmaMm = Math.max(sigmaMm, part[4] ?? -1);
  }
  return {
    address,
    folder,
    input,
    lab,
    date: (DATE.exec(input) ?? DATE.exec(folder) ?? DATE.exec(dataset))?.[0] ?? "",
    isScene: isScene === 1,
    hasReport: hasReport === 1,
    parts,
    verdict: VERDICTS[rank] ?? "failed",
    shiftMm,
    sigmaMm,
    badness: (VERDICTS.length - rank) * 1e8 + count * 1e6 + Math.min(shiftMm, 9e5),
  };
}

/** Whether each of the words, in lower case, occurs somewhere in the result. */
export function matches(result: Result, words: string[]): boolean {
  if (words.length === 0) return true;
  const { folder, input, lab, date, parts } = result;
  result.searchText ??=
    `${folder} ${input} ${lab} ${date} ${parts.map((part) => `${part[0]} ${part[1]} ${part[5]}`).join(" ")}`.toLowerCase();
  return words.every((word) => result.searchText?.includes(word));
}
