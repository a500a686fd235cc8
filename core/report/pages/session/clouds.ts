import {
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  Group,
  type Object3D,
  Plane,
  Points,
  PointsMaterial,
  Vector3,
} from "three";
import { unpack } from "../common/data.ts";
import { present } from "../common/dom.ts";
import { floor, frustum, type Grid, type Stage } from "../common/stage.ts";
import { poseRobot } from "./robot.ts";
import { nearest, type Picture, place, type Session, type Side, type View } from "./session.ts";

/** In the camera's frame. Surfaces that face the camera are brighter, which gives the cloud its shape. */
function cloudOf({ width, height, lens }: Grid, depthAt: (cell: number) => number, colour: Color): BufferGeometry {
  const [fx, fy, cx, cy] = lens;
  const positions: number[] = [];
  const colours: number[] = [];
  for (let cell = 0; cell < width * height; ++cell) {
    const z = depthAt(cell);
    if (z === 0) continue;
    positions.push((((cell % width) - cx) / fx) * z, ((Math.floor(cell / width) - cy) / fy) * z, z);
    const slope = (step: number, focal: number) =>
      (((depthAt(cell + step) || z) - (depthAt(cell - step) || z)) * focal) / (2 * z);
    const light = 0.45 + 0.75 / Math.hypot(1, slope(1, fx), slope(width, fy));
    colours.push(colour.r * light, colour.g * light, colour.b * light);
  }
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("color", new Float32BufferAttribute(colours, 3));
}

interface DrawnView {
  view: View;
  holder: Group;
  clouds: Points[];
}

interface DrawnCamera {
  index: number;
  shown: (View | Picture)[];
  frustum: Object3D;
}

/** The clouds, the frusta and the robot in 3D. */
export class Clouds {
  readonly shown = { cameras: new Set<number>(), robot: true, otherFrames: false, surroundings: false };
  private readonly drawn: DrawnView[] = [];
  private readonly cameras: DrawnCamera[] = [];
  private readonly stage: Stage;
  private readonly robot: Group;
  private readonly material = new PointsMaterial({ size: 2, sizeAttenuation: false, vertexColors: true });
  /** A box around the workspace. Walls outside it would hide what matters. */
  private readonly fence: Plane[];

  private constructor(stage: Stage, robot: Group, centre: Vector3, radius: number) {
    const sides = [0, 1, 2].flatMap((axis) => [-1, 1].map((sign) => new Vector3().setComponent(axis, sign)));
    this.fence = sides.map((inward) => new Plane(inward, radius).translate(centre));
    stage.renderer.localClippingEnabled = true;
    stage.scene.add(robot, floor(centre, radius));

    this.stage = stage;
    this.robot = robot;
  }

  static async create(stage: Stage, session: Session, robot: Group): Promise<Clouds> {
    const centre = new Vector3().fromArray(session.centre);
    const clouds = new Clouds(stage, robot, centre, session.radius);
    const placements = [...session.views, ...session.pictures].map(
      ({ sides: [before, after] }) => after.camera ?? before.camera,
    );
    stage.focus(
      centre,
      session.radius,
      placements.flatMap((own) => (own ? new Vector3().fromArray(own) : [])),
    );
    for (const view of session.views) await clouds.add(session, view);
    for (const index of session.cameras.keys()) clouds.addCamera(session, index);
    return clouds;
  }

  /** Returns the frame that it shows, which is the nearest with depth if there is any. */
  show(side: Side, wanted: number): number {
    const views = this.drawn.map(({ view }) => view);
    const { frame, sides } = present(
      nearest(views.length > 0 ? views : this.cameras.flatMap(({ shown }) => shown), wanted),
    );
    for (const { view, holder, clouds } of this.drawn) {
      const isWanted = this.shown.cameras.has(view.camera) && (view.frame === frame || this.shown.otherFrames);
      place(holder, isWanted ? view.sides[side].camera : null);
      for (const [index, cloud] of clouds.entries()) cloud.visible = index === side;
    }
    for (const { index, shown, frustum } of this.cameras) {
      place(frustum, this.shown.cameras.has(index) ? nearest(shown, frame)?.sides[side].camera : null);
    }
    poseRobot(this.robot, sides[side].links);
    this.robot.visible = this.shown.robot;
    this.material.clippingPlanes = this.shown.surroundings ? null : this.fence;
    this.stage.draw();
    return frame;
  }

  private async add(session: Session, view: View): Promise<void> {
    const depth = new Int16Array(await unpack(view.depth));
    const correction = new Int16Array(await unpack(view.correction));
    const clouds = [0, 1].map((side) => {
      const depthAt = (cell: number) => ((depth[cell] ?? 0) + side * (correction[cell] ?? 0)) * session.depthUnit;
      return new Points(cloudOf(view.cells, depthAt, new Color(view.colour)), this.material);
    });
    const holder = new Group().add(...clouds);
    this.stage.scene.add(holder);
    this.drawn.push({ view, holder, clouds });
  }

  private addCamera(session: Session, index: number): void {
    const { name, colour } = present(session.cameras[index]);
    const views = session.views.filter(({ camera }) => camera === index);
    const pictures = session.pictures.filter(({ camera }) => camera === index);
    const grid = views[0]?.cells ?? pictures[0]?.sides[1].grid;
    if (!grid) return;
    const outline = frustum(name, grid, session.radius / 10, colour);
    this.stage.scene.add(outline);
    this.cameras.push({ index, shown: [...views, ...pictures], frustum: outline });
    this.shown.cameras.add(index);
  }
}
