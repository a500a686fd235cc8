import assert from "node:assert/strict";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { assertFitsPhone, launch, patchOf, visit } from "./browser.ts";
import { assertNear, END_TAG, MARKUP, PROGRAM, readJson, rigfit, SOLVED, scratchFolder, write } from "./program.ts";

const [GREEN, YELLOW, RED] = [
  [20, 168, 75],
  [242, 194, 0],
  [229, 37, 42],
];
const VIEWER = join(dirname(PROGRAM), "../share/rigfit/viewer.html");

const browser = await launch();
after(() => browser.close());

// The example arm, with markup for names and with no spin given for the markers that move.
const folder = scratchFolder();
const scene = join(folder, MARKUP);
const result = join(folder, "out", MARKUP);
rigfit(["simulate", "scene", scene, "--seed", 1]);
const robotText = readFileSync(join(scene, "robot.json"), "utf8")
  .replaceAll('"pan"', JSON.stringify(END_TAG))
  .replaceAll('"Turret"', JSON.stringify(MARKUP))
  .replaceAll(/("id": [4-9]\d,.*), "spin": \d+/g, "$1");
const robot = write(join(folder, "robot.json"), robotText);
const solve = (...options: string[]) =>
  rigfit(["pose", scene, "--robot", robot, "--out", join(folder, "out"), ...options], SOLVED);
solve("--report");
const pan: number = readJson(join(scene, "pose.json")).position.pan;

const arrows = async (page: Page, colour: number[] = []) =>
  (await patchOf(page.locator("#stage canvas"), colour)).count;
const slide = (page: Page, name: string, value: number) => page.getByLabel(name, { exact: true }).fill(String(value));

async function deviations(page: Page): Promise<{ link: string; mm: number; deg: number }[]> {
  const rows = await page
    .locator("#markers tr")
    .evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
  return rows.map(([, link = "", mm = "", deg = ""]) => ({
    link,
    mm: Number.parseFloat(mm),
    deg: Number.parseFloat(deg),
  }));
}

test("a scene's report shows the arm where the photos do, and its sliders move it", () =>
  visit(browser, join(result, "report.html"), async (page) => {
    assert.equal(await page.locator("#title").textContent(), MARKUP);
    const joint = page.locator(".joint").first();
    assert.deepEqual(await joint.locator("b, .badge").allTextContents(), [END_TAG, "high"]);
    assertNear(Number.parseFloat((await joint.locator("output").textContent()) ?? ""), pan, 0.1);
    const solved = await deviations(page);
    assert.ok(solved.length > 25 && solved.every(({ mm }) => mm < 1));
    assert.equal(await page.locator(".label:visible").count(), 6);
    assert.ok((await arrows(page, GREEN)) > 200);
    assert.equal(await arrows(page, RED), 0);

    // The turret's markers face sideways, so their normals turn by as much as it does.
    for (const [turn, colour] of [
      [3.5, YELLOW],
      [20, RED],
    ] as const) {
      await slide(page, END_TAG, Number((pan + turn).toFixed(2)));
      const turret = (await deviations(page)).filter(({ link }) => link === MARKUP);
      assert.ok(turret.length > 0 && (await arrows(page, colour)) > 20);
      for (const { deg } of turret) assertNear(deg, turn, 1);
    }
    await page.getByLabel("Normals").uncheck();
    assert.equal(await arrows(page, RED), 0);
    await page.getByRole("button", { name: "Back to the solved pose" }).click();
    assert.deepEqual(await deviations(page), solved);
    await assertFitsPhone(page);
  }));

test("each photo has its detected corners, and the model's on top of them", () =>
  visit(browser, join(result, "report.html"), async (page) => {
    assert.equal(await page.locator("#photos image").count(), 6);
    await page.getByLabel("Enlarge photo a").click();
    const corners = async (kind: string) => {
      const paths = await page
        .locator(`dialog path.${kind}`)
        .evaluateAll((all) => all.map((path) => path.getAttribute("d")));
      return paths.flatMap((path) =>
        [...String(path).matchAll(/([\d.]+),([\d.]+)/g)].flatMap(([, x, y]) => [Number(x), Number(y)]),
      );
    };
    const file = readJson(join(result, "render_a_aruco_detection.json"));
    const expected: number[] = file.markers.flatMap((marker: { corners: number[][] }) => marker.corners.flat());
    const [detected, reprojected] = [await corners("detected"), await corners("reprojected")];
    assert.ok(expected.length > 80);
    for (const [index, coordinate] of expected.entries()) {
      assertNear(detected[index], coordinate, 0.001);
      assertNear(reprojected[index], coordinate, 1);
    }
    const width = async () => (await page.locator("dialog svg").boundingBox())?.width ?? 0;
    const whole = await width();
    await page.getByLabel("Zoom").fill("2");
    assertNear((await width()) / whole, 4, 0.1);
  }));

