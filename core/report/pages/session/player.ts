const STEP_MS = 200;

/** Makes a button step a slider round and round, until it is pressed again or the slider is moved. */
export function addPlayer(button: HTMLButtonElement, slider: HTMLInputElement, update: () => void): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const step = () => {
    slider.valueAsNumber = (slider.valueAsNumber + 1) % (Number(slider.max) + 1);
    update();
    timer = setTimeout(step, STEP_MS);
    button.textContent = "Pause";
  };
  const stop = () => {
    clearTimeout(timer);
    timer = undefined;
    button.textContent = "Play";
  };
  button.disabled = slider.disabled;
  button.addEventListener("click", () => (timer === undefined ? step() : stop()));
  slider.addEventListener("input", stop);
}
