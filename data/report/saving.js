// Saving a plot as one SVG file, which needs neither this page nor its theme. It follows plots.js.
const LINE = 18, GAP = 12;
const lightTheme = [...document.styleSheets[0].cssRules].find(rule => rule.selectorText === ":root").style;
const measurer = Object.assign(document.createElement("canvas").getContext("2d"), { font: "12px sans-serif" });
const widest = texts => Math.ceil(Math.max(0, ...texts.map(text => measurer.measureText(text).width)));
const wordsOf = element => element.textContent.trim().replace(/\s+/g, " ");

// A sheet of paper that grows downwards. Text is set as text, never as markup.
function sheet(title) {
  const svg = d3.create("svg").attr("font-family", "sans-serif").attr("font-size", 12).attr("color", "#1b1f24");
  const size = { width: 0, y: 4 };
  const reach = x => { size.width = Math.max(size.width, x + GAP); };
  const write = (text, x, y = size.y + 13, anchor = "start") => {
    reach(x + (anchor === "start" ? widest([text]) * 1.1 : 0));
    return svg.append("text").attr("x", x).attr("y", y).attr("text-anchor", anchor).text(text);
  };
  const place = (drawing, x, y = size.y) => {
    const copy = d3.select(svg.node().appendChild(drawing.cloneNode(true)));
    copy.attr("x", x).attr("y", y).attr("style", null).attr("overflow", "visible").attr("font-family", null)
      .attr("font-size", 11).select("style").remove();
    reach(x + Number(drawing.getAttribute("width")));
    return Number(drawing.getAttribute("height"));
  };
  const save = () => {
    const { width, y: height } = size;
    svg.attr("width", width).attr("height", height + 4).attr("viewBox", [0, 0, width, height + 4].join(" "));
    for (const part of svg.node().querySelectorAll("[fill], [stroke], [color]")) {
      for (const { name, value } of [...part.attributes].filter(({ value }) => /^var\(--[a-z]+\)$/.test(value))) {
        part.setAttribute(name, lightTheme.getPropertyValue(value.slice(4, -1)).trim());
      }
    }
    const file = new Blob([new XMLSerializer().serializeToString(svg.node())], { type: "image/svg+xml" });
    const name = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "").slice(0, 60);
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name || "plot"}.svg` }).click();
  };
  write(title, 4).attr("font-weight", "bold");
  size.y += LINE + 4;
  return { svg, size, write, place, save };
}

function saveRows(figure) {
  const { svg, size, write, place, save } = sheet(wordsOf(figure.querySelector(".title")));
  const texts = selector => [...figure.querySelectorAll(selector)].map(wordsOf);
  let x = 4;
  for (const entry of figure.querySelectorAll(".legend span")) {
    svg.append("rect").attr("x", x).attr("y", size.y + 4).attr("width", 10).attr("height", 10)
      .attr("fill", entry.querySelector("i").style.background);
    write(wordsOf(entry), x + 14);
    x += 14 + widest([wordsOf(entry)]) + GAP;
  }
  size.y += x > 4 ? LINE + 4 : 0;
  const nameX = 4 + (figure.matches(".ranked") ? widest(texts(".rank")) + GAP : 0);
  const drawingX = nameX + widest(texts(".name")) + GAP, column = widest(texts(".figures span")) + GAP;
  const figuresX = drawingX + WIDTHS[JSON.parse(figure.dataset.scale).kind];
  for (const row of figure.querySelectorAll(".row")) {
    const drawing = row.querySelector(".drawing svg");
    const height = drawing ? place(drawing, drawingX) : LINE, y = size.y + height / 2 + 4;
    for (const [selector, x] of [[".rank", 4], [".name", nameX]]) {
      if (row.querySelector(selector)) write(wordsOf(row.querySelector(selector)), x, y);
    }
    row.querySelectorAll(".figures span").forEach((cell, at) => write(wordsOf(cell), figuresX + (at + 1) * column, y, "end"));
    size.y += height;
  }
  save();
}

function saveCurves(figure) {
  const { size, write, place, save } = sheet(wordsOf(figure.querySelector(".title")));
  const series = JSON.parse(figure.dataset.series);
  size.y += place(curves(series), 4);
  for (const own of distinct(series)) {
    place(lineSample(own), 4, size.y + 5);
    write(own.name, 32);
    size.y += LINE;
  }
  save();
}

function saveMap() {
  const { size, place, save } = sheet(document.getElementById("maps").value);
  const [head, ...rows] = document.querySelector(".map:not([hidden]) table").rows;
  const across = [...head.cells].slice(1).map(wordsOf), down = rows.map(row => wordsOf(row.cells[0]));
  const cells = rows.flatMap((row, y) => [...row.cells].slice(1).map((cell, x) => ({ x, y, weight: Number(cell.title) })));
  const marginLeft = widest(down) + GAP, marginTop = widest(across) + GAP;
  size.y += place(Plot.plot({
    width: marginLeft + 22 * across.length + 4, height: marginTop + 22 * down.length + 4, margin: 4, marginLeft, marginTop, padding: 0.05,
    x: { axis: "top", label: null, tickSize: 0, tickRotate: -90, tickFormat: at => across[at] },
    y: { label: null, tickSize: 0, tickFormat: at => down[at] }, opacity: { domain: [0, 1] },
    marks: [Plot.cell(cells, { x: "x", y: "y", fill: "var(--accent)", fillOpacity: "weight", stroke: "var(--rule)" })],
  }), 4);
  save();
}

for (const button of document.querySelectorAll("[data-save]")) {
  const figure = button.closest("figure");
  button.addEventListener("click", () => (!figure ? saveMap() : figure.matches(".curves") ? saveCurves(figure) : saveRows(figure)));
}
