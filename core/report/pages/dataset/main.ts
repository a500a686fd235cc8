import { embedded, unpack } from "../common/data.ts";
import { attempt, byId, chosen, counted, element, swatch, themeColour } from "../common/dom.ts";
import { GroupCharts, type GroupOf, grouping } from "./groups.ts";
import { ResultList } from "./list.ts";
import { type Dataset, matches, type Result, type Row, resultOf, VERDICTS } from "./results.ts";

function showAbout({ name, dataset, time, unsolved }: Dataset["about"]): void {
  document.title = `${name} · rigfit`;
  byId("title").textContent = `Results in ${name}`;
  const made = new Date(1000 * time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  byId("about").textContent = [dataset, `as of ${made}`].filter(Boolean).join(" · ");
  const failures = unsolved.reduce((sum, { count }) => sum + count, 0);
  byId("unsolved").hidden = failures === 0;
  byId("unsolved-count").textContent = `${counted(failures, "input")} could not be solved by the last nightly`;
  for (const { cause, count, example } of unsolved) {
    byId("causes").append(
      element("li", {}, `${count} × ${cause} `, element("span", { className: "faint" }, `such as ${example}`)),
    );
  }
}

/** Results are counted by the worst of their verdicts. */
function showTotals(results: Result[]): void {
  const add = (counts: (result: Result) => boolean, ...name: (Node | string)[]) => {
    const count = results.filter(counts).length;
    if (count > 0)
      byId("totals").append(
        element("div", {}, element("dt", {}, ...name), element("dd", {}, count.toLocaleString("en"))),
      );
    return count;
  };
  add((result) => !result.isScene, "Sessions");
  add((result) => result.isScene, "Scenes");
  const names: Record<string, string> = {
    good: "All good",
    fair: "Some fair",
    weak: "Some weak",
    failed: "Some failed",
    unchecked: "Unchecked",
  };
  for (const verdict of VERDICTS.toReversed()) {
    if (add((result) => result.verdict === verdict, swatch(themeColour(verdict)), names[verdict] ?? verdict) > 0) {
      byId("verdict").append(element("option", { value: verdict }, names[verdict]));
    }
  }
}

async function main(): Promise<void> {
  const dataset = embedded<Dataset>();
  if (!dataset) throw new Error("This page is empty. rigfit report fills it for a folder of results.");
  showAbout(dataset.about);
  const rows: Row[] = JSON.parse(new TextDecoder().decode(await unpack(dataset.rows)));
  const results = rows.map((row) => resultOf(row, dataset.about.dataset));
  showTotals(results);
  byId("report").hidden = false;

  let groupOf: GroupOf;
  let bar: { name: string; groupOf: GroupOf } | undefined;
  let found = results;
  const list = new ResultList();
  const charts = new GroupCharts((name) => {
    bar = { name, groupOf };
    filter();
  });
  const showCharts = () => {
    groupOf = grouping(chosen("grouping"), found);
    charts.show(found, groupOf);
  };
  const filter = () => {
    const words = byId<HTMLInputElement>("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const verdict = byId<HTMLSelectElement>("verdict").value;
    const isInBar = (result: Result) => !bar || result.parts.some((part) => bar?.groupOf(result, part) === bar?.name);
    found = results.filter(
      (result) => (!verdict || result.verdict === verdict) && isInBar(result) && matches(result, words),
    );
    Object.assign(byId("chosen-group"), { hidden: !bar, textContent: `Only ${bar?.name} ✕` });
    const all = counted(results.length, "result");
    byId("count").textContent =
      found.length === results.length ? all : `${found.length.toLocaleString("en")} of ${all}`;
    showCharts();
    list.show(found);
  };
  byId("search").addEventListener("input", filter);
  byId("verdict").addEventListener("change", filter);
  byId("grouping").addEventListener("change", showCharts);
  byId("chosen-group").addEventListener("click", () => {
    bar = undefined;
    filter();
  });
  filter();
}

attempt(main);
