// Turn the specs of plots.py into plotly figures, each when it first comes into view.

const INK = "#1C2733";
const FONT = getComputedStyle(document.body).fontFamily;
const DASHES = ["solid", "dash", "dashdot", "longdash", "dot"];
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x"];
const LINE_HEIGHT = 15.5;
const PAPER_HEIGHT = 760;
const EXPORT_WIDTH = { paired: 560, alone: 760 };

// Plotly reads tags and entities in every label. Only templates, which are ours, may hold them.
const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function filled(spec, rows) {
  if (typeof spec === "string") return escaped(spec);
  if (spec === null || typeof spec !== "object") return spec;
  if (Array.isArray(spec)) return spec.map((item) => filled(item, rows));
  if (spec.minus) {
    const gap = (a, b) => (a === null || b === null ? null : a - b);
    return rows.map((row) => gap(row[spec.column], row[spec.minus]));
  }
  if (typeof spec.column === "string") return rows.map((row) => filled(row[spec.column]));
  const entry = ([key, item]) => [key, key.endsWith("template") ? item : filled(item, rows)];
  return Object.fromEntries(Object.entries(spec).map(entry));
}

function tracesOf({ where = {}, first, split, labels = {}, ...spec }, rows, chosen) {
  const kept = rows.filter((row) => Object.keys(where).every((key) => row[key] === where[key]));
  if (!split) return kept.length ? [filled(spec, kept.slice(0, first))] : [];
  const levels = (split === "pipeline" && chosen) || [...new Set(rows.map((row) => row[split]))];
  return levels.map((level, index) => {
    const color = payload.palette[index % payload.palette.length];
    const own = kept.filter((row) => row[split] === level);
    const trace = filled({ name: String(Object.hasOwn(labels, level) ? labels[level] : level), showlegend: true, ...spec }, own);
    trace.line = { dash: DASHES[index % DASHES.length], ...trace.line, color };
    trace.marker = { symbol: SYMBOLS[index % SYMBOLS.length], ...trace.marker, color };
    for (const bar of [trace.error_x, trace.error_y]) if (bar) bar.color = color;
    return trace;
  });
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${FONT}`;

// At most three lines, broken between words where there are any.
function wrapped(text, width) {
  const fits = (line) => ruler.measureText(line).width <= width;
  const words = text.split(/(?<=[\s+_-])/).flatMap((word) => (fits(word) ? [word] : [...word]));
  const lines = [""];
  for (const word of words) {
    if (fits(lines.at(-1) + word)) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  const shown = lines.length > 3 ? [lines[0], `${lines[1]}…`, lines.at(-1)] : lines;
  return shown.map(escaped).join("<br>");
}

function layoutOf(spec, width) {
  const layout = filled(spec.layout, []);
  let height = Math.min(spec.height, width + 60);
  const names = spec.layout.yaxis?.categoryarray;
  if (names) {
    const ticktext = names.map((name) => wrapped(String(name), Math.min(0.36 * width, 280)));
    const lines = Math.max(...ticktext.map((text) => text.split("<br>").length));
    layout.yaxis = { tickvals: layout.yaxis.categoryarray, ...layout.yaxis, ticktext };
    height = Math.max(spec.height, 110 + names.length * (lines * LINE_HEIGHT + 2));
  }
  const axis = {
    automargin: true,
    fixedrange: true,
    zeroline: false,
    showline: true,
    ticks: "outside",
    ticklen: 4,
    tickcolor: "#B6C0CA",
    linecolor: "#B6C0CA",
    gridcolor: "#EBEFF3",
    hoverformat: ".3~f",
    title: { standoff: 10, font: { size: 13 } },
  };
  const defaults = {
    font: { family: FONT, size: 12, color: INK },
    colorway: payload.palette,
    margin: { l: 10, r: 14, t: 10, b: 10 },
    legend: { orientation: "h", x: 0, y: 1, yref: "container", yanchor: "top" },
    bargap: 0.3,
    hovermode: "closest",
    hoverlabel: { namelength: -1 },
    xaxis: axis,
    yaxis: axis,
  };
  return { ...layout, width, height, dragmode: false, template: { layout: defaults } };
}

function plotOf(figure, width) {
  const spec = payload.figures[figure.dataset.figure];
  const rows = rowsOf(figure);
  const data = spec.traces.flatMap((trace) => tracesOf(trace, rows, chosenPipelines(figure)));
  const layout = layoutOf(spec, width);
  if (layout.height > PAPER_HEIGHT && layout.xaxis?.title) {
    // The foot of a tall figure is off the screen, so its scale is repeated on top.
    const { title, ...scale } = layout.xaxis;
    layout.xaxis2 = { ...scale, overlaying: "x", matches: "x", side: "top", showgrid: false };
    // A second trace would bring up a legend for a lone, unnamed one.
    if (data.length === 1) layout.showlegend ??= data[0].showlegend === true;
    data.push({ xaxis: "x2", x: [null], y: [null], showlegend: false });
  }
  return { data, layout, config: { displayModeBar: false } };
}

function draw(figure) {
  const plot = figure.querySelector(".plot");
  const state = `${plot.clientWidth} ${chosenPipelines(figure)}`;
  if (!plot.clientWidth || plot.dataset.drawn === state) return;
  plot.dataset.drawn = state;
  const drawing = plotOf(figure, plot.clientWidth);
  Plotly.newPlot(plot, drawing);
  figure.style.setProperty("--fit-paper", Math.min(1, PAPER_HEIGHT / drawing.layout.height));
}

// A download is the same on every screen.
function imageAddress(figure, format) {
  const plot = plotOf(figure, EXPORT_WIDTH[figure.closest(".columns") ? "paired" : "alone"]);
  const { width, height } = plot.layout;
  return Plotly.toImage(plot, { format, width, height, scale: format === "png" ? 3 : 1 });
}

const inView = new Set();
const drawInView = () => inView.forEach(draw);
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      inView[isIntersecting ? "add" : "delete"](target);
    }
    drawInView();
  },
  { rootMargin: "800px" },
);
for (const figure of all("figure")) watcher.observe(figure);
addEventListener("resize", drawInView);
