import { badge, element, fixed } from "../common/dom.ts";
import { isTrusted, type Result } from "./results.ts";

/** A line for each reason, and one for the cameras that need none. */
function detailsOf({ address, parts, hasReport, isScene, lapse }: Result): string[] {
  if (lapse) return [lapse];
  const doubts = parts
    .filter((part) => !isTrusted(part))
    .map(([name, verdict, , , , reason]) => (isScene ? reason : `${name} ${verdict}: ${reason}`));
  const moves = parts.filter(isTrusted).map(([name, verdict, mm, deg, , finding]) => {
    const move = mm === null ? verdict : `${fixed(mm, 0)} mm, ${fixed(deg, 1)}°`;
    const isUsual = finding === "" || finding === "refined";
    return `${name} ${move}${isUsual ? "" : ` (${finding.replaceAll("_", " ")})`}`;
  });
  const [first, ...others] = [...doubts, moves.join(" · ")].filter(Boolean);
  return [[address && !hasReport && "no report", first].filter(Boolean).join(" · "), ...others];
}

export function rowOf(result: Result): HTMLElement {
  const millimetres = (value: number) => element("span", {}, value < 0 ? "–" : `${fixed(value, 1)} mm`);
  const href = `./${result.address}/report.html`;
  return element(
    "div",
    { className: "line" },
    element("span", {}, badge(result.verdict)),
    element("span", { title: result.input }, result.hasReport ? element("a", { href }, result.folder) : result.folder),
    element("span", { title: result.lab }, result.lab),
    element("span", {}, result.date || "–"),
    millimetres(result.shiftMm),
    millimetres(result.sigmaMm),
    element("span", { className: "detail faint" }, detailsOf(result).join("\n")),
  );
}
