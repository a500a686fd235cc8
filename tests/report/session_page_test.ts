import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { assertFitsPhone, launch, patchOf, visit } from "./browser.ts";
import {
  bumpFirstCamera,
  COLOURS,
  CUBE,
  CX,
  CY,
  FILM,
  FOCAL,
  SLIDES,
  START_ERROR,
  WIDTH,
  writeCubeRig,
  writeFilmedCubeRig,
} from "./cube_rig.ts";
import { assertNear, END_TAG, rigfit, scratchFolder } from "./program.ts";

const OUTLINE = [0, 255, 102];
const ROBOT = [180, 185, 194];

const browser = await launch();
after(() => browser.close());
const result = writeCubeRig(scratchFolder());
rigfit(["report", result]);

function visitReport(folder: string, work: (page: Page) => Promise<void>): Promise<void> {
  return visit(browser, join(folder, "report.html"), async (page) => {
    await page.getByText("frame 0").waitFor();
    await work(page);
  });
}

const choose = (page: Page, side: string) => page.locator("#side").getByText(side).click();

/** Seen from above, the cube's outline runs around its top and its bottom: its left, right, top and bottom. */
function cubeEdges(
  slide: number,
  [dx, dy, dz]: readonly [number, number, number],
  [focal, cx, cy]: readonly [number, number, number],
): number[] {
  const edges = (middle: number, centre: number) =>
    [1 + dz, 1 + dz - CUBE].flatMap((z) => [-1, 1].map((side) => centre + (focal * (middle + (side * CUBE) / 2)) / z));
  return [edges(slide - dx, cx), edges(dy, cy)].flatMap((all) => [Math.min(...all), Math.max(...all)]);
}

async function assertOutline(
  page: Page,
  slide: number,
  shift: readonly [number, number, number],
  lens: readonly [number, number, number] = [FOCAL, CX, CY],
): Promise<void> {
  const canvas = page.locator("#views canvas").first();
  const finer = Number(await canvas.getAttribute("width")) / WIDTH;
  const { left, right, top, bottom } = await patchOf(canvas, OUTLINE);
  // The line is two pixels wide, one on each side of the edge.
  const drawn = [left + 0.5, right - 0.5, top + 0.5, bottom - 0.5];
  for (const [index, edge] of cubeEdges(slide, shift, lens).entries())
    assertNear(drawn[index], (edge + 0.5) * finer - 0.5, 0.6);
}

/** The colour at one place of a picture, and the box around the outline's green within its first tile. */
function inspect(page: Page, address: string, x: number, y: number): Promise<{ colour: number[]; box: number[] }> {
  return page.evaluate(
    async (given) => {
      const image = Object.assign(new Image(), { src: given.address });
      await image.decode();
      const context = new OffscreenCanvas(490, 400).getContext("2d", { willReadFrequently: true });
      context?.drawImage(image, 0, 0);
      const data = [...(context?.getImageData(0, 0, 490, 400).data ?? [])];
      const green = [...Array(490 * 400).keys()].filter((at) => (data[4 * at + 1] ?? 0) > (data[4 * at] ?? 0) + 10);
      const [xs, ys] = [green.map((at) => at % 490), green.map((at) => Math.floor(at / 490))];
      const first = 4 * (given.y * 490 + given.x);
      return {
        colour: data.slice(first, first + 3),
        box: [xs, ys].flatMap((all) => [Math.min(...all), Math.max(...all)]),
      };
    },
    { address, x, y },
  );
}

const notesIn = (page: Page) => page.locator("#views figcaption .faint").allTextContents();

test("verdicts, reasons and residuals are shown, with names as text", () =>
  visitReport(result, async (page) => {
    assert.equal(await page.title(), `${END_TAG} · rigfit`);
    assert.deepEqual(await page.locator(".card .badge").allTextContents(), ["good", "weak", "failed"]);
    const [good, weak, failed] = await page.locator(".card").allTextContents();
    assert.ok(good?.includes(END_TAG) && good.includes("moved 320.2") && weak?.includes(END_TAG));
    assert.ok(failed?.includes("sees nothing"));
    const captions = await page.locator("#residuals figcaption").allTextContents();
    assert.match(captions[0] ?? "", /Before: nothing overlaps.*After: median 0\.0\d mm/);
    assert.match(captions[2] ?? "", /Before: median 30\.0\d mm.*After: no pose/);
    const bars = await patchOf(page.locator("#residuals canvas").first(), [...COLOURS[0]]);
    assert.ok(bars.bottom - bars.top > 80 && bars.left < 100, "a tall bar at the smallest residuals");
    await assertFitsPhone(page);
  }));

