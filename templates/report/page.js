// Navigation, the theme, heat maps and charts.

for (const section of document.querySelectorAll("[data-nav]")) {
  const link = set(el("a", section.dataset.nav), { href: "#" + section.id });
  document.querySelector("nav").append(link);
}

byId("theme").addEventListener("click", () => {
  switchTheme();
  address.save();
});

// A menu that chooses among several tables, such as one heat map for each run.
document.querySelectorAll(".switch select").forEach((select, number) => {
  const name = `table${number + 1}`;
  const views = select.closest(".switch").querySelectorAll(".view");
  const show = () => views.forEach((view, position) => (view.hidden = position !== select.selectedIndex));
  select.autocomplete = "off";
  select.addEventListener("change", () => {
    show();
    address.replace([name], select.selectedIndex ? [[name, select.selectedIndex + 1]] : []);
    address.section = select.closest("section").id;
    address.save();
  });
  address.listeners.push(() => {
    select.selectedIndex = select.options[address.params.get(name) - 1]?.index ?? 0;
    show();
  });
});

// A heat map is a single tab stop, and the arrow keys move within it.
const ARROW_STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

for (const table of document.querySelectorAll(".matrix")) {
  table.querySelectorAll("button").forEach((cell, position) => (cell.tabIndex = position ? -1 : 0));
  table.addEventListener("keydown", (event) => {
    const step = ARROW_STEPS[event.key];
    const from = event.target.closest("td");
    if (!step || !from) return;
    event.preventDefault();
    let [row, column] = [from.parentNode.rowIndex, from.cellIndex];
    let next;
    while (!next && table.rows[row] && column > 0 && column < table.rows[0].cells.length) {
      [row, column] = [row + step[0], column + step[1]];
      next = table.rows[row]?.cells[column]?.querySelector("button");
    }
    if (!next) return;
    event.target.tabIndex = -1;
    set(next, { tabIndex: 0 }).focus();
  });
}

const CHARTS = JSON.parse(byId("chart-data").textContent);

/** Titles become captions, which wrap on a narrow screen. This undoes their escaping for plotly. */
function captionOf(title) {
  const named = { amp: "&", lt: "<", gt: ">" };
  const character = (_, name, code) => named[name] ?? String.fromCharCode(code);
  return (title?.text ?? "").replace(/&(?:(amp|lt|gt)|#(\d+));/g, character);
}

function drawChart(node) {
  if (node.dataset.drawn) return;
  node.dataset.drawn = "yes";
  const { data, layout } = CHARTS[node.dataset.chart];
  const fitted = {
    ...layout,
    title: undefined,
    height: parseInt(node.style.minHeight),
    margin: { ...layout.margin, t: 10 },
    dragmode: false, // a drag on a phone scrolls the page
  };
  if ("keyed" in node.dataset) fitted.showlegend = false;
  Plotly.newPlot(node, data, fitted, { displayModeBar: false, responsive: true });
}

const plots = document.querySelectorAll(".plot");
for (const node of plots) {
  node.previousElementSibling.textContent = captionOf(CHARTS[node.dataset.chart].layout.title);
}

// plotly.js comes last in the page, and a chart is drawn when it nears the screen.
addEventListener("DOMContentLoaded", () => {
  const draw = (entries) => entries.forEach((entry) => entry.isIntersecting && drawChart(entry.target));
  const observer = new IntersectionObserver(draw, { rootMargin: "400px" });
  plots.forEach((node) => observer.observe(node));
});
addEventListener("beforeprint", () => plots.forEach(drawChart));
