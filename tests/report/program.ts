import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const PROGRAM = process.env.RIGFIT ?? join(import.meta.dirname, "../../build/bin/rigfit");

/** Would end a script, start another and break an attribute or an address. It can be a file's name. */
export const MARKUP = `<!--<script><img src=x onerror="document.title='ran'"> #?%41&amp; é`;
/** The same for what need not be a file's name. */
export const END_TAG = `</script>${MARKUP}`;

export const SOLVED = [0, 3];

export function rigfit(words: (string | number)[], statuses = [0]): { stdout: string; stderr: string } {
  const env = { ...process.env, CUDA_VISIBLE_DEVICES: "" };
  const run = spawnSync(PROGRAM, words.map(String), { encoding: "utf8", env });
  assert.ok(statuses.includes(run.status ?? -1), `${words.join(" ")} exited with ${run.status}:\n${run.stderr}`);
  return run;
}

process.setMaxListeners(0); // each scratch folder adds one

export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "rigfit-")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function write(file: string, content: string | Buffer | object): string {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

/** A path as an older system would name it: its accents are not UTF-8. */
export const latin1 = (path: string) => Buffer.from(path, "latin1");

export const readJson = (file: string) => JSON.parse(readFileSync(file, "utf8"));

export function assertNear(actual: number | undefined, expected: number, tolerance: number): void {
  assert.ok(Math.abs((actual ?? Number.NaN) - expected) <= tolerance, `${actual} is not ${expected} ± ${tolerance}`);
}
