import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { assertFitsPhone, launch, patchOf, visit } from "./browser.ts";
import { END_TAG, latin1, MARKUP, rigfit, scratchFolder, write } from "./program.ts";

const PLAIN = 300;

const browser = await launch();
after(() => browser.close());

const out = scratchFolder();
function addResult(name: string, input: string, file: string, content: string | object, hasReport = true): void {
  write(join(out, name, ".input"), `/data/droid/${input}`);
  write(join(out, name, file), content);
  if (hasReport) write(join(out, name, "report.html"), '<link rel="icon" href="data:,"><title>its report</title>');
}
function addSession(name: string, input: string, exo1: object, wristcam: object = { verdict: "good" }): void {
  addResult(name, input, "calib_ba.json", { cameras: { exo1, wristcam } });
}
for (let i = 0; i < PLAIN; ++i) {
  const [lab, date] = i < 100 ? ["AUTOLab", "2023-08-12"] : ["IRIS", "2023-11-07"];
  addSession(`plain${String(i).padStart(3, "0")}`, `${lab}/success/${date}/${i}`, {
    verdict: "good",
    shift_mm: i,
    shift_deg: 1,
  });
}
addSession(
  MARKUP,
  `${MARKUP}/failure/2024-01-02/a`,
  { verdict: "failed", reason: END_TAG },
  { verdict: "failed", reason: "dark" },
);
addSession(
  "shaky",
  "IRIS/success/2023-11-07/b",
  {
    verdict: "weak",
    reason: "sees little of the arm",
    shift_mm: 5000,
    shift_deg: 9,
  },
  { verdict: "fair", reason: "hardly turns" },
);
addResult("bench", "scenes/bench", "robot_state.json", {
  joints: { a: { value: 1, confidence: "high" }, c: { value: null, confidence: "none", reason: "hidden" } },
});
addResult("torn", "IRIS/success/2023-11-07/c", "calib_ba.json", "{", false);
write(join(out, "summary.json"), { failures: [{ cause: END_TAG, count: 4, examples: [{ input: "IRIS/d" }] }] });
renameSync(join(out, "plain150"), latin1(join(out, "café")));
rigfit(["report", out], [1]);

const visitDataset = (work: (page: Page) => Promise<void>) =>
  visit(browser, join(out, "report.html"), async (page) => {
    await page.locator("#report").waitFor();
    await work(page);
  });
const names = (page: Page) => page.locator("#rows .line > :nth-child(2)").allTextContents();
const figures = async (page: Page, chart: string) => (await page.locator(chart).getAttribute("aria-label")) ?? "";

test("the list is worst first, sorts, searches and links to each report", () =>
  visitDataset(async (page) => {
    assert.deepEqual((await names(page)).slice(0, 6), [MARKUP, "torn", "shaky", "bench", "plain299", "plain298"]);
    const details = await page.locator(".detail").allTextContents();
    assert.ok(details[0]?.includes(`exo1 failed: ${END_TAG}`));
    assert.match(details[1] ?? "", /^no report.*is not valid JSON/);
    assert.match(details[2] ?? "", /wristcam fair: hardly turns/);
    assert.match(details[3] ?? "", /c is none: hidden/);
    assert.deepEqual(await page.locator("#totals dd").allTextContents(), ["303", "1", "300", "2", "2"]);
    assert.ok((await page.locator("#unsolved").textContent())?.includes(`4 × ${END_TAG}`));

    await page.getByRole("button", { name: "Correction" }).click();
    assert.deepEqual((await names(page)).slice(0, 2), ["shaky", "plain299"]);
    await page.getByLabel("Search").fill("autolab PLAIN09");
    await page.getByRole("button", { name: "Correction" }).click();
    assert.deepEqual(
      await names(page),
      [...Array(10).keys()].map((digit) => `plain09${digit}`),
    );
    assert.equal(await page.locator("#count").textContent(), "10 of 304 results");
    await page.getByLabel("Search").fill("");
    await page.getByLabel("Verdict", { exact: true }).selectOption("failed");
    assert.deepEqual(await names(page), [MARKUP, "torn"]);
    await assertFitsPhone(page);
    await page.locator("#rows a").click();
    await page.waitForFunction(() => document.title === "its report");
  }));

test("a folder whose name is not UTF-8 is linked to", () =>
  visitDataset(async (page) => {
    await page.getByLabel("Search").fill("caf");
    await page.getByRole("link", { name: "caf\ufffd" }).click();
    await page.waitForFunction(() => document.title === "its report");
  }));

test("only the rows in view exist, down to the last", () =>
  visitDataset(async (page) => {
    await page.locator("#list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    const last = page.locator("#rows .line", { hasText: "plain000" });
    const [row, list] = [await last.boundingBox(), await page.locator("#list").boundingBox()];
    assert.ok(row && list && Math.abs(row.y + row.height - list.y - list.height) < 2);
    assert.ok((await names(page)).length < 40);
  }));

test("the charts count verdicts and corrections by lab, camera and date", () =>
  visitDataset(async (page) => {
    assert.match(
      await figures(page, "#verdicts"),
      /AUTOLab: failed 0, weak 0, fair 0, good 200; IRIS: failed 1, weak 1, fair 1, good 400/,
    );
    assert.match(await figures(page, "#corrections"), /AUTOLab: median 50, 90th percentile 90; IRIS: median 200,/);
    const good = await patchOf(page.locator("#verdicts"), [26, 127, 69]);
    assert.ok(good.count > 3000);

    await page.getByText("By date").click();
    assert.match(
      await figures(page, "#verdicts"),
      /^2023-08-12: .*good 200; 2023-11-07: .*; 2024-01-02: failed 2.*; no date/,
    );
    const bars = await patchOf(page.locator("#verdicts"), [26, 127, 69]);
    await page.locator("#verdicts").click({ position: { x: bars.left + 5, y: bars.bottom - 5 } });
    await page.getByText("100 of 304 results").waitFor();
    await page.getByRole("button", { name: "Only 2023-08-12" }).click();
    await page.getByText("By camera").click();
    assert.match(
      await figures(page, "#verdicts"),
      /exo1: failed 1, weak 1, fair 0, good 300; scenes: failed 0, weak 1/,
    );
  }));