test("by itself, the viewer takes files that are picked or dropped, and says what is wrong with one", () =>
  visit(browser, VIEWER, async (page) => {
    const drop = (name: string, text: string) =>
      page.evaluate(
        ([fileName, content]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], fileName));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        },
        [name, text] as const,
      );
    await drop(MARKUP, '{\n"links": ');
    await page.getByText(`${MARKUP} is not valid JSON: ValueExpected in line 2`).waitFor();
    await drop("robot.json", robotText.replace('"parent": "Table"', '"parent": "Desk"'));
    await page.getByText("parent does not lead to the root").waitFor();

    const saved = write(
      join(folder, "Saved.JSON"),
      `\ufeff${robotText.replaceAll("\n", "\r\n").replaceAll("jointToParent", "joint_to_parent")}`,
    );
    await page.locator("#files").setInputFiles([join(result, "aruco_marker_poses.json"), saved]);
    await page.locator(".joint").first().waitFor();
    assert.ok((await arrows(page, RED)) > 20, "every joint starts at zero");
    await slide(page, END_TAG, Number(pan.toFixed(2)));
    const turret = (await deviations(page)).filter(({ link }) => link === MARKUP);
    assert.ok(turret.length > 0 && turret.every(({ mm }) => mm < 1));

    const state = readJson(join(result, "robot_state.json"));
    state.joints.shoulder = { value: null, unit: "deg", confidence: "none", reason: END_TAG };
    await drop("robot_state.json", JSON.stringify(state));
    await page.locator(".joint", { hasText: "unknown" }).getByText(END_TAG).waitFor();
    for (const { link, mm } of await deviations(page))
      assert.ok(["Table", MARKUP].includes(link) ? mm < 1 : Number.isNaN(mm));
    assert.equal(await arrows(page, RED), 0);
  }));

test("the viewer follows robot.json's units, mounts and shared variables", async () => {
  const half = Math.PI / 2;
  const marker = { id: 7, position: [0.1, 0, 0], normal: [0, 0, -2] };
  const jointToParent = {
    type: "revolute",
    variable: "a",
    axis: [0, 0, 3],
    origin: [0, 0.2, 0],
    rotation: [half, 0, half],
  };
  const links = {
    tip: { parent: "arm", markers: [marker], jointToParent: { type: "revolute", variable: "a", axis: [0, 0, 1] } },
    base: { parent: null },
    arm: { parent: "base", mountPosition: [1, 0, 0], mountRotation: [0, 0, half], jointToParent },
  };
  const units = { length: "m", rotation: "radian" };
  // The mount puts the joint at (0.8, 0, 0), with its y along the world's z and its z along the world's y.
  const files = [
    write(join(folder, "small/robot.json"), { units, vision_config: { MarkerSize: 0.03 }, links }),
    write(join(folder, "small/seen.json"), { markers: [{ id: 7, position_mm: [800, 0, 100], normal: [0, -1, 0] }] }),
    write(join(folder, "small/state.json"), { joints: { a: { value: 45, unit: "deg", confidence: "high" } } }),
  ];
  await visit(browser, VIEWER, async (page) => {
    await page.locator("#files").setInputFiles(files);
    await page.locator(".joint").waitFor();
    assert.deepEqual(await deviations(page), [{ link: "tip", mm: 0, deg: 0 }]);
  });
});

test("a report says that its robot.json is newer than the result, and keeps it when other files are opened", async () => {
  const page = join(result, "report.html");
  assert.ok(readFileSync(page, "utf8").includes('"isRobotNewer":false'));
  write(robot, robotText);
  rigfit(["report", result]);
  await visit(browser, page, async (report) => {
    await report.getByText("robot.json was saved after").waitFor();
    const seen = { markers: [{ id: 999, position_mm: [0, 0, 0] }] };
    await report.locator("#files").setInputFiles(write(join(folder, "other.json"), seen));
    await report.getByText("robot.json · other.json").waitFor();
    assert.equal((await deviations(report)).length, 1);
    assert.equal(await report.locator(".joint b").first().textContent(), END_TAG);
  });
});

test("a later result removes the report, which can be made again while the inputs are there", () => {
  const page = join(result, "report.html");
  solve("--stage", "4");
  assert.ok(!existsSync(page));
  rigfit(["report", result]);
  assert.ok(existsSync(page));
  renameSync(robot, `${robot}.moved`);
  assert.match(rigfit(["report", result], [2]).stderr, /robot\.json, which is no longer there/);
});