test("the switch and the slider move the robot's outline to where it must be", () =>
  visitReport(result, async (page) => {
    await assertOutline(page, 0, [0, 0, 0]);
    assert.match((await page.locator("#views figure").last().textContent()) ?? "", /lost has no pose after/);
    await page.locator("#frame").fill("1");
    await assertOutline(page, SLIDES[1] ?? 0, [0, 0, 0]);
    await choose(page, "Before");
    await assertOutline(page, SLIDES[1] ?? 0, START_ERROR);
    assert.equal(await page.locator("#absent").textContent(), "Not drawn, for lack of a pose before: biased.");
  }));

test("the 3D view draws the clouds, frusta and robot that its controls ask for", () =>
  visitReport(result, async (page) => {
    const stage = page.locator("#stage canvas");
    const drawn = (colour: readonly number[]) => patchOf(stage, [...colour]);
    const frusta = () => page.locator(".label:visible").allTextContents();
    assert.ok((await drawn(COLOURS[1])).count > 2000);
    assert.equal((await drawn(COLOURS[2])).count, 0);
    assert.deepEqual((await frusta()).sort(), [END_TAG, "biased"]);
    await page.getByLabel("biased", { exact: true }).uncheck();
    assert.equal((await drawn(COLOURS[1])).count, 0);
    assert.ok((await drawn(COLOURS[0])).count > 2000);

    // From the side, a floor that is too high lies higher on the screen.
    await page.getByRole("button", { name: "Side" }).click();
    const level = await drawn(COLOURS[0]);
    await choose(page, "Before");
    assert.ok((await drawn(COLOURS[0])).bottom < level.bottom - 20);
    assert.ok((await drawn(COLOURS[2])).count > 500);
    assert.deepEqual((await frusta()).sort(), [END_TAG, "lost"]);

    await page.getByLabel("lost", { exact: true }).uncheck();
    await page.locator("#layers").getByLabel("script").uncheck();
    assert.equal((await drawn(COLOURS[2])).count, 0);
    const robot = await drawn(ROBOT);
    await page.locator("#frame").fill("1");
    assert.ok((await drawn(ROBOT)).left > robot.right, "the cube slides further than it is wide");
    await page.getByLabel("Robot model").uncheck();
    assert.ok((await drawn(ROBOT)).count < robot.count / 10);
  }));

test("ortho.png shows the floor at its two heights, on the scale of its width", () =>
  visitReport(result, async (page) => {
    const address = `data:image/png;base64,${readFileSync(join(result, "ortho.png"), "base64")}`;
    const floors = await page.evaluate(async (source) => {
      const image = Object.assign(new Image(), { src: source });
      await image.decode();
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
      context?.drawImage(image, 0, 0);
      // In the side view of each half, the lowest long row of the first camera's blue.
      return [0, 1].map((half) => {
        const [width, height] = [Math.floor(image.width / 3), Math.floor((image.height - 52) / 2)];
        const data = context?.getImageData(2 * width, half * height, width, height).data ?? [];
        const isBlue = (at: number) => (data[4 * at + 2] ?? 0) - (data[4 * at] ?? 0) > 60;
        const rows = Array.from({ length: height }, (_, y) =>
          [...Array(width).keys()].filter((x) => isBlue(y * width + x)),
        );
        const y = rows.findLastIndex((row) => row.length > 15);
        return { y, width: (rows[y]?.at(-1) ?? 0) - (rows[y]?.[0] ?? 0) };
      });
    }, address);
    const [before = assert.fail(), solved = assert.fail()] = floors;
    const pixelsPerMetre = before.width / 1.57;
    assertNear(solved.width, before.width, 12);
    assertNear((solved.y - before.y) / pixelsPerMetre, START_ERROR[2], 0.015);
  }));

