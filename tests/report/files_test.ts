import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import {
  bumpFirstCamera,
  COLOURS,
  CUBE,
  CX,
  FOCAL,
  keepOnlyWrist,
  SLIDES,
  START_ERROR,
  WIDTH,
  writeCubeRig,
} from "./cube_rig.ts";
import { assertNear, latin1, PROGRAM, readJson, rigfit, SOLVED, scratchFolder, write } from "./program.ts";

const REPORT = ["after.ply", "before.ply", "ortho.png", "report.html"];
const reportIn = (folder: string) => readdirSync(folder).filter((name) => REPORT.includes(name));

const episode = join(scratchFolder(), "episode");
rigfit(["simulate", "session", episode, "--width", 160, "--rows", 24, "--seed", 1]);

function calibrate(session: string, out: string, ...options: string[]): string {
  const { stdout } = rigfit(["calibrate", session, "--out", out, ...options], SOLVED);
  return dirname(stdout.trim().split("\n").at(-1) ?? "");
}

/** Each camera's points, told apart by their colours. */
function readPly(file: string): { x: number; y: number; z: number }[][] {
  const bytes = readFileSync(file);
  const start = bytes.indexOf("end_header\n") + "end_header\n".length;
  const count = Number(/^element vertex (\d+)$/m.exec(bytes.toString("latin1", 0, start))?.[1]);
  assert.equal(bytes.length, start + 15 * count);
  const clouds = COLOURS.map((colour) => ({
    colour: Buffer.from(colour),
    points: [] as { x: number; y: number; z: number }[],
  }));
  for (let at = start; at < bytes.length; at += 15) {
    const cloud = clouds.find(({ colour }) => colour.equals(bytes.subarray(at + 12, at + 15)));
    assert.ok(cloud);
    cloud.points.push({ x: bytes.readFloatLE(at), y: bytes.readFloatLE(at + 4), z: bytes.readFloatLE(at + 8) });
  }
  return clouds.map(({ points }) => points);
}

test("the clouds hold each camera's points under its start, and under its pose and depth correction", () => {
  const result = writeCubeRig(scratchFolder());
  rigfit(["report", result]);
  const [good = [], biased = [], failed = []] = readPly(join(result, "after.ply"));
  const [goodBefore = [], biasedBefore = [], failedBefore = []] = readPly(join(result, "before.ply"));
  assert.deepEqual([failed.length, biasedBefore.length, goodBefore.length], [0, 0, good.length]);
  for (const points of [good, biased]) {
    const onCube = points.filter(({ z }) => Math.abs(z - CUBE) < 1e-4);
    const onFloor = points.filter(({ z }) => Math.abs(z) < 1e-4);
    assert.ok(onFloor.length > 10_000 && onCube.length + onFloor.length === points.length);
    // The cube is there once, as it stands in the first frame.
    for (const axis of ["x", "y"] as const) {
      assertNear(Math.max(...onCube.map((point) => Math.abs(point[axis]))), CUBE / 2, 0.02);
    }
    assertNear(Math.max(...onFloor.map(({ x }) => x)), (WIDTH - 2 - CX) / FOCAL, 1e-4);
  }
  for (const [index, { x, y, z }] of goodBefore.entries()) {
    const after = good[index] ?? assert.fail();
    assertNear(
      Math.hypot(x - after.x - START_ERROR[0], y - after.y - START_ERROR[1], z - after.z - START_ERROR[2]),
      0,
      1e-5,
    );
  }
  assertNear(Math.min(...failedBefore.map(({ z }) => z)), -0.03, 1e-4);
});

test("a bumped camera's clouds hold only the frames that its pose is for", () => {
  const result = writeCubeRig(scratchFolder());
  bumpFirstCamera(result);
  rigfit(["report", result]);
  const [bumped = [], steady = []] = readPly(join(result, "after.ply"));
  const onCube = bumped.filter(({ z }) => Math.abs(z - CUBE) < 1e-4);
  assertNear(Math.min(...onCube.map(({ x }) => x)), (SLIDES[1] ?? 0) - CUBE / 2, 0.02);
  // The steady camera also has a third of its other frame.
  assertNear(steady.length / bumped.length, 4 / 3, 0.05);
});

test("a wrist camera's cloud is coloured by frame where it is the only one", () => {
  const result = writeCubeRig(scratchFolder());
  keepOnlyWrist(result);
  rigfit(["report", result]);
  assert.match(readFileSync(join(result, "after.ply"), "latin1"), /colour 230 159 0 is frame 1\./);
  const [first = [], second = []] = readPly(join(result, "after.ply"));
  assertNear(second.length / first.length, 1 / 3, 0.05);
});

