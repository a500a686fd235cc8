import { byId, element } from "../common/dom.ts";
import type { Result } from "./results.ts";
import { rowOf } from "./rows.ts";

// Browsers cannot make an element much taller. A longer list scrolls faster than the pointer.
const TALLEST = 15_000_000;
const SPARE_ROWS = 8;
// Up to this many, all rows exist.
const SHORT = 100;

interface Column {
  name: string;
  key: (result: Result) => number | string;
  /** Whether its first order is the falling one. */
  falls: boolean;
}

const WORST_FIRST: Column = { name: "Verdict", key: (result) => result.badness, falls: true };
const COLUMNS: Column[] = [
  WORST_FIRST,
  { name: "Result", key: (result) => result.folder, falls: false },
  { name: "Lab", key: (result) => result.lab, falls: false },
  { name: "Date", key: (result) => result.date, falls: true },
  { name: "Correction", key: (result) => result.shiftMm, falls: true },
  { name: "Sigma", key: (result) => result.sigmaMm, falls: true },
];

/** A sorted list, of which only the rows in view exist. Rows are as tall as their reasons need. */
export class ResultList {
  private results: Result[] = [];
  private leastHeight = 1;
  private drawn = new Map<Result, HTMLElement>();
  private readonly heads = new Map<Column, HTMLElement>();
  private readonly frame = byId("list");

  constructor(sortBy: (column: string) => void) {
    for (const column of COLUMNS) {
      this.heads.set(column, element("button", { type: "button", onclick: () => sortBy(column.name) }, column.name));
    }
    byId("heads").append(...this.heads.values());
    this.frame.addEventListener("scroll", () => this.draw(), { passive: true });
    addEventListener("resize", () => this.layOut());
  }

  /** How far down it is scrolled, from 0 to 1. */
  get share(): number {
    return Math.min(1, this.frame.scrollTop / Math.max(1, this.frame.scrollHeight - this.frame.clientHeight));
  }

  /** Takes over the list, and sorts it. Ties stay in the order given. */
  show(results: Result[], columnName: string, isReversed: boolean, share: number): void {
    const column = COLUMNS.find(({ name }) => name === columnName) ?? WORST_FIRST;
    const { key } = column;
    const sign = column.falls === isReversed ? 1 : -1;
    this.results = results.sort((a, b) => (key(a) === key(b) ? 0 : key(a) < key(b) ? -sign : sign));
    for (const head of this.heads.values()) delete head.dataset.order;
    this.heads.get(column)?.setAttribute("data-order", sign < 0 ? "falling" : "rising");
    this.layOut();
    this.frame.scrollTop = Math.round(share * (this.frame.scrollHeight - this.frame.clientHeight));
    this.draw();
  }

  private layOut(): void {
    const sample = byId("rows").appendChild(element("div", { className: "line" }));
    this.leastHeight = sample.offsetHeight;
    sample.remove();
    const { length } = this.results;
    byId("extent").style.height = length > SHORT ? `${Math.min(length * this.leastHeight, TALLEST)}px` : "";
    this.draw();
  }

  /** Scrolled a third of the way, the point a third down the whole list lies a third down the frame. */
  private draw(): void {
    const { results, share, leastHeight } = this;
    const holder = byId("rows");
    if (results.length <= SHORT) {
      holder.style.transform = "";
      this.fill(results);
      return;
    }
    const { scrollTop, clientHeight } = this.frame;
    const place = share * results.length;
    const anchor = Math.min(Math.floor(place), results.length - 1);
    const first = Math.max(0, anchor - Math.ceil((share * clientHeight) / leastHeight) - SPARE_ROWS);
    this.fill(results.slice(first, anchor + Math.ceil(((1 - share) * clientHeight) / leastHeight) + SPARE_ROWS));
    const { offsetTop, offsetHeight } = holder.children[anchor - first] as HTMLElement;
    const top = scrollTop + share * clientHeight - offsetTop - (place - anchor) * offsetHeight;
    holder.style.transform = `translateY(${Math.round(top)}px)`;
  }

  private fill(wanted: Result[]): void {
    const rows = new Map(wanted.map((result) => [result, this.drawn.get(result) ?? rowOf(result)]));
    // Rows that stay are not moved, so that a link keeps the keyboard's focus.
    for (const [result, row] of this.drawn) if (!rows.has(result)) row.remove();
    const holder = byId("rows");
    for (const [index, row] of [...rows.values()].entries()) {
      if (holder.children[index] !== row) holder.insertBefore(row, holder.children[index] ?? null);
    }
    this.drawn = rows;
  }
}
