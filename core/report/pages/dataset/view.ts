// What the reader has chosen. It is kept in the address, so that Back, a reload and a bookmark all return to it.

const DEFAULTS = {
  search: "",
  verdict: "",
  by: "lab",
  /** The bars that were chosen. */
  lab: "",
  camera: "",
  date: "",
  sort: "Verdict",
  /** Whether the column is sorted the other way than it first is. */
  reversed: "",
  /** How far down the list is scrolled, from 0 to 1, and the page, in pixels. */
  list: "0",
  page: "0",
};

export type View = typeof DEFAULTS;
const KEYS = Object.keys(DEFAULTS) as (keyof View)[];

export function viewInAddress(): View {
  const given = new URLSearchParams(location.hash.slice(1));
  const view = { ...DEFAULTS };
  for (const key of KEYS) view[key] = given.get(key) ?? view[key];
  return view;
}

export function textOf(view: View): string {
  return String(new URLSearchParams(KEYS.filter((key) => view[key] !== DEFAULTS[key]).map((key) => [key, view[key]])));
}
