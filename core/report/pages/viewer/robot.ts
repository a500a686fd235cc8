// robot.json, as docs/marker-formats.md defines it. Lengths become millimetres and angles radians.
// The page opens a dropped robot.json with no program behind it, so it reads what it draws itself; rigfit checks the rest.
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";
import type { Value } from "./value.ts";

export interface Unit {
  name: string;
  size: number;
}

export interface Variable {
  name: string;
  isLinear: boolean;
  unit: Unit;
  lower: number;
  upper: number;
}

export interface Marker {
  id: number;
  size: number;
  linkFromMarker: Matrix4;
  isSpinKnown: boolean;
}

export interface Link {
  name: string;
  parent: Link | undefined;
  parentFromJoint: Matrix4;
  joint?: { variable: Variable; axis: Vector3 };
  markers: Marker[];
  boxes: { size: Vector3; centre: Vector3 }[];
}

export interface Robot {
  /** Each after its parent. */
  links: Link[];
  variables: Variable[];
}

const MAX_LINKS = 256;
const LENGTHS: [RegExp, Unit][] = [
  [/^(mm|millimet(re|er))s?$/i, { name: "mm", size: 1 }],
  [/^(cm|centimet(re|er))s?$/i, { name: "cm", size: 10 }],
  [/^(m|met(re|er))s?$/i, { name: "m", size: 1000 }],
];
const ANGLES: [RegExp, Unit][] = [
  [/^deg(ree)?s?$/i, { name: "deg", size: MathUtils.DEG2RAD }],
  [/^rad(ian)?s?$/i, { name: "rad", size: 1 }],
];

export function readUnit(name: Value, isLinear: boolean): Unit {
  const units = isLinear ? LENGTHS : ANGLES;
  const found = units.find(([spelling]) => spelling.test(name.text()));
  return found?.[1] ?? name.fail(`is none of ${units.map(([, unit]) => unit.name).join(", ")}`);
}

/** The shortest turn from +z to the normal; half a turn about x for -z. */
function facing(normal: Vector3): Matrix4 {
  const axis = new Vector3(0, 0, 1).cross(normal);
  const sine = axis.length();
  return new Matrix4().makeRotationAxis(
    sine > 1e-9 ? axis.normalize() : new Vector3(1, 0, 0),
    Math.atan2(sine, normal.z),
  );
}

class Reader {
  readonly robot: Robot = { links: [], variables: [] };
  private readonly file: Value;
  private readonly length: Unit;
  private readonly angle: Unit;

  constructor(file: Value) {
    this.file = file;
    this.length = readUnit(file.get("units").get("length"), true);
    this.angle = readUnit(file.get("units").get("rotation"), false);
  }

  addLink(input: Value, parent: Link | undefined): void {
    const link: Link = {
      name: input.key,
      parent,
      parentFromJoint: this.pose(input, "mountPosition", "mountRotation"),
      markers: input.list("markers").map((marker) => this.marker(marker)),
      boxes: input.list("boxes").map((box) => ({
        size: this.point(box.get("size")),
        centre: this.point(box.find("centre") ?? box.find("center")),
      })),
    };
    this.robot.links.push(link);
    const joint = input.find("jointToParent");
    if (!joint) return;
    link.parentFromJoint.multiply(this.pose(joint, "origin", "rotation"));
    const type = joint.get("type").text().toLowerCase();
    if (type === "fixed") return;
    if (type !== "revolute" && type !== "linear") joint.get("type").fail("is none of revolute, linear, fixed");
    link.joint = { variable: this.variable(joint, type === "linear"), axis: joint.get("axis").direction() };
  }

  private point(input: Value | undefined): Vector3 {
    return input?.vector().multiplyScalar(this.length.size) ?? new Vector3();
  }

  private pose(input: Value, shift: string, turn: string): Matrix4 {
    const angles = input.find(turn)?.vector().multiplyScalar(this.angle.size) ?? new Vector3();
    const rotation = new Quaternion().setFromEuler(new Euler().setFromVector3(angles, "ZYX"));
    return new Matrix4().compose(this.point(input.find(shift)), rotation, new Vector3(1, 1, 1));
  }

  private marker(input: Value): Marker {
    const spin = input.find("spin");
    return {
      id: input.get("id").number(),
      size: (input.find("size") ?? this.file.get("vision_config").get("MarkerSize")).number() * this.length.size,
      linkFromMarker: facing(input.get("normal").direction())
        .multiply(new Matrix4().makeRotationZ((spin?.number() ?? 0) * this.angle.size))
        .setPosition(this.point(input.get("position"))),
      isSpinKnown: Boolean(spin),
    };
  }

  private variable(joint: Value, isLinear: boolean): Variable {
    const name = joint.get("variable").text();
    let variable = this.robot.variables.find((known) => known.name === name);
    if (!variable) {
      variable = { name, isLinear, unit: isLinear ? this.length : this.angle, lower: -Infinity, upper: Infinity };
      this.robot.variables.push(variable);
    }
    const [lower = -Infinity, upper = Infinity] = joint.find("limits")?.numbers(2) ?? [];
    variable.lower = Math.max(variable.lower, lower * variable.unit.size);
    variable.upper = Math.min(variable.upper, upper * variable.unit.size);
    return variable;
  }
}

export function readRobot(file: Value): Robot {
  const reader = new Reader(file);
  const waiting = file.get("links").members();
  if (waiting.length === 0 || waiting.length > MAX_LINKS) file.get("links").fail(`must be 1 to ${MAX_LINKS}`);
  const parentOf = (link: Value) => reader.robot.links.find(({ name }) => name === link.find("parent")?.text());
  while (waiting[0]) {
    const next =
      waiting.find((link) => !link.find("parent") || parentOf(link)) ??
      waiting[0].get("parent").fail("does not lead to the root");
    reader.addLink(next, parentOf(next));
    waiting.splice(waiting.indexOf(next), 1);
  }
  return reader.robot;
}

export function parentFromLink({ parentFromJoint, joint }: Link, values: Map<Variable, number>): Matrix4 {
  if (!joint) return parentFromJoint;
  const value = values.get(joint.variable) ?? 0;
  const motion = joint.variable.isLinear
    ? new Matrix4().makeTranslation(joint.axis.clone().multiplyScalar(value))
    : new Matrix4().makeRotationAxis(joint.axis, value);
  return motion.premultiply(parentFromJoint);
}
