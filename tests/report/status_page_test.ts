import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { launch } from "./browser.ts";
import { MARKUP, PROGRAM, rigfit, scratchFolder, write } from "./program.ts";

const browser = await launch();
after(() => browser.close());

const episode = join(scratchFolder(), "episode");
rigfit(["simulate", "session", episode, "--width", 160, "--rows", 24, "--seed", 1]);

class Queue {
  readonly folder = scratchFolder();
  readonly out = join(this.folder, "out");
  private readonly file = ["--queue", join(this.folder, "queue.db")];

  submit(name: string, isBroken = false): void {
    const input = join(this.folder, name);
    cpSync(episode, input, { recursive: true });
    if (isBroken) write(join(input, "trajectory.h5"), "cut short");
    rigfit(["submit", input, ...this.file, "--out", this.out]);
  }

  /** Returns once the page shows the queue. */
  async serve(context: TestContext, ...options: string[]): Promise<{ serve: ChildProcess; page: Page }> {
    const page = await browser.newPage();
    context.after(() => page.close());
    const env = { ...process.env, CUDA_VISIBLE_DEVICES: "" };
    const serve = spawn(PROGRAM, ["serve", ...this.file, "--port", "0", ...options], { env });
    context.after(() => serve.kill("SIGKILL"));
    let log = "";
    const address = await new Promise<string>((found, failed) => {
      serve.on("exit", () => failed(new Error(log)));
      serve.stderr.on("data", (text) => {
        log += text;
        const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(log)?.[0];
        if (address) found(address);
      });
    });
    await page.goto(address);
    await page.getByRole("cell", { name: "cpu", exact: true }).waitFor();
    return { serve, page };
  }
}

/** Whoever opens the file waits, for a lease that Node cannot take by itself, until the returned function is called. */
async function holdUp(context: TestContext, file: string): Promise<() => void> {
  const script = `import fcntl, signal, sys
signal.signal(signal.SIGIO, signal.SIG_IGN)
fcntl.fcntl(file := open(sys.argv[1], "r+b"), fcntl.F_SETLEASE, fcntl.F_WRLCK)
print(flush=True)
sys.stdin.read()`;
  const holder = spawn("python", ["-c", script, file]);
  context.after(() => holder.kill());
  await once(holder.stdout, "data");
  return () => holder.stdin.end();
}

const shows = (page: Page, id: string, count: number) => page.locator(`#${id}`, { hasText: String(count) }).waitFor();

test("counts and causes are shown as text, a selection outlasts updates, and a kill is an error", async (context) => {
  const queue = new Queue();
  queue.submit(MARKUP, true);
  const { serve, page } = await queue.serve(context);
  const example = page.locator("#failures td", { hasText: MARKUP });
  await example.selectText();
  queue.submit("second", true);
  queue.submit("third");
  await shows(page, "failed", 2);
  await shows(page, "done", 1);
  assert.equal(await page.locator("#failures td").first().textContent(), "2");
  assert.equal(await page.evaluate(() => getSelection()?.getRangeAt(0).toString()), await example.textContent());
  assert.equal(await page.locator("img").count(), 0);
  serve.kill("SIGKILL");
  await page.getByText("does not answer").waitFor();
});

test("a stall has its cause", async (context) => {
  const queue = new Queue();
  queue.submit("held up");
  write(queue.out, "a file in the folder's place");
  const { page } = await queue.serve(context);
  await page.locator("#stalls", { hasText: "cannot be written" }).waitFor();
  assert.equal(await page.locator("#pace").textContent(), "Jobs are waiting.");
  rmSync(queue.out);
  await shows(page, "done", 1);
  assert.ok(await page.locator("#stalled").isHidden());
});

test("under --until-idle the page ends on the final counts, with no error", async (context) => {
  const queue = new Queue();
  queue.submit("last");
  const release = await holdUp(context, join(queue.folder, "last", "trajectory.h5"));
  const { serve, page } = await queue.serve(context, "--until-idle");
  await shows(page, "running", 1);
  await page.waitForResponse(/next\.json/);
  release();
  await once(serve, "exit");
  await page.waitForEvent("requestfailed");
  await page.getByText("has ended").waitFor();
  assert.deepEqual(await page.locator("#running, #done").allTextContents(), ["0", "1"]);
  assert.ok(await page.locator("#lost").isHidden());
});
