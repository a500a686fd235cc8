// A rig whose every point is known: two cameras look straight down at a floor, over which a cube slides along x.
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import { END_TAG, readJson, write } from "./program.ts";

export const [WIDTH, HEIGHT, FOCAL, CX, CY] = [160, 120, 100, 85, 55];
export const CUBE = 0.2;
export const SLIDES = [0, 0.3];
/** Where the first camera was believed to be, from where it is. It stands 1 m above the origin. */
export const START_ERROR = [0.1, 0.05, 0.3] as const;
export const COLOURS = [
  [0, 114, 178],
  [230, 159, 0],
  [204, 80, 160],
] as const;

const URDF = `<robot name="slide"><link name="base"/>
  <link name="cube"><visual><origin xyz="0 0 ${CUBE / 2}"/><geometry><box size="${CUBE} ${CUBE} ${CUBE}"/></geometry></visual></link>
  <joint name="x" type="prismatic"><parent link="base"/><child link="cube"/><axis xyz="1 0 0"/>
    <limit lower="-1" upper="1" effort="1" velocity="1"/></joint></robot>`;

const matrixOf = ([focal, cx, cy]: readonly number[]) => [
  [focal, 0, cx],
  [0, focal, cy],
  [0, 0, 1],
];
const K = matrixOf([FOCAL, CX, CY]);

function lookingDown(x: number, y: number, z: number): number[][] {
  return [
    [1, 0, 0, x],
    [0, -1, 0, y],
    [0, 0, -1, z],
    [0, 0, 0, 1],
  ];
}

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function depthPng(slide: number, measured: (metres: number) => number): Buffer {
  const rows = Buffer.alloc(HEIGHT * (1 + 2 * WIDTH));
  for (let y = 0; y < HEIGHT; ++y) {
    for (let x = 0; x < WIDTH; ++x) {
      const top = 1 - CUBE;
      const isCube =
        Math.max(Math.abs(((x - CX) / FOCAL) * top - slide), Math.abs(((y - CY) / FOCAL) * top)) < CUBE / 2;
      rows.writeUInt16BE(Math.round(1000 * measured(isCube ? top : 1)), y * (1 + 2 * WIDTH) + 1 + 2 * x);
    }
  }
  return png(rows, 16, 0);
}

function plainPng(colour: readonly number[]): Buffer {
  const row = Buffer.from([0, ...Array(WIDTH).fill(colour).flat()]);
  return png(Buffer.concat(Array(HEIGHT).fill(row)), 8, 2);
}

