// Draw the specifications of figures/spec.py, each when it first comes into view.

const WIDEST = 780;

function drawingOf(figure, span) {
  const spec = specOf(figure);
  const signals = Object.fromEntries(spec.signals.map((signal) => [signal.name, signal]));
  const shown = pipelinesShown(figure);
  const { narrowest = 0, widest = WIDEST } = figure.dataset;
  signals.span.value = Math.max(Math.min(span, widest), narrowest);
  signals.chosen.value = chosenPipeline();
  if (figure.dataset.shortlist) {
    signals.yNamed.value = signals.yNamed.value.filter(({ key }) => shown?.includes(key) ?? true);
  } else if (shown) {
    const levels = signals.levels.value;
    signals.levels.value = shown.flatMap((name) => levels.filter(({ key }) => key === name));
  }
  spec.data.unshift({ name: "rows", values: tableOf(figure).rows });
  return spec;
}

// With `ast`, Vega interprets its expressions. The page's policy lets no text run as code.
const embed = (place, spec) =>
  vegaEmbed(place, spec, { mode: "vega", renderer: "svg", ast: true, actions: false, defaultStyle: false });

async function draw(figure) {
  const plot = figure.querySelector(".plot");
  const state = JSON.stringify([plot.clientWidth, pipelinesShown(figure), chosenPipeline()]);
  if (!plot.clientWidth || plot.dataset.drawn === state) return;
  plot.dataset.drawn = state;
  // It is drawn aside, so that the page does not jump while a figure is replaced.
  const fresh = element("div");
  const result = await embed(fresh, drawingOf(figure, plot.clientWidth - 4));
  if (plot.dataset.drawn !== state) return result.finalize();
  plot.finalize?.();
  plot.finalize = result.finalize;
  plot.replaceChildren(fresh);
}

function offerAllRows(figure, plot) {
  const { value: named } = specOf(figure).signals.find(({ name }) => name === "yNamed");
  const shortlist = JSON.parse(figure.dataset.shortlist);
  if (named.every(({ key }) => shortlist.includes(key))) return;
  const more = element("button", { className: "more" }, `Show all ${named.length} rows`);
  more.onclick = () => {
    const whole = figure.toggleAttribute("data-whole");
    more.textContent = whole ? "Show the best of each model" : `Show all ${named.length} rows`;
    draw(figure);
  };
  plot.after(more);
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

for (const figure of all("figure")) {
  const buttons = ["SVG", "PNG", "CSV"].map((format) => {
    const button = element("button", { title: `Download as ${format}` }, format);
    button.dataset.format = format.toLowerCase();
    return button;
  });
  const heading = figure.querySelector("h3");
  const plot = element("div", { className: "plot", role: "img", ariaLabel: heading.textContent });
  const downloads = element("span", { className: "downloads" }, ...buttons);
  figure.prepend(element("div", { className: "bar" }, heading, downloads), plot);
  if (figure.dataset.shortlist) offerAllRows(figure, plot);
  watcher.observe(figure);
}
addEventListener("resize", drawInView);
