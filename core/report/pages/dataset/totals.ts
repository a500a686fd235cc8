// What the page says of the whole dataset, whatever the reader has chosen.
import { byId, counted, element, swatch, themeColour } from "../common/dom.ts";
import { promiseOf } from "./promises.ts";
import { type Dataset, type Result, VERDICTS } from "./results.ts";

const NAMES: Record<string, string> = {
  good: "All good",
  fair: "Some fair",
  weak: "Some weak",
  failed: "Some failed",
  unchecked: "Unchecked",
  gone: "Input gone",
  outdated: "Outdated",
  unsolved: "Unsolved",
};

export function showAbout({ name, dataset, isAway, time, unsolved }: Dataset["about"]): void {
  document.title = `${name} · rigfit`;
  byId("title").textContent = `Results in ${name}`;
  const made = new Date(1000 * time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  byId("about").textContent = [dataset, `as of ${made}`].filter(Boolean).join(" · ");
  byId("away").hidden = !isAway;
  const failures = unsolved.reduce((sum, { count }) => sum + count, 0);
  byId("unsolved").hidden = failures === 0;
  byId("unsolved-count").textContent = `${counted(failures, "input")} could not be solved when last tried`;
  for (const { cause, count, example, error = "" } of unsolved.toSorted((a, b) => b.count - a.count)) {
    byId("causes").append(
      element(
        "li",
        {},
        `${count} × ${cause} `,
        element("span", { className: "faint" }, `such as ${example}. ${error}`),
      ),
    );
  }
}

/** Results are counted by the worst of their verdicts. */
export function showTotals(results: Result[]): void {
  const add = (counts: (result: Result) => boolean, ...name: (Node | string)[]) => {
    const count = results.filter(counts).length;
    if (count === 0) return;
    byId("totals").append(
      element("div", {}, element("dt", {}, ...name), element("dd", {}, count.toLocaleString("en"))),
    );
  };
  add((result) => !result.isScene, "Sessions");
  add((result) => result.isScene, "Scenes");
  const used = new Set<string>();
  for (const { parts } of results) for (const [, verdict] of parts) used.add(verdict);
  for (const verdict of VERDICTS.toReversed().filter((own) => used.has(own))) {
    add((result) => result.verdict === verdict, swatch(themeColour(verdict)), NAMES[verdict] ?? verdict);
    byId("verdict").append(element("option", { value: verdict }, NAMES[verdict]));
    byId("promises").append(promiseOf(verdict));
  }
}
