// Draws the charts that the server describes.

/** @typedef {import("echarts").ECharts} Chart */

/** @type {Map<HTMLElement, {chart: Chart, drawn: string}>} */
const charts = new Map();

/** @type {Record<string, (value: number) => string>} */
const units = {
  rows: (n) => (n > 0 && n < 1 ? "" : new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 }).format(n)),
  incidents: String,
  seconds: (s) => `${s} s`,
  minutes: (m) => `${m} min`,
  hours: (h) => `${h} h`,
  days: (d) => `${d} d`,
  percent: (p) => `${+p.toPrecision(6)}%`,
};

/** @type {Promise<Event> | undefined} */
let library;

function loadLibrary() {
  return (library ??= new Promise((onload, onerror) => {
    const src = new URL("../vendor/echarts/echarts.min.js", import.meta.url).href;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

/**
 * Looks a colour up for the theme in use.
 * @param {string} name a custom property of the style sheet, with -wash at its end for a pale one
 */
function token(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${name.replace(/-wash$/, "")})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return name.endsWith("-wash") ? color.replace("rgb(", "rgba(").replace(")", ", 0.18)") : color;
}

/**
 * Builds a tooltip as a node, so that its text is never read as markup.
 * @param {{name: string} | {name: string}[]} points
 */
function tooltip(points) {
  const box = document.createElement("div");
  box.className = "tip";
  box.textContent = [points].flat().find((point) => point.name)?.name ?? "";
  return box;
}

/**
 * Adds what go-echarts cannot express: functions, and the theme.
 * @param {HTMLElement} box
 */
function optionOf(box) {
  const option = JSON.parse(box.dataset.option ?? "{}", (key, value) => {
    if (key !== "color" || value === null) return value;
    return Array.isArray(value) ? value.map(token) : token(value);
  });
  const [line, muted] = [token("--line"), token("--muted")];
  const [x, y] = [option.xAxis[0], option.yAxis[0]];
  const values = x.type === "value" ? x : y;
  for (const axis of [x, y]) {
    axis.axisLabel = { ...axis.axisLabel, color: muted, fontSize: 11, hideOverlap: true };
    axis.axisLine = { lineStyle: { color: line } };
    axis.axisTick = { show: false };
    axis.splitLine = { show: axis === values && axis.type !== "category", lineStyle: { color: line } };
  }
  if (x.type === "time") {
    Object.assign(x.axisLabel, { formatter: { month: "{MMM} {d}", day: "{MMM} {d}" }, padding: [0, 6] });
    x.splitNumber = Math.max(2, Math.min(7, Math.floor(box.clientWidth / 130)));
  }
  if (box.dataset.unit === "incidents") { // kinds differ by more than colour
    for (let i = 1; i < option.series.length; i++) {
      option.series[i].itemStyle.decal = { color: token("--panel"), dashArrayX: [1, 0], dashArrayY: [1, 3], rotation: (i * Math.PI) / 4 };
    }
  }
  if (box.dataset.unit) values.axisLabel.formatter = units[box.dataset.unit];
  if ("nines" in box.dataset) {
    y.axisLabel.formatter = (/** @type {number} */ n) => (n >= y.max ? "all" : `${(100 - 10 ** (2 - n)).toFixed(Math.max(0, n - 2))}%`);
    y.splitLine.show = true;
  }
  if (y.type === "log") y.startValue = y.min;
  if (option.visualMap) Object.assign(option.visualMap[0], { itemWidth: 10, itemHeight: 110, min: 0, hoverLink: false });
  Object.assign(option.tooltip, { formatter: tooltip, confine: true, backgroundColor: token("--panel"), borderColor: line });
  Object.assign(option.legend, { pageIconColor: muted, pageTextStyle: { color: muted } });
  option.toolbox = { show: false };
  if (zooms(box)) option.brush = { xAxisIndex: 0, outOfBrush: { colorAlpha: 1 }, brushStyle: { color: token("--accent-wash"), borderWidth: 0 } };
  return Object.assign(option, { animation: false, useUTC: true, progressive: 0, textStyle: { fontFamily: getComputedStyle(box).fontFamily } });
}

/** @param {HTMLElement} box */
function zooms(box) {
  return "zoom" in box.dataset && !matchMedia("(pointer: coarse)").matches; // a finger must still scroll the page
}

/**
 * The axis reads as the page's zone does, and so does the server read a time that has no offset.
 * @param {unknown} event
 */
function zoomIn(event) {
  const range = /** @type {{areas: {coordRange: number[]}[]}} */ (event).areas[0]?.coordRange;
  if (!range) return;
  const [from, to] = [range[0], range[1] + 60_000].map((ms) => new Date(ms).toISOString().slice(0, 16));
  const address = new URL(location.href);
  for (const key of ["range", "page"]) address.searchParams.delete(key);
  address.searchParams.set("from", from);
  address.searchParams.set("to", to);
  address.hash = "lag";
  location.assign(address);
}

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target instanceof HTMLElement) charts.get(target)?.chart.resize();
});

/** Draws each chart that is new, or whose numbers or theme have changed. */
export async function drawCharts() {
  for (const [box, { chart }] of charts) {
    if (box.isConnected) continue;
    chart.dispose();
    resizer.unobserve(box);
    charts.delete(box);
  }
  if (!document.querySelector(".chart")) return;
  await loadLibrary();
  for (const box of document.querySelectorAll(".chart")) {
    if (!(box instanceof HTMLElement)) continue;
    const [known, drawn] = [charts.get(box), token("--text") + box.dataset.option];
    if (known?.drawn === drawn || (known && box.matches(":hover"))) continue;
    const chart = known?.chart ?? echarts.init(box);
    if (!known) chart.on("brushEnd", zoomIn);
    chart.setOption(optionOf(box), true);
    if (zooms(box)) chart.dispatchAction({ type: "takeGlobalCursor", key: "brush", brushOption: { brushType: "lineX" } });
    charts.set(box, { chart, drawn });
    resizer.observe(box);
  }
}
