import { embedded } from "../common/data.ts";
import { attempt, byId, checkbox, chosen, element, present, swatch } from "../common/dom.ts";
import { addListLink } from "../common/list_link.ts";
import { Stage } from "../common/stage.ts";
import { Clouds } from "./clouds.ts";
import { Outliner } from "./outline.ts";
import { addPlayer } from "./player.ts";
import { addHistogram } from "./residuals.ts";
import { robotOf } from "./robot.ts";
import { type Camera, type Session, SIDE_NAMES, type Side } from "./session.ts";
import { showVerdicts } from "./verdicts.ts";
import { CameraView } from "./views.ts";

function arrangeSections(session: Session): void {
  byId("report").hidden = false;
  byId("agreement").hidden = session.views.length === 0;
  if (session.views.length === 0) byId("scene").before(byId("outlines"));
  for (const camera of session.cameras) addHistogram(byId("residuals"), camera, session.binEdgesMm);
  if (session.links.length > 0) return;
  byId("views-title").textContent = "What each camera sees";
  byId("views-note").textContent = "The session has no model of the robot, so there is no outline.";
}

function addLayers(session: Session, { shown }: Clouds): void {
  const cameras = [...shown.cameras]
    .sort((a, b) => a - b)
    .map((index) => {
      const { name, colour } = present(session.cameras[index]);
      return checkbox(
        true,
        (on) => (on ? shown.cameras.add(index) : shown.cameras.delete(index)),
        swatch(colour),
        name,
      );
    });
  const robot =
    session.links.length > 0 ? [checkbox(true, (on) => Object.assign(shown, { robot: on }), "Robot model")] : [];
  // A single camera has only its own other frames to agree with.
  shown.otherFrames = session.isTintedByFrame || (cameras.length === 1 && session.links.length === 0);
  const frames = checkbox(shown.otherFrames, (on) => Object.assign(shown, { otherFrames: on }), "All frames at once");
  const surroundings = checkbox(false, (on) => Object.assign(shown, { surroundings: on }), "Far surroundings");
  const tints = session.views.map(({ frame, colour }) =>
    element("span", { className: "faint" }, swatch(colour), ` ${frame}`),
  );
  byId("layers").append(
    ...cameras,
    ...robot,
    ...(session.views.length > 0 ? [frames, surroundings] : []),
    ...(session.isTintedByFrame ? [element("span", { className: "faint" }, "Coloured by frame:"), ...tints] : []),
  );
}

function noteAbsentCameras(session: Session, side: Side): void {
  const lacksPose = (_: Camera, index: number) =>
    session.pictures.some(({ camera, sides }) => camera === index && !sides[side].camera);
  const names = session.cameras.filter(lacksPose).map((camera) => camera.name);
  byId("absent").hidden = names.length === 0;
  byId("absent").textContent = `Not drawn, for lack of a pose ${SIDE_NAMES[side]}: ${names.join(", ")}.`;
}

async function main(): Promise<void> {
  const session = embedded<Session>();
  if (!session) throw new Error("This page is empty. rigfit report fills it for a session’s result.");
  addListLink();
  showVerdicts(session);
  arrangeSections(session);

  const robot = await robotOf(session);
  const stage = Stage.create(byId("stage"));
  const outliner = stage && session.links.length > 0 ? new Outliner(stage.renderer, robot) : null;
  const clouds = stage && (await Clouds.create(stage, session, robot));
  if (clouds) addLayers(session, clouds);
  const views = session.cameras.map(
    (camera, index) =>
      new CameraView(
        camera,
        session.pictures.filter((picture) => picture.camera === index),
      ),
  );
  byId("views").append(...views.map((view) => view.figure));

  const frames = [...new Set([...session.views, ...session.pictures].map(({ frame }) => frame))].sort((a, b) => a - b);
  const slider = byId<HTMLInputElement>("frame");
  Object.assign(slider, {
    max: frames.length - 1,
    value: frames.indexOf(session.mainFrame),
    disabled: frames.length === 1,
  });
  const choice = () => [Number(chosen("side")) as Side, present(frames[slider.valueAsNumber])] as const;
  const update = () => {
    const [side, frame] = choice();
    byId("frame-name").textContent = slider.ariaValueText = `frame ${frame}`;
    noteAbsentCameras(session, side);
    const drawn = clouds?.show(side, frame) ?? frame;
    byId("scene-note").textContent =
      drawn === frame ? "" : `The 3D view shows frame ${drawn}, the nearest whose depth is in this report.`;
    for (const view of views) view.show(side, frame, outliner);
  };
  byId("side").addEventListener("change", update);
  slider.addEventListener("input", update);
  byId("layers").addEventListener("change", () => clouds?.show(...choice()));
  addPlayer(byId("play"), slider, update);
  update();
}

attempt(main);
