import { byId, counted, element, fixed, present } from "../common/dom.ts";
import { quantile } from "../common/statistics.ts";
import type { Photo, SolvedCamera } from "./scene.ts";
import { Zoom } from "./zoom.ts";

interface Miss {
  id: number;
  pixels: number;
  at: [number, number];
}

let zoom: Zoom | undefined;

function drawn(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** Pixel centres lie on whole numbers, so the photo starts half a pixel before the origin. */
function overlay({ width, height, picture, markers }: Photo, worst?: number): SVGElement {
  const svg = drawn("svg", { viewBox: `-0.5 -0.5 ${width} ${height}`, style: `--letter: ${width / 100}px` });
  if (picture)
    svg.append(
      drawn("image", { href: picture.address, x: -0.5, y: -0.5, width: picture.width, height: picture.height }),
    );
  for (const { id, detected, reprojected } of markers) {
    svg.append(drawn("path", { class: "detected", d: `M${detected.join("L")}Z` }));
    if (reprojected)
      svg.append(drawn("path", { class: "reprojected", d: reprojected.map((corner) => `M${corner}h0`).join("") }));
    const x = detected.reduce((sum, corner) => sum + corner[0], 0) / detected.length;
    const place = { x, y: Math.min(...detected.map((corner) => corner[1])), dy: "-0.4em" };
    svg.append(
      id === worst ? drawn("text", { ...place, class: "worst" }, `${id}, worst`) : drawn("text", place, String(id)),
    );
  }
  return svg;
}

/** How far each corner lies from the model's, the least first. */
function missesOf({ markers }: Photo): Miss[] {
  const misses = markers.flatMap(({ id, detected, reprojected }) =>
    (reprojected ?? []).map(([x, y], corner) => {
      const at = present(detected[corner]);
      return { id, at, pixels: Math.hypot(x - at[0], y - at[1]) };
    }),
  );
  return misses.sort((a, b) => a.pixels - b.pixels);
}

const worstText = ({ id, pixels }: Miss) => `${fixed(pixels, 2)} px at marker ${id}`;

function summary(photo: Photo): string {
  const misses = missesOf(photo);
  const [worst, pixels] = [misses.at(-1), misses.map((miss) => miss.pixels)];
  const figures = worst && `median ${fixed(quantile(pixels, 0.5), 2)} px, worst ${worstText(worst)}`;
  const lack = !photo.picture && "the scene has no photo";
  return [counted(photo.markers.length, "marker"), figures, lack].filter(Boolean).join("; ");
}

function enlarge(photo: Photo): void {
  zoom ??= new Zoom(byId("enlarged-photo"), byId("zoom"));
  const worst = missesOf(photo).at(-1);
  Object.assign(byId("worst"), {
    hidden: !worst,
    textContent: worst && `Show the worst: ${worstText(worst)}`,
    onclick: () => worst && zoom?.closeIn(worst.at[0] / photo.width, worst.at[1] / photo.height),
  });
  byId("enlarged-name").textContent = photo.camera;
  byId("enlarged-photo").replaceChildren(overlay(photo, worst?.id));
  byId<HTMLDialogElement>("enlarged").showModal();
  zoom.reset();
}

export function photoFigure(photo: Photo, camera: SolvedCamera | undefined): HTMLElement {
  const button = { type: "button", className: "photo", ariaLabel: `Enlarge photo ${photo.camera}` } as const;
  return element(
    "figure",
    {},
    element("button", { ...button, onclick: () => enlarge(photo) }, overlay(photo)),
    element(
      "figcaption",
      {},
      element("b", {}, photo.camera),
      " ",
      element("span", { className: "faint" }, summary(photo)),
      camera?.reason && element("p", { className: "notice" }, `Left out: ${camera.reason}`),
    ),
  );
}
