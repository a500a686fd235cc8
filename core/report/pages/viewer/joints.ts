import { MathUtils } from "three";
import { badge, element, fixed } from "../common/dom.ts";
import type { Variable } from "./robot.ts";
import type { SolvedJoint } from "./scene.ts";

const UNLIMITED_TRAVEL = 500; // millimetres each way

/** A joint's result, and a slider and a field that move it. Nothing in its row changes size when it moves. */
export class JointControl {
  readonly row: HTMLElement;
  readonly variable: Variable;
  private readonly solved: SolvedJoint | undefined;
  private readonly slider = element("input", { type: "range", step: "any" });
  private readonly field = element("input", { type: "number", step: "any" });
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
      oninput: () => {
        this.move(this.slider.valueAsNumber * variable.unit.size);
        this.fillField();
      },
    });
    Object.assign(this.field, {
      ariaLabel: `${variable.name} in ${variable.unit.name}`,
      oninput: () => this.takeTyped(),
      onchange: () => this.fillField(),
    });
    this.row = element(
      "div",
      { className: "joint" },
      element(
        "div",
        { className: "row" },
        element("b", {}, variable.name),
        solved && badge(solved.confidence),
        solved && element("output", {}, this.solvedText(solved)),
      ),
      element("div", { className: "controls" }, this.slider, this.field, variable.unit.name),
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
    this.move(undefined);
    this.fillField();
  }

  private takeTyped(): void {
    const { unit, lower, upper } = this.variable;
    const typed = this.field.valueAsNumber * unit.size;
    if (!Number.isFinite(typed)) return;
    this.move(MathUtils.clamp(typed, Math.min(lower, this.start), Math.max(upper, this.start)));
  }

  private move(moved: number | undefined): void {
    this.moved = moved;
    this.slider.valueAsNumber = this.value / this.variable.unit.size;
    this.row.classList.toggle("moved", this.isMoved);
  }

  private fillField(): void {
    this.field.value = this.isUnknown ? "" : this.figure(this.value);
  }

  private figure(value: number): string {
    const { name, size } = this.variable.unit;
    return fixed(value / size, name === "mm" || name === "deg" ? 3 : 6);
  }

  private solvedText({ value, sigma }: SolvedJoint): string {
    if (value === undefined) return "unknown";
    const { name } = this.variable.unit;
    const spread = sigma === undefined ? "" : ` ± ${this.figure(sigma)}`;
    return this.figure(value) + spread + (name === "deg" ? "°" : ` ${name}`);
  }
}
