import { BufferAttribute, BufferGeometry, DoubleSide, Group, Mesh, MeshLambertMaterial } from "three";
import { unpack } from "../common/data.ts";
import { type Placement, place, type Session } from "./session.ts";

/** A group with one child for each link. */
export async function robotOf(session: Session): Promise<Group> {
  // Exported meshes often have their corners in the wrong order, so both sides are drawn.
  const material = new MeshLambertMaterial({ color: 0xb4b9c2, flatShading: true, side: DoubleSide });
  const robot = new Group();
  for (const link of session.links) {
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(await unpack(link.vertices)), 3))
      .setIndex(new BufferAttribute(new Uint32Array(await unpack(link.triangles)), 1));
    robot.add(new Mesh(geometry, material));
  }
  return robot;
}

export function poseRobot(robot: Group, links: Placement[]): void {
  for (const [index, link] of robot.children.entries()) place(link, links[index]);
}
