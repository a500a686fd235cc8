import { Camera, DoubleSide, type Group, MeshBasicMaterial, Scene, type WebGLRenderer, WebGLRenderTarget } from "three";
import type { Grid } from "../common/stage.ts";
import { poseRobot } from "./robot.ts";
import { type Placements, place } from "./session.ts";

const NEAR = 0.02;
const FAR = 100;
const LINE = [0, 255, 102, 255];
const LINE_WIDTH = 2;

/** Draws the robot as a camera would see it, and traces its edge. */
export class Outliner {
  private readonly scene = new Scene();
  private readonly target = new WebGLRenderTarget();
  private readonly renderer: WebGLRenderer;
  private readonly robot: Group;

  constructor(renderer: WebGLRenderer, robot: Group) {
    this.renderer = renderer;
    this.robot = robot.clone();
    this.scene.add(this.robot).overrideMaterial = new MeshBasicMaterial({ side: DoubleSide });
  }

  /** Null if none of the outline falls within the picture. */
  trace(grid: Grid, placements: Placements): ImageData | null {
    const { width, height } = grid;
    const silhouette = this.silhouette(grid, placements);
    const covers = (x: number, y: number) => silhouette[4 * ((height - 1 - y) * width + x)] !== 0;
    const outline = new ImageData(width, height);
    let isEmpty = true;
    const reach = LINE_WIDTH / 2;
    for (let y = reach; y < height - reach; ++y) {
      for (let x = reach; x < width - reach; ++x) {
        const isEdge = covers(x - reach, y) !== covers(x + reach, y) || covers(x, y - reach) !== covers(x, y + reach);
        if (isEdge) outline.data.set(LINE, 4 * (y * width + x));
        isEmpty &&= !isEdge;
      }
    }
    return isEmpty ? null : outline;
  }

  /** Four bytes a pixel, from the bottom row up. */
  private silhouette({ width, height, lens }: Grid, placements: Placements): Uint8Array {
    const [fx, fy, cx, cy] = lens;
    const across = (x: number) => ((x - 0.5 - cx) / fx) * NEAR;
    const up = (y: number) => ((cy + 0.5 - y) / fy) * NEAR;
    const camera = new Camera();
    camera.projectionMatrix.makePerspective(across(0), across(width), up(0), up(height), NEAR, FAR);
    place(camera, placements.camera);
    camera.rotateX(Math.PI); // three.js looks along -z with y up
    poseRobot(this.robot, placements.links);

    const pixels = new Uint8Array(4 * width * height);
    this.target.setSize(width, height);
    this.renderer.setRenderTarget(this.target);
    this.renderer.render(this.scene, camera);
    this.renderer.readRenderTargetPixels(this.target, 0, 0, width, height, pixels);
    this.renderer.setRenderTarget(null);
    return pixels;
  }
}
