"use strict";

const element = (id) => document.getElementById(id);

// Causes and paths are the users' own text, so they are only ever set as text. Text that stays is left alone, so that
// the reader's selection stays too.
function setText(node, text) {
  if (node.textContent !== String(text)) node.textContent = text;
}

// A row is known by one of its cells, since counts change and causes change places.
function fillTable(id, keyColumn, rows) {
  const body = element(id);
  const old = new Map([...body.rows].map((row) => [row.cells[keyColumn].textContent, row]));
  const wanted = rows.map((cells) => {
    const row = old.get(cells[keyColumn]) ?? document.createElement("tr");
    for (const [column, text] of cells.entries()) setText(row.cells[column] ?? row.insertCell(), text);
    return row;
  });
  for (const row of old.values()) if (!wanted.includes(row)) row.remove();
  // Moving a row would drop a selection in it, so none moves while there is one.
  const isInOrder = wanted.every((row, index) => row === body.rows[index]);
  const isSelected = !getSelection().isCollapsed;
  if (!isInOrder) body.append(...wanted.filter((row) => !isSelected || !row.isConnected));
}

function pace(status, left) {
  if (left === 0) return "No job is waiting.";
  if (!status.served || status.stalls.length > 0) return "Jobs are waiting.";
  if (status.seconds_left === null) return "No job has ended lately.";
  const seconds = status.seconds_left;
  const long = seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
  return `${status.jobs_per_second.toFixed(1)} jobs a second, about ${seconds < 100 ? `${seconds} s` : long} left.`;
}

function show(status) {
  const { counts } = status;
  for (const [state, count] of Object.entries(counts)) setText(element(state), count.toLocaleString());
  setText(element("untrusted"), status.done_untrusted.toLocaleString());
  const [ended, left] = [counts.done + counts.failed, counts.queued + counts.running];
  element("bar").value = ended / Math.max(1, ended + left);
  setText(element("pace"), pace(status, left));
  const tables = [
    ["stalls", 0, status.stalls.map(({ out, error }) => [out, error])],
    ["devices", 0, status.devices.map((device) => [device.name, device.workers, device.fault ?? "in use"])],
    [
      "failures",
      1,
      status.failures.map((f) => [f.count, f.cause, `job ${f.example_job}, ${f.example_input}. ${f.example_error}`]),
    ],
  ];
  for (const [id, keyColumn, rows] of tables) {
    fillTable(id, keyColumn, rows);
    element(id).closest("section").hidden = rows.length === 0;
  }
  element("ended").hidden = status.served;
  element("lost").hidden = true;
}

// next.json answers after a while, or as soon as serve ends.
async function follow(address) {
  try {
    const status = await (await fetch(address)).json();
    show(status);
    if (status.served) return void follow("next.json");
  } catch {
    element("lost").hidden = !element("ended").hidden;
  }
  setTimeout(follow, 2000, "status.json");
}

follow("status.json");
