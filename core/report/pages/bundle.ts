// A step of the build: for each file NAME.html that it is given, makes that page from the folder NAME beside this one.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";

function bundle(entry: string): { text: string; inputs: string[] } {
  const { outputFiles, metafile } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    legalComments: "none", // the whole licences are added below
    target: ["chrome111", "firefox115", "safari16.4"],
    mainFields: ["module", "main"],
    metafile: true,
    write: false,
  });
  return { text: outputFiles.map((file) => file.text).join(""), inputs: Object.keys(metafile.inputs) };
}

function licences(inputs: string[]): string {
  const packages = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...packages].sort().map((folder) => {
    const file = readdirSync(folder).find((name) => name.startsWith("LICENSE"));
    if (!file) throw new Error(`${folder} has no licence file`);
    return `${folder.replace(/.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8").trim()}`;
  });
  return `This page holds these libraries.\n\n${notices.join("\n\n\n").replaceAll("--", "-")}`;
}

function page(sources: string): string {
  const script = bundle(join(sources, "main.ts"));
  if (/<!--|<\/script/i.test(script.text)) throw new Error(`the script of ${sources} cannot stand inside a page`);
  const hash = createHash("sha256").update(script.text).digest("base64");
  // The policy lets no other script run, and nothing be fetched.
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="rigfit">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>rigfit</title>
<style>${bundle(join(sources, "style.css")).text}</style>
<noscript>This page needs JavaScript.</noscript>
<p id="fault" class="notice" role="alert" hidden></p>
${readFileSync(join(sources, "body.html"), "utf8")}
<script type="application/json" id="data"></script>
<script>${script.text}</script>
<!--
${licences(script.inputs)}
-->
</html>
`;
}

for (const file of process.argv.slice(2)) writeFileSync(file, page(join(import.meta.dirname, basename(file, ".html"))));
