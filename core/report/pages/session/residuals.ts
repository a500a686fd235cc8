import { Chart } from "../common/charts.ts";
import { counted, element, fixed, swatch, themeColour } from "../common/dom.ts";
import type { Camera, Histogram } from "./session.ts";

const ROUND_TICKS = ["0.01", "0.1", "1", "10"];

function summary({ counts, medianMm }: Histogram, hasPose: boolean): string {
  if (!hasPose) return "no pose";
  const points = counts.reduce((sum, count) => sum + count, 0);
  return points === 0 ? "nothing overlaps" : `median ${fixed(medianMm, 2)} mm over ${counted(points, "point")}`;
}

export function addHistogram(host: HTMLElement, camera: Camera, edges: number[]): void {
  if (!camera.residuals) return;
  const [before, after] = camera.residuals;
  const canvas = element("canvas", { role: "img", ariaLabel: `Residuals of ${camera.name}` });
  const line = (text: string) => element("div", { className: "faint" }, text);
  const caption = [
    swatch(camera.colour),
    camera.name,
    line(`Before: ${summary(before, camera.result.start !== null)}`),
    line(`After: ${summary(after, camera.result.verdict !== "failed")}`),
  ];
  host.append(
    element("figure", {}, element("div", { className: "chart" }, canvas), element("figcaption", {}, ...caption)),
  );

  const names = edges.map((edge) => String(Number(edge.toPrecision(2))));
  const range = (bin: number) => `${bin === 0 ? 0 : names[bin]} to ${names[bin + 1]} mm`;
  const bars = { grouped: false, barPercentage: 1, categoryPercentage: 1 };
  new Chart(canvas, {
    type: "bar",
    data: {
      labels: names.slice(0, -1),
      datasets: [
        { ...bars, label: "before", data: before.counts, backgroundColor: `${themeColour("faint")}80` },
        { ...bars, label: "after", data: after.counts, backgroundColor: camera.colour },
      ],
    },
    options: {
      scales: {
        x: {
          grid: { display: false },
          title: { display: true, text: "mm, on a logarithmic scale" },
          ticks: {
            autoSkip: false,
            maxRotation: 0,
            callback: (_, bin) => ROUND_TICKS.find((tick) => tick === names[bin]),
          },
        },
        y: { title: { display: true, text: "points" }, ticks: { maxTicksLimit: 5, precision: 0 } },
      },
      plugins: { tooltip: { callbacks: { title: ([item]) => range(item?.dataIndex ?? 0) } } },
    },
  });
}