test("a result that is written again meanwhile is left with no report", async () => {
  const result = writeCubeRig(scratchFolder());
  const run = spawn(PROGRAM, ["report", result], { stdio: "ignore" });
  for (let seconds = Date.now() / 1000; run.exitCode === null && run.signalCode === null; await setImmediate()) {
    utimesSync(join(result, "calib_ba.json"), 0, ++seconds);
  }
  assert.deepEqual([run.exitCode, reportIn(result)], [2, []]);
});

test("a session that was edited after it was solved is not reported, unless the time is in the future", () => {
  const folder = scratchFolder();
  const [result, session] = [writeCubeRig(folder), join(folder, "session")];
  for (const name of readdirSync(session)) utimesSync(join(session, name), 0, 1000);
  utimesSync(join(result, "calib_ba.json"), 0, 2000);
  for (const file of ["session.json", "robot.urdf", "far1.png"].map((name) => join(session, name))) {
    utimesSync(file, 0, 3000);
    assert.ok(rigfit(["report", result], [2]).stderr.includes(`is older than ${file}`));
    utimesSync(file, 0, Date.now() / 1000 + 3600);
  }
  assert.deepEqual(reportIn(result), []);
  write(join(session, "notes.txt"), "not read");
  rigfit(["report", result]);
  assert.deepEqual(reportIn(result), REPORT);
});

test("a scene and its robot are found again under names that are not UTF-8", () => {
  const folder = scratchFolder();
  const [data, out] = [join(folder, "data"), join(folder, "out")];
  rigfit(["simulate", "scene", join(data, "lab", "bench"), "--kind", "clean"]);
  renameSync(join(data, "lab"), latin1(join(data, "café")));
  rigfit(["nightly", data, "--out", out, "--report"]);
  assert.deepEqual(reportIn(join(out, "bench")), ["report.html"]);
  symlinkSync(folder, latin1(join(data, "cafè")));
  assert.match(rigfit(["report", join(out, "bench")], [2]).stderr, /several names that are not UTF-8/);
});

test("--report and rigfit report write the same files, and a later result removes them", () => {
  const out = scratchFolder();
  const result = calibrate(episode, out, "--report");
  const first = REPORT.map((name) => readFileSync(join(result, name)));
  assert.equal(rigfit(["report", result, "--threads", 1]).stdout, `${join(result, "report.html")}\n`);
  for (const [index, name] of REPORT.entries()) assert.ok(first[index]?.equals(readFileSync(join(result, name))), name);
  assert.ok(statSync(join(result, "report.html")).size < 5e6);

  rigfit(["report", out]);
  assert.deepEqual(reportIn(out), ["report.html"]);
  calibrate(episode, out);
  assert.deepEqual([reportIn(result), reportIn(out)], [[], []]);
  write(join(out, "report.html"), "the user's own");
  calibrate(episode, out);
  assert.deepEqual(reportIn(out), ["report.html"]);
});

test("the time offset moves the wrist camera's points after, and not before", () => {
  const result = calibrate(episode, scratchFolder(), "--report");
  const wrist = () => ["before.ply", "after.ply"].map((name) => readPly(join(result, name))[2]?.slice(0, 100));
  const [before, after] = wrist();
  assert.equal(after?.length, 100);
  const file = join(result, "calib_ba.json");
  const content = readJson(file);
  content.cameras.wristcam.time_offset_ms = 200;
  write(file, content);
  rigfit(["report", result]);
  assert.deepEqual(wrist()[0], before);
  assert.notDeepEqual(wrist()[1], after);
});

test("a result is reported with the intrinsics that made it, and says what has gone", () => {
  const folder = scratchFolder();
  const [session, lenses] = [join(folder, "episode"), join(folder, "lenses.json")];
  cpSync(episode, session, { recursive: true });
  renameSync(join(session, "intrinsics.json"), lenses);
  const result = calibrate(session, join(folder, "out"), "--intrinsics", lenses);
  for (const source of [lenses, session]) {
    renameSync(source, `${source}.moved`);
    assert.ok(rigfit(["report", result], [2]).stderr.includes(`was made from ${source}, which is no longer there`));
    symlinkSync(`${source}.moved`, source);
  }
  assert.deepEqual(reportIn(result), []);
  rigfit(["report", result]);
  assert.deepEqual(reportIn(result), REPORT);
});

