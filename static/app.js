// Draws the charts that the server describes, and keeps the page fresh.
"use strict";

const REFRESH_MS = 5000;

/** @type {Map<HTMLElement, import("echarts").ECharts>} */
const charts = new Map();

/** @type {Record<string, (value: number) => string>} */
const units = {
  rows: (n) => (n < 1 ? "" : new Intl.NumberFormat("en", { notation: "compact" }).format(n)),
  seconds: (s) => `${s} s`,
  minutes: (m) => `${m} min`,
  hours: (h) => `${h} h`,
  days: (d) => `${d} d`,
  complete: (missing) => `${+(100 - missing).toFixed(6)}%`,
};

/** @param {string} name a custom property of the style sheet */
function token(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/**
 * Builds a tooltip as a node, so that its text is never read as markup.
 * @param {{name: string}[]} points
 */
function tooltip(points) {
  const box = document.createElement("div");
  box.className = "tip";
  box.textContent = points[0]?.name ?? "";
  return box;
}

/** @param {HTMLElement} box */
function draw(box) {
  const option = JSON.parse(box.dataset.option ?? "{}", (_, value) =>
    typeof value === "string" && /^--[a-z]+$/.test(value) ? token(value) : value,
  );
  for (const axis of [...option.xAxis, ...option.yAxis]) {
    axis.axisLabel = { ...axis.axisLabel, color: token("--muted"), hideOverlap: true };
    axis.axisLine = { lineStyle: { color: token("--line") } };
    axis.axisTick = { show: false };
  }
  // What follows is beyond the options that go-echarts can express.
  const [x, y] = [option.xAxis[0], option.yAxis[0]];
  x.splitLine = { show: false };
  if (x.type === "time") x.axisLabel.formatter = { month: "{MMM} {d}", day: "{MMM} {d}" };
  y.splitLine = { lineStyle: { color: token("--line") } };
  y.axisLabel.formatter = units[box.dataset.unit ?? "rows"];
  if (y.type === "log") y.startValue = y.min;
  Object.assign(option.tooltip, { formatter: tooltip, confine: true, backgroundColor: token("--panel"), borderColor: token("--line") });
  Object.assign(option, { animation: false, useUTC: true, textStyle: { fontFamily: token("--font") } });

  const chart = echarts.init(box);
  chart.setOption(option);
  if (box.dataset.links) {
    /** @type {string[]} */
    const links = JSON.parse(box.dataset.links);
    chart.getZr().on("click", (event) => {
      const point = [event.offsetX, event.offsetY];
      const link = links[chart.convertFromPixel({ seriesIndex: 0 }, point)[0]];
      if (link && chart.containPixel("grid", point)) location.assign(link);
    });
  }
  charts.set(box, chart);
}

function drawAll() {
  for (const chart of charts.values()) chart.dispose();
  charts.clear();
  for (const box of document.querySelectorAll(".chart")) {
    if (box instanceof HTMLElement) draw(box);
  }
}

/** @param {HTMLElement} main */
function readerIsBusy(main) {
  const scrolledSideways = [...main.querySelectorAll(".scroll")].some((box) => box.scrollLeft > 0);
  return document.hidden || scrolledSideways || getSelection()?.isCollapsed === false ||
    main.contains(document.activeElement) || main.querySelector(".chart:hover") !== null;
}

async function refresh() {
  const main = document.querySelector("main");
  const offline = document.getElementById("offline");
  if (main && offline && !readerIsBusy(main)) {
    try {
      const response = await fetch(location.href);
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
      offline.hidden = fresh !== null;
      if (fresh && !readerIsBusy(main)) {
        main.replaceWith(fresh);
        drawAll();
      }
    } catch {
      offline.hidden = false;
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

drawAll();
setTimeout(refresh, REFRESH_MS);
addEventListener("resize", () => charts.forEach((chart) => chart.resize()));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
