// Opens a dataset's page in Chromium, scrolls and searches it, and prints what that took as JSON. See reports.py.
import { pathToFileURL } from "node:url";
import { LAPTOP, launch } from "../tests/report/browser.ts";

const FRAMES = 300;

const browser = await launch(["--disable-gpu"]);
const page = await browser.newPage({ viewport: LAPTOP });
page.setDefaultTimeout(120_000);
const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
const system = await browser.newBrowserCDPSession();

/** Seconds on the clock, of the page's main thread, and of all the browser's processes. */
async function cost(work: () => Promise<unknown>): Promise<{ wall: number; busy: number; cpu: number }> {
  const busy = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
  };
  const cpu = async () => {
    const { processInfo } = await system.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  };
  const [busyBefore, cpuBefore, began] = [await busy(), await cpu(), performance.now()];
  await work();
  await page.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  return {
    wall: (performance.now() - began) / 1000,
    busy: (await busy()) - busyBefore,
    cpu: (await cpu()) - cpuBefore,
  };
}

/** Goes down by `step` pixels in each frame. */
async function scroll(step: number) {
  let gaps: number[] = [];
  const { busy } = await cost(async () => {
    gaps = await page.locator("#list").evaluate(
      async (list, [pixels, frames]) => {
        list.scrollIntoView();
        const times: number[] = [];
        while (times.length <= frames) {
          times.push(await new Promise(requestAnimationFrame));
          list.scrollTop += pixels;
        }
        return times.slice(1).map((time, frame) => time - (times[frame] ?? 0));
      },
      [step, FRAMES] as const,
    );
  });
  gaps.sort((a, b) => a - b);
  return { median_ms: gaps[FRAMES / 2], p95_ms: gaps[0.95 * FRAMES], busy_ms: (1000 * busy) / FRAMES };
}

// The browser is still starting up, which is no part of opening a page.
await page.waitForTimeout(3000);
const open = await cost(async () => {
  await page.goto(pathToFileURL(process.argv[2] ?? "").href);
  await page.locator("#rows a").first().waitFor();
});
const [wheel, drag] = [await scroll(100), await scroll(15_000)];
const sort = await cost(() => page.locator("#heads button").nth(4).dispatchEvent("click"));
const search = await cost(() => page.locator("#search").fill("weak"));
console.log(JSON.stringify({ open, sort, search, wheel, drag }));
await browser.close();