test("an episode with only videos shows their pictures", () => {
  const folder = scratchFolder();
  rigfit(["simulate", "session", join(folder, "filmed"), "--width", 320, "--rows", 7, "--stereo"]);
  const result = calibrate(join(folder, "filmed"), join(folder, "out"), "--report");
  const page = readFileSync(join(result, "report.html"), "utf8");
  const pictures = [...page.matchAll(/"data:image\/jpeg;base64,([^"]+)"/g)].map(([, text = ""]) =>
    Buffer.from(text, "base64"),
  );
  // A JPEG's frame header gives the height, the width and the number of channels.
  const eye = Buffer.from([0xff, 0xc0, 0, 17, 8, 0, 180, 1, 64, 3]);
  assert.deepEqual(
    pictures.map((jpeg) => jpeg.includes(eye)),
    Array(18).fill(true),
  );
  assert.ok(readPly(join(result, "after.ply")).some((points) => points.length > 1000));
  assert.ok(existsSync(join(result, "outline.png")));
  calibrate(join(folder, "filmed"), join(folder, "out"));
  assert.ok(!existsSync(join(result, "outline.png")));
});

test("a Chamfer result is reported", () => {
  const out = scratchFolder();
  const config = write(join(out, "quick.json"), { chamfer: { steps: 2 } });
  const result = calibrate(episode, out, "--method", "chamfer", "--config", config, "--report");
  assert.ok(readPly(join(result, "after.ply")).every((points) => points.length > 1000));
});

test("a folder is reported past a result that cannot be, and only what lacks a report", () => {
  const folder = scratchFolder();
  const [result, out] = [writeCubeRig(folder, false), join(folder, "out")];
  const [copy, orphan] = [join(out, "deeper", "copy"), join(out, "a orphan")];
  for (const other of [copy, orphan]) cpSync(result, other, { recursive: true });
  rmSync(join(orphan, ".input"));
  const { stderr } = rigfit(["report", out], [1]);
  assert.match(stderr, /a orphan.*lacks the hidden file/);
  assert.match(stderr, /wrote 2 of 3 reports/);
  assert.deepEqual([result, copy, orphan, out].map(reportIn), [REPORT, REPORT, [], ["report.html"]]);

  rmSync(orphan, { recursive: true });
  rmSync(join(copy, "report.html"));
  assert.match(rigfit(["report", out]).stderr, /wrote 1 of 1 reports/);
  assert.match(rigfit(["report", out, "--again"]).stderr, /wrote 2 of 2 reports/);
  const session = join(folder, "session");
  assert.match(rigfit(["report", session], [2]).stderr, /holds no calib_ba.json/);
  assert.ok(!existsSync(join(session, "report.html")));
});

test("nightly reports what it solves or finds unreported, and a failed report costs no result", () => {
  const folder = scratchFolder();
  const [data, out] = [join(folder, "data"), join(folder, "out")];
  for (const name of ["a", "b"]) {
    cpSync(episode, join(data, name), { recursive: true, filter: (file) => !file.includes("metadata_") });
  }
  const [a, b] = [join(out, "a"), join(out, "b")];
  const lenses = join(episode, "intrinsics.json");
  for (const name of ["a", "b"]) rmSync(join(data, name, "intrinsics.json"));
  const nightly = (...options: string[]) =>
    rigfit(["nightly", data, "--out", out, "--intrinsics", lenses, ...options]).stderr;
  const times = (name: string) => [a, b].map((result) => statSync(join(result, name)).mtimeMs);
  const change = (name: string) => write(join(data, name, "notes.txt"), "new");

  nightly();
  const solved = times("calib_ba.json");
  assert.match(nightly("--report"), /reports to make: 2/);
  assert.deepEqual([a, b, out].map(reportIn), [REPORT, REPORT, ["report.html"]]);
  assert.deepEqual(times("calib_ba.json"), solved);

  const reported = times("report.html");
  change("a");
  assert.match(nightly("--report"), /reports to make: 1/);
  assert.deepEqual(
    times("report.html").map((time, index) => time === reported[index]),
    [false, true],
  );

  change("b");
  nightly();
  assert.deepEqual([a, b, out].map(reportIn), [REPORT, [], []]);
  rmSync(join(b, ".input"));
  assert.match(nightly("--report"), /b.calib_ba.json: lacks the hidden file/);
  assert.equal(readJson(join(out, "summary.json")).counts.failed, 0);
  assert.deepEqual([b, out].map(reportIn), [[], ["report.html"]]);
});