test("a bumped camera is first shown in a frame that its pose is for, and the others say so", async () => {
  const bumped = writeCubeRig(scratchFolder());
  bumpFirstCamera(bumped);
  rigfit(["report", bumped]);
  await visit(browser, join(bumped, "report.html"), async (page) => {
    await page.getByText("frame 1").waitFor();
    assert.deepEqual((await notesIn(page)).slice(0, 2), ["", ""]);
    await page.locator("#frame").fill("0");
    assert.deepEqual((await notesIn(page)).slice(0, 2), ["was bumped; its pose is not for this frame", ""]);
  });
});

test("pictures alone are shown in colour, under the outline by each side's own lens and delay", async () => {
  const filmed = writeFilmedCubeRig(scratchFolder());
  rigfit(["report", filmed]);
  assert.ok(["before.ply", "after.ply", "ortho.png"].every((name) => !existsSync(join(filmed, name))));
  await visitReport(filmed, async (page) => {
    assert.match((await page.locator("#promises").textContent()) ?? "", /good.*10.mm and 1°.*fair.*30.mm and 3°/);
    assert.match(
      (await page.locator(".card").first().textContent()) ?? "",
      /fair.*from outline.*delay 100.ms.*refined/,
    );
    assert.ok(await page.locator("#residuals").isHidden());
    assert.equal(await page.locator("#frame").getAttribute("max"), "59");
    await assertOutline(page, FILM.speed * FILM.delay, [0, 0, 0], FILM.lens);
    assert.deepEqual(await notesIn(page), ["", "the robot’s outline lies outside the picture"]);
    await choose(page, "Before");
    await assertOutline(page, 0, START_ERROR);
    assert.deepEqual(await notesIn(page), ["", "had no stored pose, so there is nothing to draw before"]);

    // The sheet's first tile is three times the picture, and starts at (6, 30).
    const sheet = await inspect(
      page,
      `data:image/png;base64,${readFileSync(join(filmed, "outline.png"), "base64")}`,
      20,
      50,
    );
    for (const [index, edge] of cubeEdges(FILM.speed * FILM.delay, [0, 0, 0], FILM.lens).entries()) {
      assertNear(sheet.box[index], 3 * edge + 1 + (index < 2 ? 6 : 30), 1);
    }
    const shown = await inspect(page, (await page.locator("#views img").first().getAttribute("src")) ?? "", 20, 50);
    for (const [index, value] of FILM.colour.entries()) {
      for (const { colour } of [sheet, shown]) assertNear(colour[index], value, 3);
    }

    await page.getByRole("button", { name: "Play" }).click();
    await page.waitForFunction(() => Number(document.querySelector<HTMLInputElement>("#frame")?.value) > 1);
    await page.locator("#frame").fill("59");
    await page.getByRole("button", { name: "Play" }).waitFor();
    await assertOutline(page, FILM.speed * (FILM.frames - 1), START_ERROR);
    await assertFitsPhone(page);
  });
});

test("beside pictures, only the camera with depth has residuals, and it shows its nearest frame", async () => {
  const mixed = writeFilmedCubeRig(scratchFolder(), true);
  rigfit(["report", mixed]);
  assert.ok(["after.ply", "ortho.png", "outline.png"].every((name) => existsSync(join(mixed, name))));
  await visitReport(mixed, async (page) => {
    assert.deepEqual(
      (await page.locator("#residuals figcaption").allTextContents()).map((text) => text.slice(0, 4)),
      ["deep"],
    );
    assert.deepEqual((await page.locator(".label:visible").allTextContents()).sort(), ["away", "deep", "near"]);
    await page.locator("#frame").fill("1");
    assert.equal((await notesIn(page))[2], "shows frame 0, its nearest in this report");
    assert.match((await page.locator("#scene-note").textContent()) ?? "", /shows frame 0/);
  });
});

test("a rig with no robot model has pictures without outlines", async () => {
  const bare = writeCubeRig(scratchFolder(), false);
  rigfit(["report", bare]);
  await visitReport(bare, async (page) => {
    assert.equal(await page.locator("#views img:visible").count(), 3);
    assert.equal(await page.locator("#views canvas:visible").count(), 0);
    const stage = page.locator("#stage canvas");
    await page.getByLabel("biased", { exact: true }).uncheck();
    const one = await patchOf(stage, [...COLOURS[0]]);
    await page.getByLabel("All frames at once").check();
    assert.ok((await patchOf(stage, [...COLOURS[0]])).count > one.count + 100);
  });
});
