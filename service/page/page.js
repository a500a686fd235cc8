"use strict";

const element = (id) => document.getElementById(id);

// Causes and paths are the users' own text, so they are only ever set as text.
function fillTable(id, rows) {
  element(id).replaceChildren();
  for (const cells of rows) {
    const row = element(id).insertRow();
    for (const cell of cells) row.insertCell().textContent = cell;
  }
}

function pace(status, left) {
  if (left === 0) return "No job is waiting.";
  if (status.seconds_left === null) return "No job has ended lately.";
  const minutes = status.seconds_left / 60;
  const time = minutes < 100 ? `${Math.ceil(minutes)} min` : `${(minutes / 60).toFixed(1)} h`;
  return `${status.jobs_per_second.toFixed(1)} jobs a second, about ${time} left.`;
}

function show(status) {
  const { counts } = status;
  for (const [state, count] of Object.entries(counts)) element(state).textContent = count.toLocaleString();
  element("untrusted").textContent = status.done_untrusted.toLocaleString();
  const [ended, left] = [counts.done + counts.failed, counts.queued + counts.running];
  element("bar").value = ended / Math.max(1, ended + left);
  element("pace").textContent = pace(status, left);
  fillTable(
    "devices",
    status.devices.map((device) => [device.name, device.workers, device.fault ?? "in use"]),
  );
  fillTable(
    "failures",
    status.failures.map((f) => [f.count, f.cause, `job ${f.example_job}, ${f.example_input}`]),
  );
  element("trouble").hidden = status.failures.length === 0;
}

let shown = "";

async function refresh() {
  try {
    const text = await (await fetch("status.json")).text();
    if (text !== shown) show(JSON.parse(text)); // redrawing would drop the reader's selection
    shown = text;
    element("lost").hidden = true;
  } catch {
    element("lost").hidden = false;
  }
  setTimeout(refresh, 2000);
}

refresh();