function png(rows: Buffer, bits: number, colourType: number): Buffer {
  const header = Buffer.from([0, 0, 0, WIDTH, 0, 0, 0, HEIGHT, bits, colourType, 0, 0, 0]);
  const signature = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");
  return Buffer.concat([
    signature,
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/**
 * Writes the session, and a result as if it had been solved. The first camera is good; the second, which had no start,
 * is weak and measures 10% and 50 mm too far; the third has failed. Returns the result's folder.
 */
export function writeCubeRig(folder: string, hasRobot = true): string {
  const [session, result] = [join(folder, "session"), join(folder, "out", "cube")];
  const frames = SLIDES.map((x, frame) => {
    write(
      join(session, `true${frame}.png`),
      depthPng(x, (z) => z),
    );
    write(
      join(session, `far${frame}.png`),
      depthPng(x, (z) => 1.1 * z + 0.05),
    );
    const depth = { [END_TAG]: `true${frame}.png`, biased: `far${frame}.png`, lost: `true${frame}.png` };
    return { joints: { x }, depth };
  });
  // The result's `start` counts, not the session's guess.
  const camera = { mount: "base", K, guess: lookingDown(5, 5, 5) };
  const robot = hasRobot ? write(join(session, "robot.urdf"), URDF) : undefined;
  write(join(session, "session.json"), { robot, cameras: { [END_TAG]: camera, biased: camera, lost: camera }, frames });

  const [x, y, z] = START_ERROR;
  const correction = {
    alpha: 1 / 1.1,
    beta_mm: -50 / 1.1,
    disparity_bias_mm_at_1m: 0,
    disparity_warp_mm_at_1m: Array(7).fill(0),
  };
  write(join(result, ".input"), session);
  write(join(result, "calib_ba.json"), {
    uuid: END_TAG,
    method: "surface",
    [`T_base_${END_TAG}`]: lookingDown(0, 0, 1),
    T_base_biased: lookingDown(0, 0, 1),
    T_base_lost: null,
    cameras: {
      [END_TAG]: { verdict: "good", reason: "fits", shift_mm: 320.2, shift_deg: 0, start: lookingDown(x, y, 1 + z) },
      biased: { verdict: "weak", reason: END_TAG, start: null, depth_correction: correction },
      lost: { verdict: "failed", reason: "sees nothing", start: lookingDown(0, 0, 0.97) },
    },
  });
  return result;
}

/** The cube's speed is in metres a frame, and the delay in frames. The lens is the focal length, cx and cy. */
export const FILM = { frames: 70, speed: 0.004, delay: 10, lens: [120, 75, 62], colour: [190, 90, 50] } as const;

/**
 * The same for plain pictures of a steady motion. The first camera is fair, with a lens and a delay of its own; the
 * second had no start, and is weak and far from the cube. If `isMixed`, a third has only depth, of the first frame.
 */
export function writeFilmedCubeRig(folder: string, isMixed = false): string {
  const [session, result] = [join(folder, "session"), join(folder, "out", "cube")];
  const picture = write(join(session, "plain.png"), plainPng(FILM.colour));
  const depth = {
    deep: write(
      join(session, "depth.png"),
      depthPng(0, (z) => z),
    ),
  };
  const frames = Array.from({ length: FILM.frames }, (_, frame) => ({
    time_s: frame / 100,
    joints: { x: FILM.speed * frame },
    pictures: { near: picture, away: picture },
    ...(isMixed && frame === 0 && { depth }),
  }));
  const camera = { mount: "base", K };
  const cameras = { near: camera, away: camera, ...(isMixed && { deep: camera }) };
  write(join(session, "session.json"), { robot: write(join(session, "robot.urdf"), URDF), cameras, frames });

  const [x, y, z] = START_ERROR;
  const [focal, cx, cy] = FILM.lens;
  // At twice the pictures' size.
  const lens = {
    K: matrixOf([2 * focal, 2 * cx + 0.5, 2 * cy + 0.5]),
    width: 2 * WIDTH,
    height: 2 * HEIGHT,
    source: "refined",
  };
  write(join(result, ".input"), session);
  write(join(result, "calib_ba.json"), {
    uuid: "filmed",
    method: "surface",
    T_base_near: lookingDown(0, 0, 1),
    T_base_away: lookingDown(3, 0, 1),
    ...(isMixed && { T_base_deep: lookingDown(0, 0, 1) }),
    cameras: {
      near: {
        verdict: "fair",
        start: lookingDown(x, y, 1 + z),
        lens,
        time_offset_ms: 10 * FILM.delay,
        evidence: ["outline"],
      },
      away: { verdict: "weak", start: null },
      ...(isMixed && { deep: { verdict: "good", start: lookingDown(0, 0, 1) } }),
    },
  });
  return result;
}

/** Moves the only camera with depth onto a wrist that stands still. */
export function keepOnlyWrist(result: string): void {
  const [sessionFile, resultFile] = [join(result, "../../session/session.json"), join(result, "calib_ba.json")];
  const session = readJson(sessionFile);
  const frames = session.frames.map((frame: { depth: Record<string, string> }) => ({
    T_base_ee: lookingDown(0, 0, 1),
    depth: { lost: frame.depth.lost },
  }));
  write(sessionFile, { ...session, cameras: { lost: { mount: "ee", K } }, frames });
  const identity = [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => Number(row === column)));
  write(resultFile, {
    uuid: "wrist",
    method: "surface",
    T_ee_lost: identity,
    cameras: { lost: { verdict: "good", start: identity } },
  });
}

/** Makes the result say that the first camera was bumped, and that its pose is the one for the second frame. */
export function bumpFirstCamera(result: string): void {
  const file = join(result, "calib_ba.json");
  const content = readJson(file);
  Object.assign(content.cameras[END_TAG], { verdict: "weak", finding: "bumped", frames: [1] });
  write(file, content);
}
