"use strict";
// The page's stored tables and specifications, as payload.py packs them.

const payload = JSON.parse(document.getElementById("payload").textContent);
const part = (place) => payload.parts[place];
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const pipelines = new Map(payload.pipelines.map(([name, title, model]) => [name, { title, model }]));
const titleOf = (name) => pipelines.get(name)?.title ?? name;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function tableOf(block) {
  const [heading, ...stored] = part(block.dataset.table);
  const names = part(heading);
  const columns = stored.map(([values, codes]) =>
    codes === undefined
      ? part(values)
      : [...part(codes)].map((code) => part(values)[code.charCodeAt() - payload.firstCode]),
  );
  const rows = (columns[0] ?? []).map((_, index) =>
    Object.fromEntries(names.map((name, place) => [name, columns[place][index]])),
  );
  const shown = pipelinesShown(block);
  return { names, rows: shown ? rows.filter((row) => shown.includes(row.pipeline)) : rows };
}

function specOf(figure) {
  const whole = (stored) => (Array.isArray(stored) ? stored.map(part) : part(stored));
  const entries = Object.entries(part(figure.dataset.figure));
  return structuredClone(Object.fromEntries(entries.map(([key, stored]) => [key, whole(stored)])));
}
