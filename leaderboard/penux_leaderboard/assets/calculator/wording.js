"use strict";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const minus = (text) => text.replace("-", "−");
const plain = (value) => minus(String(Number(value.toPrecision(12))));
const counted = (count, noun) => `${plain(count)} ${noun}${Math.abs(count) === 1 ? "" : "s"}`;

// Only all is 100% and only none is 0%, and a share never looks equal to a different `rival`.
function percent(share, rival = NaN) {
  const lookAlikes = [0, 1, rival].filter((other) => other !== share);
  const written = (value, digits) => (100 * value).toFixed(digits);
  let digits = 1;
  const misleads = (other) => written(other, digits) === written(share, digits);
  while (digits < 4 && lookAlikes.some(misleads)) digits++;
  return `${written(share, digits)}%`;
}

// Children that are strings become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const paragraph = (text) => element("p", {}, text);
const byId = (id) => document.getElementById(id);
