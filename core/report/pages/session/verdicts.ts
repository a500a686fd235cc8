import { badge, byId, element, fixed, swatch } from "../common/dom.ts";
import type { Camera, Session } from "./session.ts";

function figuresOf(result: Camera["result"]): string[] {
  const { lens, evidence = [], time_offset_ms: delay } = result;
  const gap = (word: string, mm?: number | null, deg?: number | null) =>
    typeof mm === "number" && `${word} ${fixed(mm, 1)}\u00a0mm, ${fixed(deg, 2)}°`;
  const lines = [
    [gap("moved", result.shift_mm, result.shift_deg), gap("sigma", result.sigma_mm, result.sigma_deg)],
    [
      evidence.length > 0 && `from ${evidence.join(", ")}`,
      typeof delay === "number" && `delay ${fixed(delay, 0)}\u00a0ms`,
      lens && `focal length ${fixed(lens.K[0]?.[0], 1)}\u00a0px of ${lens.width}, ${lens.source}`,
    ],
  ];
  return lines.map((line) => line.filter(Boolean).join(" · "));
}

function verdictCard({ name, colour, onWrist, result }: Camera): HTMLElement {
  const about = [onWrist ? "on the wrist" : "fixed", result.serial].filter(Boolean).join(", ");
  return element(
    "article",
    { className: "card" },
    element(
      "h3",
      {},
      swatch(colour),
      element("span", {}, name, " ", element("span", { className: "faint" }, about)),
      badge(result.verdict),
    ),
    element("p", {}, result.reason ?? ""),
    ...figuresOf(result).map((line) => line && element("p", { className: "faint" }, line)),
  );
}

export function showVerdicts(session: Session): void {
  document.title = `${session.uuid} · rigfit`;
  byId("title").textContent = session.uuid;
  const offset = session.timeOffsetMs !== null && `time offset ${fixed(session.timeOffsetMs, 1)} ms`;
  byId("about").textContent = [session.input, `method ${session.method}`, offset].filter(Boolean).join(" · ");
  byId("verdicts").append(...session.cameras.map(verdictCard));
  const within = ([mm, deg]: [number, number]) => `within ${mm}\u00a0mm and ${deg}°`;
  const { good, fair } = session.promises;
  byId("promises").textContent =
    `A good pose is ${within(good)} of the truth, and a fair one ${within(fair)}. A weak one carries no promise.`;
}
