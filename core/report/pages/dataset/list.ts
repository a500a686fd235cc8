import { badge, byId, element, fixed } from "../common/dom.ts";
import { isTrusted, type Result } from "./results.ts";

// Browsers cannot make an element much taller. A longer list scrolls faster than the pointer.
const TALLEST = 15_000_000;
const SPARE_ROWS = 8;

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

function detailOf({ parts, hasReport, isScene }: Result): string {
  const doubts = parts
    .filter((part) => !isTrusted(part))
    .map(([name, verdict, , , , reason]) => (isScene ? reason : `${name} ${verdict}: ${reason}`));
  const moves = parts.filter(isTrusted).map(([name, verdict, mm, deg, , finding]) => {
    const move = mm === null ? verdict : `${fixed(mm, 0)} mm, ${fixed(deg, 1)}°`;
    const isUsual = finding === "" || finding === "refined";
    return `${name} ${move}${isUsual ? "" : ` (${finding.replaceAll("_", " ")})`}`;
  });
  return [...(hasReport ? [] : ["no report"]), ...doubts, ...moves].join(" · ");
}

function rowOf(result: Result): HTMLElement {
  const millimetres = (value: number) => element("span", {}, value < 0 ? "–" : `${fixed(value, 1)} mm`);
  const href = `./${result.address}/report.html`;
  const detail = detailOf(result);
  return element(
    "div",
    { className: "line" },
    element("span", {}, badge(result.verdict)),
    element("span", { title: result.input }, result.hasReport ? element("a", { href }, result.folder) : result.folder),
    element("span", { title: result.lab }, result.lab),
    element("span", {}, result.date || "–"),
    millimetres(result.shiftMm),
    millimetres(result.sigmaMm),
    element("span", { className: "detail faint", title: detail }, detail),
  );
}

/** A sortable list, of which only the rows in view exist. */
export class ResultList {
  private results: Result[] = [];
  private column = WORST_FIRST;
  private falls = true;
  private rowHeight = 1;
  private drawn = new Map<Result, HTMLElement>();
  private readonly heads = new Map<Column, HTMLElement>();

  constructor() {
    for (const column of COLUMNS) {
      this.heads.set(column, element("button", { type: "button", onclick: () => this.sortBy(column) }, column.name));
    }
    byId("heads").append(...this.heads.values());
    byId("list").addEventListener("scroll", () => this.draw(), { passive: true });
    addEventListener("resize", () => this.layOut());
  }

  /** Takes over the list, and sorts it. Ties stay in the order given. */
  show(results: Result[]): void {
    const { key } = this.column;
    const sign = this.falls ? -1 : 1;
    this.results = results.sort((a, b) => (key(a) === key(b) ? 0 : key(a) < key(b) ? -sign : sign));
    for (const head of this.heads.values()) delete head.dataset.order;
    this.heads.get(this.column)?.setAttribute("data-order", this.falls ? "falling" : "rising");
    byId("list").scrollTop = 0;
    this.layOut();
  }

  private sortBy(column: Column): void {
    this.falls = column === this.column ? !this.falls : column.falls;
    this.column = column;
    this.show(this.results);
  }

  private layOut(): void {
    const sample = byId("rows").appendChild(element("div", { className: "line" }));
    this.rowHeight = sample.offsetHeight;
    sample.remove();
    byId("extent").style.height = `${Math.min(this.results.length * this.rowHeight, TALLEST)}px`;
    this.draw();
  }

  private draw(): void {
    const { scrollTop, scrollHeight, clientHeight } = byId("list");
    const excess = Math.max(0, this.results.length * this.rowHeight - TALLEST);
    const skipped = (excess * scrollTop) / Math.max(1, scrollHeight - clientHeight);
    const first = Math.max(0, Math.floor((scrollTop + skipped) / this.rowHeight) - SPARE_ROWS);
    const wanted = this.results.slice(first, first + Math.ceil(clientHeight / this.rowHeight) + 2 * SPARE_ROWS);
    const rows = new Map(wanted.map((result) => [result, this.drawn.get(result) ?? rowOf(result)]));
    // Rows that stay are not moved, so that a link keeps the keyboard's focus.
    for (const [result, row] of this.drawn) if (!rows.has(result)) row.remove();
    const holder = byId("rows");
    for (const [index, row] of [...rows.values()].entries()) {
      if (holder.children[index] !== row) holder.insertBefore(row, holder.children[index] ?? null);
    }
    holder.style.transform = `translateY(${first * this.rowHeight - skipped}px)`;
    this.drawn = rows;
  }
}
