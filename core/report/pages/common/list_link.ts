// The way from a result's page back to the dataset's list, as the reader left that.
import { element } from "./dom.ts";

/** The end of a link from the list to a page that lies `depth` folders below it. */
export function wayBack(depth: number, listState: string): string {
  return `#${new URLSearchParams({ up: String(depth), list: listState })}`;
}

/** A page that was not reached from the list has the link only if core/report/page.cpp found a list above it. */
export function addListLink(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  const depth = Math.min(Number(given.get("up") ?? (document.querySelector('meta[name="list"]') ? 1 : 0)), 100);
  if (!(depth >= 1)) return;
  const href = `${"../".repeat(depth)}report.html#${given.get("list") ?? ""}`;
  document.querySelector("header")?.before(element("nav", {}, element("a", { href }, "← All results")));
}
