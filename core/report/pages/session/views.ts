import { element, present, swatch } from "../common/dom.ts";
import type { Outliner } from "./outline.ts";
import { type Camera, nearest, type Picture, type Side } from "./session.ts";

const NO_POSE = ["had no stored pose, so there is nothing to draw before", "has no pose after"] as const;

/** One camera's picture or depth, with the robot's outline over it. */
export class CameraView {
  readonly figure: HTMLElement;
  private readonly image = element("img", { decoding: "sync" });
  private readonly canvas = element("canvas");
  private readonly note = element("span", { className: "faint" });
  private readonly pictures: Picture[];

  constructor(camera: Camera, pictures: Picture[]) {
    this.pictures = pictures;
    this.image.alt = `What ${camera.name} sees`;
    this.figure = element(
      "figure",
      {},
      element("div", { className: "view" }, this.image, this.canvas),
      element("figcaption", {}, swatch(camera.colour), camera.name, " ", this.note),
    );
  }

  show(side: Side, frame: number, outliner: Outliner | null): void {
    const picture = nearest(this.pictures, frame);
    this.image.hidden = !picture;
    this.canvas.hidden = true;
    if (!picture) {
      this.note.textContent = "has neither pictures nor depth that can be read";
      return;
    }
    this.image.src = picture.address;
    const placements = picture.sides[side];
    const outline = placements.camera && outliner?.trace(placements.grid, placements);
    if (outline) {
      Object.assign(this.canvas, { width: outline.width, height: outline.height, hidden: false });
      present(this.canvas.getContext("2d")).putImageData(outline, 0, 0);
    }
    const notes = [
      picture.frame !== frame && `shows frame ${picture.frame}, its nearest in this report`,
      !placements.camera && NO_POSE[side],
      placements.camera && picture.isBeyondBump && side === 1 && "was bumped; its pose is not for this frame",
      placements.camera && outline === null && "the robot’s outline lies outside the picture",
    ];
    this.note.textContent = notes.filter(Boolean).join("; ");
  }
}
