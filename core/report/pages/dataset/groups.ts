import { Chart } from "../common/charts.ts";
import { byId, themeColour } from "../common/dom.ts";
import { quantile } from "../common/statistics.ts";
import { isPlaced, type Part, type Result, rankOf, VERDICTS } from "./results.ts";

const MOST_BARS = 120;
const LONGEST_LABEL = 18;

export const GROUPINGS = ["lab", "camera", "date"] as const;
type Grouping = (typeof GROUPINGS)[number];
type BarChart = Chart<"bar", (number | null)[], string>;
type GroupOf = (result: Result, part: Part) => string;

interface Group {
  name: string;
  counts: number[];
  shifts: number[];
}

const labOf = ({ lab }: Result) => lab || "no lab";
const cameraOf: GroupOf = ({ isScene }, [name]) => (isScene ? "scenes" : name);
const dateOf = ({ date }: Result, letters?: number) => date.slice(0, letters) || "no date";

/** Dates are grouped by month where there are too many days. */
export function grouping(by: Grouping, results: Result[]): GroupOf {
  if (by !== "date") return by === "lab" ? labOf : cameraOf;
  const letters = new Set(results.map(({ date }) => date)).size > MOST_BARS ? "2023-11".length : undefined;
  return (result) => dateOf(result, letters);
}

/** The parts of a result that lie in all the bars that have been chosen. */
export function partsInBars(result: Result, { lab, camera, date }: Record<Grouping, string>): Part[] {
  if ((lab && labOf(result) !== lab) || (date && dateOf(result, date.length) !== date)) return [];
  return camera ? result.parts.filter((part) => cameraOf(result, part) === camera) : result.parts;
}

/** In the order of their names. Of too many, those with the most untrusted parts are kept. */
function groupsOf(results: Result[], groupOf: GroupOf): Group[] {
  const groups = new Map<string, Group>();
  for (const result of results) {
    for (const part of result.parts) {
      const name = groupOf(result, part);
      const group = groups.get(name) ?? { name, counts: VERDICTS.map(() => 0), shifts: [] };
      groups.set(name, group);
      const rank = rankOf(part);
      group.counts[rank] = (group.counts[rank] ?? 0) + 1;
      if (part[2] !== null && isPlaced(part)) group.shifts.push(part[2]);
    }
  }
  const untrusted = ({ counts: [unsolved = 0, failed = 0, weak = 0] }: Group) => unsolved + failed + weak;
  const kept = [...groups.values()].sort((a, b) => untrusted(b) - untrusted(a)).slice(0, MOST_BARS);
  return kept.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function barChart(id: string, isStacked: boolean, unit: string, choose: (name: string) => void): BarChart {
  const chart: BarChart = new Chart(byId<HTMLCanvasElement>(id), {
    type: "bar",
    data: { labels: [], datasets: [] },
    options: {
      datasets: { bar: { maxBarThickness: 56 } },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          ticks: { callback: (index) => shortened(chart.data.labels?.[Number(index)]) },
        },
        y: {
          stacked: isStacked,
          title: { display: unit !== "", text: unit },
          ticks: { maxTicksLimit: 6, precision: isStacked ? 0 : undefined },
        },
      },
      onClick: (_, [bar]) => {
        const name = bar && chart.data.labels?.[bar.index];
        if (name !== undefined) queueMicrotask(() => choose(name)); // not while the chart handles the event
      },
    },
  });
  addKeys(chart, choose);
  return chart;
}

function barText({ data }: BarChart, bar: number): string {
  return `${data.labels?.[bar]}: ${data.datasets.map((set) => `${set.label} ${set.data[bar] ?? "none"}`).join(", ")}`;
}

/** The arrow keys go from bar to bar, and Enter or the space bar chooses one. */
function addKeys(chart: BarChart, choose: (name: string) => void): void {
  let bar = 0;
  const pointAt = (index: number | undefined) => {
    const count = chart.data.labels?.length ?? 0;
    if (index !== undefined) bar = Math.max(0, Math.min(index, count - 1));
    const isShown = index !== undefined && count > 0;
    const active = isShown ? chart.data.datasets.map((_, datasetIndex) => ({ datasetIndex, index: bar })) : [];
    chart.setActiveElements(active);
    chart.tooltip?.setActiveElements(active, { x: 0, y: 0 });
    byId("bar-in-focus").textContent = isShown ? barText(chart, bar) : "";
    chart.update();
  };
  const canvas = Object.assign(chart.canvas, { role: "application", tabIndex: 0 });
  canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && pointAt(bar));
  canvas.addEventListener("blur", () => pointAt(undefined));
  canvas.addEventListener("keydown", (event) => {
    const name = chart.data.labels?.[bar];
    const chooses = event.key === "Enter" || event.key === " ";
    const next = chooses ? bar : { ArrowLeft: bar - 1, ArrowRight: bar + 1, Home: 0, End: MOST_BARS }[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    pointAt(undefined);
    if (chooses && name !== undefined) choose(name);
    pointAt(next);
  });
}

function shortened(name = ""): string {
  return name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
}

/** The two charts. Their figures are also each canvas's label, for those who cannot see it. */
export class GroupCharts {
  private readonly verdicts;
  private readonly corrections;

  constructor(choose: (name: string) => void) {
    this.verdicts = barChart("verdicts", true, "", choose);
    this.corrections = barChart("corrections", false, "mm", choose);
  }

  show(results: Result[], groupOf: GroupOf): void {
    const groups = groupsOf(results, groupOf);
    const labels = groups.map(({ name }) => name);
    const counts = VERDICTS.map((verdict, rank) => ({
      label: verdict,
      data: groups.map((group) => group.counts[rank] ?? 0),
      backgroundColor: themeColour(verdict),
    }));
    this.verdicts.data = { labels, datasets: counts.filter(({ data }) => data.some(Boolean)) };

    const sorted = groups.map(({ shifts }) => new Float64Array(shifts).sort());
    const bars = (label: string, share: number, backgroundColor: string) => ({
      label,
      backgroundColor,
      data: sorted.map((shifts) => {
        const value = quantile(shifts, share);
        return value === undefined ? null : Number(value.toFixed(2));
      }),
    });
    const accent = themeColour("accent");
    this.corrections.data = {
      labels,
      datasets: [bars("median", 0.5, accent), bars("90th percentile", 0.9, `${accent}60`)],
    };

    for (const chart of [this.verdicts, this.corrections]) {
      chart.canvas.ariaLabel = labels.map((_, bar) => barText(chart, bar)).join("; ");
      chart.update();
    }
  }
}
