import { element, present, swatch } from "../common/dom.ts";
import type { Outliner } from "./outline.ts";
import { type Camera, SIDE_NAMES, type Side, type View } from "./session.ts";

/** One camera's picture or depth, with the robot's outline over it. */
export class CameraView {
  readonly figure: HTMLElement;
  private readonly image = element("img");
  private readonly canvas = element("canvas");
  private readonly note = element("span", { className: "faint" });
  private readonly views: View[];

  constructor(camera: Camera, views: View[]) {
    this.views = views;
    this.image.alt = `What ${camera.name} sees`;
    this.figure = element(
      "figure",
      {},
      element("div", { className: "view" }, this.image, this.canvas),
      element("figcaption", {}, swatch(camera.colour), camera.name, " ", this.note),
    );
  }

  show(side: Side, frame: number, outliner: Outliner | null): void {
    const view = this.views.find((own) => own.frame === frame);
    const placements = view?.sides[side];
    this.image.hidden = !view;
    this.canvas.hidden = !placements?.camera || !outliner;
    if (!view || !placements) {
      this.note.textContent = this.views.length > 0 ? "has no depth in this frame" : "has no depth";
      return;
    }
    const caveat = view.isBeyondBump && side === 1 ? "was bumped; its pose is not for this frame" : "";
    this.note.textContent = placements.camera ? caveat : `has no pose ${SIDE_NAMES[side]}`;
    this.image.src = view.pictureAddress;
    if (!placements.camera || !outliner) return;
    Object.assign(this.canvas, { width: view.picture.width, height: view.picture.height });
    present(this.canvas.getContext("2d")).putImageData(outliner.trace(view.picture, placements), 0, 0);
  }
}
