import { embedded } from "../common/data.ts";
import { attempt, byId, element } from "../common/dom.ts";
import { Stage } from "../common/stage.ts";
import { type Files, type Photo, readScene, roleOf } from "./scene.ts";
import { Value } from "./value.ts";
import { Viewer } from "./viewer.ts";

const MAX_FILE_BYTES = 16 << 20;

interface Report {
  name: string;
  robot: unknown;
  isRobotNewer: boolean;
  state: unknown;
  observed: unknown;
  photos: Photo[];
}

let opened: Files = {};
let stage: Stage | null | undefined;
let viewer: Viewer | undefined;

/** What is on show stays if the files cannot be read. */
function show(title: string, about: string, files: Files, photos: Photo[]): void {
  const scene = files.robot && readScene(files.robot, files);
  opened = files;
  document.title = `${title} · rigfit`;
  byId("title").textContent = title;
  byId("about").textContent = about;
  byId("welcome").hidden = Boolean(scene);
  byId("report").hidden = !scene;
  viewer?.close();
  if (!scene) return;
  if (stage === undefined) stage = Stage.create(byId("stage"));
  viewer = new Viewer(stage, scene, photos);
}

function showReport(report: Report): void {
  const state = new Value(report.state, "robot_state.json");
  const observed = report.observed ? new Value(report.observed, "aruco_marker_poses.json") : undefined;
  const about = `${state.list("scenes")[0]?.text()} · method ${state.get("method").text()}`;
  show(report.name, about, { robot: new Value(report.robot, "robot.json"), state, observed }, report.photos);
  if (!report.isRobotNewer) return;
  const note =
    "robot.json was saved after these joints were solved, and is shown as saved. If it has changed, solve again.";
  byId("warnings").prepend(element("p", { className: "notice" }, note));
}

/** Files may come one at a time, and join those of a report. One that replaces another also ends what was solved from that. */
async function open(chosen: File[]): Promise<void> {
  const added: Files = {};
  for (const file of chosen) {
    if (file.size > MAX_FILE_BYTES)
      throw new Error(`${file.name} is larger than the limit of ${MAX_FILE_BYTES >> 20} MiB.`);
    const content = Value.parse(await file.text(), file.name);
    added[roleOf(content)] = content;
  }
  const isReplaced = (added.robot && opened.robot) || (added.observed && opened.observed);
  const files = { ...opened, ...(isReplaced && { state: undefined }), ...added };
  const names = [files.robot, files.observed, files.state].flatMap((file) => file?.file ?? []);
  if (!files.robot) names.push("now add the robot.json");
  else if (!files.state) names.push("move the sliders, or add a robot_state.json for the solved pose");
  show("Robot viewer", names.join(" · "), files, []);
}

function acceptFiles(): void {
  const input = byId<HTMLInputElement>("files");
  const take = (list: FileList | null | undefined) => {
    const files = [...(list ?? [])];
    input.value = ""; // so that the same file can be chosen again
    if (files.length > 0) attempt(() => open(files));
  };
  input.addEventListener("change", () => take(input.files));
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      document.documentElement.classList.toggle("dragging", type === "dragover");
      if (type === "drop") take(event.dataTransfer?.files);
    });
  }
}

attempt(() => {
  acceptFiles();
  const report = embedded<Report>();
  if (report) showReport(report);
  else show("Robot viewer", "", {}, []);
});
