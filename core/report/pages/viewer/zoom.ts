const WHEEL_PIXELS_TO_DOUBLE = 200;
const LINE_PIXELS = 16;
const CLOSE_UP = 3;

/** Zooms and moves a picture in a frame that scrolls. The slider holds the power of two by which it is enlarged. */
export class Zoom {
  private readonly frame: HTMLElement;
  private readonly slider: HTMLInputElement;

  constructor(frame: HTMLElement, slider: HTMLInputElement) {
    this.frame = frame;
    this.slider = slider;
    slider.addEventListener("input", () => this.zoomAbout(slider.valueAsNumber, this.middle()));
    frame.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.drag(event));
  }

  reset(): void {
    this.place(0, [0, 0], this.middle());
  }

  /** On a point, given in shares of the picture's width and height. */
  closeIn(x: number, y: number): void {
    this.place(CLOSE_UP, [x, y], this.middle());
  }

  private middle(): [number, number] {
    const { left, top } = this.frame.getBoundingClientRect();
    return [left + this.frame.clientWidth / 2, top + this.frame.clientHeight / 2];
  }

  private picture(): DOMRect {
    return (this.frame.firstElementChild ?? this.frame).getBoundingClientRect();
  }

  private turnWheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
    this.zoomAbout(this.slider.valueAsNumber - pixels / WHEEL_PIXELS_TO_DOUBLE, [event.clientX, event.clientY]);
  }

  private zoomAbout(power: number, [x, y]: [number, number]): void {
    const { left, top, width, height } = this.picture();
    this.place(power, [(x - left) / width, (y - top) / height], [x, y]);
  }

  /** Brings a point of the picture to a point of the window. */
  private place(power: number, share: [number, number], [x, y]: [number, number]): void {
    this.slider.valueAsNumber = power; // which keeps it in range
    this.frame.style.setProperty("--zoom", String(2 ** this.slider.valueAsNumber));
    const { left, top, width, height } = this.picture();
    this.frame.scrollBy(left + share[0] * width - x, top + share[1] * height - y);
  }

  /** A finger scrolls the frame by itself, and so do its scroll bars. */
  private drag(start: PointerEvent): void {
    if (start.pointerType === "touch" || start.button !== 0 || start.target === this.frame) return;
    start.preventDefault();
    const { frame } = this;
    const [x, y] = [frame.scrollLeft + start.clientX, frame.scrollTop + start.clientY];
    frame.setPointerCapture(start.pointerId);
    frame.onpointermove = ({ clientX, clientY }) => frame.scrollTo(x - clientX, y - clientY);
    frame.addEventListener("lostpointercapture", () => Object.assign(frame, { onpointermove: null }), { once: true });
  }
}
