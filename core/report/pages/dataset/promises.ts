import { badge, element } from "../common/dom.ts";

const PROMISES: Record<string, string> = {
  good: "within 10 mm and 1° of the truth; of a scene, every joint within 1° or 1 mm",
  fair: "within 30 mm and 3°",
  unchecked: "its method promises nothing",
  weak: "no promise",
  failed: "no pose",
  gone: "its input is no longer there",
  outdated: "its input has changed, or has a later result",
  unsolved: "its input’s last run failed",
};

export function promiseOf(verdict: string): HTMLElement {
  return element("span", {}, badge(verdict), ` ${PROMISES[verdict] ?? ""}`);
}
