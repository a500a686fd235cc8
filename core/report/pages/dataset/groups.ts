import { Chart } from "../common/charts.ts";
import { byId, themeColour } from "../common/dom.ts";
import { isPlaced, type Part, type Result, VERDICTS } from "./results.ts";

const MOST_BARS = 120;
const LONGEST_LABEL = 18;

export type GroupOf = (result: Result, part: Part) => string;

interface Group {
  name: string;
  counts: number[];
  shifts: number[];
}

/** Dates are grouped by month where there are too many days. */
export function grouping(by: string, results: Result[]): GroupOf {
  if (by === "lab") return ({ lab }) => lab || "no lab";
  if (by === "camera") return ({ isScene }, [name]) => (isScene ? "scenes" : name);
  const letters = new Set(results.map(({ date }) => date)).size > MOST_BARS ? "2023-11".length : undefined;
  return ({ date }) => date.slice(0, letters) || "no date";
}

/** In the order of their names. Of too many, those with the most untrusted parts are kept. */
function groupsOf(results: Result[], groupOf: GroupOf): Group[] {
  const groups = new Map<string, Group>();
  for (const result of results) {
    for (const part of result.parts) {
      const name = groupOf(result, part);
      const group = groups.get(name) ?? { name, counts: VERDICTS.map(() => 0), shifts: [] };
      groups.set(name, group);
      const rank = Math.max(0, VERDICTS.indexOf(part[1]));
      group.counts[rank] = (group.counts[rank] ?? 0) + 1;
      if (part[2] !== null && isPlaced(part)) group.shifts.push(part[2]);
    }
  }
  const untrusted = ({ counts: [failed = 0, weak = 0] }: Group) => failed + weak;
  const kept = [...groups.values()].sort((a, b) => untrusted(b) - untrusted(a)).slice(0, MOST_BARS);
  return kept.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function barChart(
  id: string,
  isStacked: boolean,
  unit: string,
  choose: (name: string) => void,
): Chart<"bar", (number | null)[], string> {
  const chart: Chart<"bar", (number | null)[], string> = new Chart(byId<HTMLCanvasElement>(id), {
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
  return chart;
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
    const quantile = (label: string, share: number, backgroundColor: string) => ({
      label,
      backgroundColor,
      data: sorted.map((shifts) => shifts[Math.floor(share * shifts.length)] ?? null),
    });
    const accent = themeColour("accent");
    this.corrections.data = {
      labels,
      datasets: [quantile("median", 0.5, accent), quantile("90th percentile", 0.9, `${accent}60`)],
    };

    for (const chart of [this.verdicts, this.corrections]) {
      const figures = (bar: number) => chart.data.datasets.map(({ label, data }) => `${label} ${data[bar] ?? "none"}`);
      chart.canvas.ariaLabel = labels.map((name, bar) => `${name}: ${figures(bar).join(", ")}`).join("; ");
      chart.update();
    }
  }
}
