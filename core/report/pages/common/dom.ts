// Names and reasons are the users' own text. Everything here puts strings into the page as text, never as markup.

type Child = Node | string | null | undefined | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node;
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return present(document.getElementById(id)) as Kind;
}

export function present<T>(value: T | null | undefined): T {
  if (value === null || value === undefined) throw new Error("a part of the page is missing");
  return value;
}

export function swatch(colour: string): HTMLElement {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

export function badge(word: string): HTMLElement {
  const node = element("span", { className: "badge" }, word);
  node.dataset.word = word;
  return node;
}

export function checkbox(checked: boolean, changed: (checked: boolean) => void, ...label: Child[]): HTMLElement {
  const box = element("input", { type: "checkbox", checked, onchange: () => changed(box.checked) });
  return element("label", {}, box, ...label);
}

/** The value of the radio button that is checked within an element. */
export function chosen(id: string): string {
  return present(byId(id).querySelector<HTMLInputElement>("input:checked")).value;
}

export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

export function fixed(value: number | null | undefined, decimals: number): string {
  if (value === null || value === undefined || Number.isNaN(value)) return "–";
  return value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs a page's work, and tells the reader if it fails. */
export async function attempt(work: () => void | Promise<void>): Promise<void> {
  try {
    byId("fault").hidden = true;
    await work();
  } catch (error) {
    byId("fault").textContent = error instanceof Error ? error.message : String(error);
    byId("fault").hidden = false;
    byId("fault").scrollIntoView({ block: "nearest" });
  }
}
