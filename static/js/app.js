// Adds to pages that work without it: charts, freshness, the editor and small comforts.
import { drawCharts } from "./charts.js";
import { arrangeCells } from "./cells.js";
import "./controls.js";
import { keepFresh } from "./live.js";

function dress() {
  arrangeCells();
  void drawCharts();
}

dress();
document.addEventListener("tidemark:changed", dress);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", dress);
keepFresh();
if (document.querySelector("#editor textarea")) void import("./editor.js");
