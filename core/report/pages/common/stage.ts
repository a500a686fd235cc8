import {
  BufferGeometry,
  DirectionalLight,
  GridHelper,
  HemisphereLight,
  LineBasicMaterial,
  LineSegments,
  MathUtils,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { CSS2DObject, CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { element } from "./dom.ts";

/** A picture's size and its fx, fy, cx and cy, with pixel centres on whole numbers. */
export interface Grid {
  width: number;
  height: number;
  lens: [number, number, number, number];
}

const FIELD_OF_VIEW = 30;
const DIRECTIONS = {
  Top: new Vector3(0, -0.001, 1),
  Front: new Vector3(1, 0, 0),
  Side: new Vector3(0, -1, 0),
};

/** A 3D view with z up, that the reader can turn. It draws only when something has changed. */
export class Stage {
  readonly scene = new Scene();
  readonly renderer: WebGLRenderer;
  private readonly labels = new CSS2DRenderer();
  private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls: OrbitControls;
  private centre = new Vector3();
  private radius = 1;
  private reach = 1;
  private angled = new Vector3();
  private isDue = false;

  /** Null, with a note in its place, where the browser has no WebGL: the rest of the page works without. */
  static create(host: HTMLElement): Stage | null {
    const canvas = element("canvas");
    const context = canvas.getContext("webgl2", { alpha: true, antialias: true, preserveDrawingBuffer: true });
    if (context) return new Stage(host, new WebGLRenderer({ canvas, context, alpha: true }));
    host.classList.add("lacking");
    host.append("The 3D view needs WebGL, which this browser does not offer.");
    return null;
  }

  private constructor(host: HTMLElement, renderer: WebGLRenderer) {
    this.renderer = renderer;
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.camera.up.set(0, 0, 1);
    this.controls = new OrbitControls(this.camera, renderer.domElement);
    this.controls.addEventListener("change", () => this.draw());
    renderer.domElement.addEventListener("webglcontextrestored", () => this.draw());

    const sky = new HemisphereLight(0xffffff, 0x707070, 1.7);
    sky.position.set(0, 0, 1);
    const lamp = new DirectionalLight(0xffffff, 1.3);
    lamp.position.set(0.3, 0.5, 0);
    lamp.target.position.set(0, 0, -1);
    this.scene.add(sky, this.camera.add(lamp, lamp.target));

    const button = (name: string, onclick: () => void) => element("button", { type: "button", onclick }, name);
    const buttons = [
      button("Near", () => this.lookFrom(this.angled)),
      button("Wide", () => this.lookFrom(this.angled, this.reach)),
      ...Object.entries(DIRECTIONS).map(([name, direction]) => button(name, () => this.lookFrom(direction))),
    ];
    this.labels.domElement.className = "labels";
    host.append(renderer.domElement, this.labels.domElement, element("div", { className: "aspects" }, ...buttons));
    this.resize(host);
    new ResizeObserver(() => this.resize(host)).observe(host);
  }

  /** Brings a ball into view, from beside the cameras, whose side of it is the one that was seen. */
  focus(centre: Vector3, radius: number, cameras: Vector3[]): void {
    const offsets = cameras.map((camera) => camera.clone().sub(centre));
    const toCameras = offsets.reduce((sum, offset) => sum.add(offset), new Vector3());
    const azimuth = Math.atan2(toCameras.y, toCameras.x) + Math.PI / 4;
    this.angled = new Vector3(Math.cos(azimuth), Math.sin(azimuth), 0.5);
    this.reach = 1.15 * Math.max(1.5 * radius, ...offsets.map((offset) => offset.length()));
    this.centre = centre;
    this.radius = radius;
    this.lookFrom(this.angled);
  }

  draw(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      const distance = this.controls.getDistance();
      this.camera.near = distance / 50;
      this.camera.far = distance + 50 * this.radius;
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
      this.labels.render(this.scene, this.camera);
    });
  }

  private lookFrom(direction: Vector3, radius = this.radius): void {
    const distance = radius / Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) / Math.min(1, this.camera.aspect);
    this.camera.position.copy(direction).setLength(distance).add(this.centre);
    this.controls.target.copy(this.centre);
    this.controls.update();
    this.draw();
  }

  private resize({ clientWidth: width, clientHeight: height }: HTMLElement): void {
    const size = this.labels.getSize();
    if (width === 0 || height === 0 || (size.width === width && size.height === height)) return;
    this.renderer.setSize(width, height, false);
    this.labels.setSize(width, height);
    this.camera.aspect = width / height;
    this.draw();
  }
}

export function label(text: string): CSS2DObject {
  const object = new CSS2DObject(element("span", { className: "label" }, text));
  object.center.set(0.5, 1.4);
  return object;
}

export function lines(ends: Vector3[], colour: string): LineSegments<BufferGeometry, LineBasicMaterial> {
  return new LineSegments(new BufferGeometry().setFromPoints(ends), new LineBasicMaterial({ color: colour }));
}

/** A camera that looks along +z with y down. A peak marks the top of its picture. */
export function frustum(name: string, { width, height, lens }: Grid, depth: number, colour: string): LineSegments {
  const [fx, fy, cx, cy] = lens;
  const at = (x: number, y: number) => new Vector3((x - cx) / fx, (y - cy) / fy, 1).multiplyScalar(depth);
  const [a, b, c, d] = [at(0, 0), at(width, 0), at(width, height), at(0, height)];
  const [eye, peak] = [new Vector3(), at(width / 2, -height / 4)];
  return lines([eye, a, eye, b, eye, c, eye, d, a, b, b, c, c, d, d, a, a, peak, peak, b], colour).add(label(name));
}

/** The plane z = 0 around a point, with lines at round distances. */
export function floor(centre: Vector3, radius: number): GridHelper {
  const spacing = 10 ** Math.round(Math.log10(radius / 6));
  const lineCount = 2 * Math.ceil(radius / spacing);
  const grid = new GridHelper(lineCount * spacing, lineCount, 0x888888, 0x888888);
  Object.assign(grid.material, { transparent: true, opacity: 0.2, depthWrite: false });
  grid
    .rotateX(Math.PI / 2)
    .position.set(centre.x, centre.y, 0)
    .divideScalar(spacing)
    .round()
    .multiplyScalar(spacing);
  return grid;
}
