import { ConeGeometry, Group, MathUtils, Mesh, MeshBasicMaterial, SphereGeometry, Vector3 } from "three";
import { lines } from "../common/stage.ts";
import { type Arm, rod } from "./arm.ts";
import type { Link } from "./robot.ts";
import type { Observed } from "./scene.ts";

export const OBSERVED_COLOUR = "#0a84ff";
export const GRADES = {
  close: { colour: "#14a84b", meaning: "under 2°" },
  doubtful: { colour: "#f2c200", meaning: "2° to 5°" },
  off: { colour: "#e5252a", meaning: "above 5°" },
  unknown: { colour: "#8a93a0", meaning: "not modelled" },
};
export type Grade = keyof typeof GRADES;

/** An observed marker against the model. The figures are absent where the model does not say where it should be. */
export interface Deviation {
  marker: Observed;
  link: string | undefined;
  millimetres?: number;
  degrees?: number;
}

/** Of degrees or millimetres. */
export function gradeOf(error: number | undefined): Grade {
  if (error === undefined) return "unknown";
  if (error < 2) return "close";
  return error <= 5 ? "doubtful" : "off";
}

/** The larger of its two figures. */
export function errorOf({ millimetres, degrees }: Deviation): number | undefined {
  return millimetres === undefined ? undefined : Math.max(millimetres, degrees ?? 0);
}

function arrow(normal: Vector3, length: number, material: MeshBasicMaterial): Mesh {
  const shaft = rod(normal.clone().multiplyScalar(0.7 * length), length / 30, material);
  return shaft.add(new Mesh(new ConeGeometry(length / 10, 0.3 * length, 12).translate(0, 0.85 * length, 0), material));
}

/** The markers as they were triangulated, with their normals. */
export class Observations {
  readonly squares = new Group();
  readonly arrows = new Group();
  private readonly paints = new Map<Observed, MeshBasicMaterial>();

  constructor(markers: Observed[], arrowLength: number) {
    const dot = new Mesh(new SphereGeometry(arrowLength / 16, 8, 6), new MeshBasicMaterial({ color: OBSERVED_COLOUR }));
    for (const marker of markers) {
      const { corners, position, normal } = marker;
      const sides = corners.flatMap((corner, index) => [corner, corners[index + 1] ?? corners[0] ?? corner]);
      this.squares.add(lines(sides, OBSERVED_COLOUR));
      for (const point of corners.length > 0 ? corners : [position])
        this.squares.add(dot.clone().translateOnAxis(point, 1));
      const paint = new MeshBasicMaterial();
      this.paints.set(marker, paint);
      if (normal) this.arrows.add(new Group().add(arrow(normal, arrowLength, paint)).translateOnAxis(position, 1));
    }
  }

  /** Colours each arrow by its angle to the model's normal. */
  compare(arm: Arm, guessed: Set<Link>): Deviation[] {
    return [...this.paints].map(([marker, paint]) => {
      const modelled = arm.markers.get(marker.id);
      const model = modelled && !guessed.has(modelled.link) ? modelled.object : undefined;
      const angle = model && marker.normal?.angleTo(model.getWorldDirection(new Vector3()));
      const degrees = angle === undefined ? undefined : MathUtils.radToDeg(angle);
      paint.color.set(GRADES[gradeOf(degrees)].colour);
      const millimetres = model?.getWorldPosition(new Vector3()).distanceTo(marker.position);
      return { marker, link: modelled?.link.name, millimetres, degrees };
    });
  }
}
