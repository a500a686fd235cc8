import { byId, counted, element, fixed, present } from "../common/dom.ts";
import type { Photo, SolvedCamera } from "./scene.ts";

function drawn(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** Pixel centres lie on whole numbers, so the photo starts half a pixel before the origin. */
function overlay({ width, height, picture, markers }: Photo): SVGElement {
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
    svg.append(drawn("text", { x, y: Math.min(...detected.map((corner) => corner[1])), dy: "-0.4em" }, String(id)));
  }
  return svg;
}

function summary({ markers, picture }: Photo): string {
  const misses = markers
    .flatMap(({ detected, reprojected }) =>
      (reprojected ?? []).map(([x, y], corner) =>
        Math.hypot(x - present(detected[corner])[0], y - present(detected[corner])[1]),
      ),
    )
    .sort((a, b) => a - b);
  const median = misses[Math.floor(misses.length / 2)];
  const figures = median !== undefined && `median ${fixed(median, 2)} px, worst ${fixed(misses.at(-1), 2)} px`;
  return [counted(markers.length, "marker"), figures, !picture && "the scene has no photo"].filter(Boolean).join("; ");
}

/** Zooms about the middle of what is in view. */
function zoomTo(power: number): void {
  const frame = byId("enlarged-photo");
  const x = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
  const y = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
  frame.style.setProperty("--zoom", String(2 ** power));
  frame.scrollTo(x * frame.scrollWidth - frame.clientWidth / 2, y * frame.scrollHeight - frame.clientHeight / 2);
}

function enlarge(photo: Photo): void {
  const zoom = byId<HTMLInputElement>("zoom");
  Object.assign(zoom, { value: 0, oninput: () => zoomTo(zoom.valueAsNumber) });
  byId("enlarged-name").textContent = photo.camera;
  byId("enlarged-photo").replaceChildren(overlay(photo));
  byId<HTMLDialogElement>("enlarged").showModal();
  zoomTo(0);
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
