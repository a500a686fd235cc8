import { MathUtils } from "three";
import { badge, element, fixed } from "../common/dom.ts";
import type { Variable } from "./robot.ts";
import type { SolvedJoint } from "./scene.ts";

const UNLIMITED_TRAVEL = 500; // millimetres each way

/** A joint's result, and a slider that moves it. */
export class JointControl {
  readonly row: HTMLElement;
  readonly variable: Variable;
  private readonly solved: SolvedJoint | undefined;
  private readonly slider = element("input", { type: "range", step: "any" });
  private readonly output = element("output");
  private readonly start: number;
  private moved: number | undefined;

  constructor(variable: Variable, solved: SolvedJoint | undefined) {
    this.variable = variable;
    this.solved = solved;
    this.start = solved?.value ?? MathUtils.clamp(0, variable.lower, variable.upper);
    const reach = variable.isLinear ? Math.abs(this.start) + UNLIMITED_TRAVEL : Math.PI;
    const end = (limit: number, otherwise: number) => (Number.isFinite(limit) ? limit : otherwise);
    Object.assign(this.slider, {
      min: Math.min(end(variable.lower, -reach), this.start) / variable.unit.size,
      max: Math.max(end(variable.upper, reach), this.start) / variable.unit.size,
      ariaLabel: variable.name,
      oninput: () => this.show(this.slider.valueAsNumber * variable.unit.size),
    });
    this.row = element(
      "div",
      { className: "joint" },
      element(
        "div",
        { className: "row" },
        element("b", {}, variable.name),
        solved && badge(solved.confidence),
        this.output,
      ),
      this.slider,
      solved?.reason && element("p", { className: "faint" }, solved.reason),
    );
    this.reset();
  }

  get value(): number {
    return this.moved ?? this.start;
  }

  get isMoved(): boolean {
    return this.moved !== undefined;
  }

  /** The result gives no value, and the reader has not tried one. */
  get isUnknown(): boolean {
    return this.solved !== undefined && this.solved.value === undefined && !this.isMoved;
  }

  reset(): void {
    this.slider.valueAsNumber = this.start / this.variable.unit.size;
    this.show(undefined);
  }

  private show(moved: number | undefined): void {
    this.moved = moved;
    const { name, size } = this.variable.unit;
    const figure = (value: number) => fixed(value / size, name === "mm" || name === "deg" ? 3 : 6);
    const unit = name === "deg" ? "°" : ` ${name}`;
    const { value, sigma } = this.solved ?? {};
    const spread = !this.isMoved && sigma !== undefined ? ` ± ${figure(sigma)}` : "";
    let text = figure(this.value) + spread + unit;
    if (this.isUnknown) text = "unknown";
    if (this.isMoved && this.solved) text += value === undefined ? ", not solved" : `, solved ${figure(value)}${unit}`;

    this.output.textContent = text;
    this.row.classList.toggle("moved", this.isMoved);
  }
}
