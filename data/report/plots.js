// Each drawing is about as wide as a phone, so that scaling it never makes a label small.
const WIDTHS = { dot: 340, bar: 380 };
const STYLE = { font: "12px system-ui, sans-serif", background: "none", overflow: "visible" };
const DARK_PARTS = ["correct", "wrong", "he"];
const COLOURS = ["#0083cc", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"];
const DASHES = [null, "6 3", "2 3"];

function dotMarks([value, low, high], scale) {
  return [
    Plot.gridX({ ticks: 5, strokeOpacity: 0.14 }),
    scale.unit === "gap" ? Plot.ruleX([0]) : null,
    low === null ? null : Plot.ruleY([0], { x1: low, x2: high, stroke: "var(--accent)", strokeWidth: 2 }),
    Plot.dot([0], { x: value, y: 0, r: 4.5, fill: "var(--accent)" }),
  ];
}

function barMarks(parts) {
  const share = part => part[1];
  return [
    Plot.barX(parts, { x: share, fill: ([name]) => `var(--${name})`, inset: 0, insetTop: 2, insetBottom: 2,
      title: ([name, value]) => `${name}: ${value.toFixed(1)}%` }),
    Plot.textX(parts, Plot.stackX({ x: share, text: part => (share(part) < 5 ? "" : share(part).toFixed(0)),
      fill: ([name]) => (DARK_PARTS.includes(name) ? "#fff" : "#111"), pointerEvents: "none" })),
  ];
}

for (const figure of document.querySelectorAll("figure.plot")) {
  const scale = JSON.parse(figure.dataset.scale);
  const frame = { width: WIDTHS[scale.kind], margin: 0, marginLeft: 10, marginRight: 16, style: STYLE };
  const x = { domain: scale.domain, axis: null };
  for (const place of figure.querySelectorAll("[data-row]")) {
    const row = JSON.parse(place.dataset.row);
    const isDot = scale.kind === "dot";
    const ariaLabel = isDot ? `95% interval: ${row[1]?.toFixed(1) ?? "none"} to ${row[2]?.toFixed(1) ?? "none"}`
      : row.map(([name, value]) => `${name} ${value.toFixed(0)}%`).join(", ");
    const marks = isDot ? dotMarks(row, scale) : barMarks(row);
    place.title = ariaLabel;
    place.append(Plot.plot({ ...frame, height: isDot ? 26 : 22, x, y: { axis: null }, color: { type: "identity" }, ariaLabel, marks }));
  }
  const tickFormat = value => (scale.unit === "%" ? `${value}%` : d3.format("+~f")(value).replace("+0", value ? "+0" : "0"));
  const axis = Plot.axisX({ ticks: 5, tickSize: 4, tickFormat, color: "var(--quiet)" });
  figure.querySelector(".axis .drawing").append(Plot.plot({ ...frame, height: 22, marginBottom: 22, x, marks: [axis] }));
}

const look = ({ look }) => ({
  stroke: COLOURS[look % COLOURS.length],
  strokeDasharray: DASHES[Math.floor(look / COLOURS.length) % DASHES.length],
  strokeWidth: 2,
});
const distinct = series => [...new Map(series.map(own => [own.name, own])).values()];
const lineSample = own => Plot.plot({ width: 22, height: 8, margin: 0, axis: null, style: "display: inline; background: none", marks: [Plot.ruleY([0], look(own))] });

function curves(series) {
  return Plot.plot({
    width: 360, height: 240, marginBottom: 38, marginTop: 26, style: STYLE,
    x: { label: "steps of training", ticks: 5 }, y: { label: "loss", grid: true, ticks: 5 },
    marks: series.flatMap(own => [Plot.line(own.points, look(own)), Plot.dot(own.points, { r: 2, fill: look(own).stroke })]),
  });
}

for (const figure of document.querySelectorAll("figure.curves")) {
  const series = JSON.parse(figure.dataset.series);
  const legend = Object.assign(document.createElement("p"), { className: "legend" });
  for (const own of distinct(series)) legend.appendChild(document.createElement("span")).append(lineSample(own), own.name);
  figure.querySelector(".tools").before(curves(series), legend);
}
