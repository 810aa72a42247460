// Turns the SQL page's text area into an editor, and runs queries without leaving the page.
import * as cm from "../vendor/codemirror/codemirror.js";
import { fetchMain } from "./live.js";

/** @typedef {{name: string, meaning: string, columns: {name: string, type: string, meaning: string}[]}} View */

const area = /** @type {HTMLTextAreaElement} */ (document.querySelector("#editor textarea"));
const form = /** @type {HTMLFormElement} */ (area.form);
const result = /** @type {HTMLElement} */ (document.getElementById("result"));

/** @type {View[]} */
const views = JSON.parse(document.getElementById("schema")?.textContent ?? "[]");

/** @param {View} view */
const columnsOf = (view) => view.columns.map((c) => ({ label: c.name, type: "property", detail: c.type.toLowerCase(), info: c.meaning, boost: 1 }));

// PostgreSQL's own list has hundreds of words, among them names of the views' columns.
const language = cm.sql({
  dialect: cm.SQLDialect.define({
    ...cm.PostgreSQL.spec,
    keywords: `all and anti as asc asof at between by case cast cross day desc describe distinct else end except exclude exists filter first
      for from full group having hour ilike in inner intersect interval is join last lateral left like limit minute month not nulls offset
      on or order over partition pivot qualify right select semi show summarize then time union unpivot using values when where window with zone`.replace(/\s+/g, " "),
    types: "bigint boolean date decimal double integer json timestamp timestamptz varchar",
  }),
  upperCaseKeywords: true,
  schema: Object.fromEntries(views.map((view) => [view.name, { self: { label: view.name, type: "class", info: view.meaning }, children: columnsOf(view) }])),
});

/**
 * Offers the columns of the views that the query names or, while it names none, of all.
 * @param {import("@codemirror/autocomplete").CompletionContext} context
 */
function completeColumn(context) {
  const word = context.matchBefore(/[\w.]*/);
  if (!word || word.text.includes(".") || (!word.text && !context.explicit) || context.tokenBefore(["String", "LineComment", "BlockComment", "Number"])) return null;
  if (/\b(from|join)\s+$/i.test(context.state.sliceDoc(0, word.from))) return null;
  const words = new Set(context.state.doc.toString().toLowerCase().split(/\W+/));
  const named = views.filter((view) => words.has(view.name));
  const options = new Map((named.length > 0 ? named : views).flatMap(columnsOf).reverse().map((option) => [option.label, option]));
  return { from: word.from, options: [...options.values()], validFor: /^\w*$/ };
}

/**
 * Replaces a selection itself. Chromium would keep its colour by an inline style, which the page's policy forbids.
 * @param {InputEvent} event
 * @param {import("@codemirror/view").EditorView} view
 */
function typeOver({ inputType, data }, view) {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

const editor = new cm.EditorView({
  doc: area.value,
  extensions: [
    cm.keymap.of([
      ...["Mod-Enter", "Ctrl-Enter"].map((key) => ({ key, run: () => (void run(), true) })),
      { key: "Tab", run: cm.acceptCompletion }, // with nothing to accept, Tab leaves the editor
      ...cm.defaultKeymap,
      ...cm.historyKeymap,
    ]),
    cm.EditorView.domEventHandlers({ beforeinput: typeOver }),
    language,
    language.language.data.of({ autocomplete: completeColumn }),
    cm.autocompletion({ icons: false }),
    cm.closeBrackets(),
    cm.bracketMatching(),
    cm.history(),
    cm.lineNumbers(),
    cm.placeholder(area.placeholder),
    cm.syntaxHighlighting(cm.classHighlighter),
    cm.EditorView.lineWrapping,
    cm.EditorView.contentAttributes.of({ "aria-label": "Query", tabindex: "0" }),
    cm.EditorView.cspNonce.of(/** @type {HTMLScriptElement} */ (document.querySelector("script[type=module]")).nonce ?? ""),
  ],
});

/** Underlines the word that the result's error points to, and puts the cursor there. */
function markFault() {
  const fault = document.getElementById("fault");
  const { doc } = editor.state;
  const number = Number(fault?.dataset.line);
  if (!fault || !(number >= 1 && number <= doc.lines)) return editor.dispatch(cm.setDiagnostics(editor.state, []));
  const line = doc.line(number);
  const from = line.from + [...line.text].slice(0, Number(fault.dataset.column) - 1).join("").length;
  const to = Math.min(line.to, editor.state.wordAt(from)?.to ?? from + 1);
  const message = fault.querySelector(".message")?.textContent ?? "";
  editor.dispatch(cm.setDiagnostics(editor.state, [{ from, to, message, severity: "error" }]), { selection: { anchor: from }, scrollIntoView: true });
}

let running = new AbortController();

async function run() {
  const query = (area.value = editor.state.doc.toString());
  const address = new URL(location.href);
  address.searchParams.set("q", query);
  running.abort(); // which stops the query on the server too
  const { signal } = (running = new AbortController());
  result.setAttribute("aria-busy", "true");
  try {
    const fresh = await fetchMain(address.href, signal);
    result.replaceChildren(...(fresh.querySelector("#result") ?? fresh).childNodes);
    if (address.href !== location.href) history.pushState(null, "", address);
    carryQuery(query);
    if (editor.state.doc.toString() === query) markFault();
  } catch (error) {
    if (signal.aborted) return;
    result.replaceChildren(Object.assign(document.createElement("p"), { className: "failed", role: "alert", textContent: `The query did not run. ${error}` }));
  }
  result.removeAttribute("aria-busy");
}

/**
 * Makes the zone menu lead to the query that was last run.
 * @param {string} query
 */
function carryQuery(query) {
  for (const link of document.querySelectorAll("header .popover a")) {
    if (!(link instanceof HTMLAnchorElement)) continue;
    const address = new URL(link.href);
    address.searchParams.set("q", query);
    link.href = address.href;
  }
  const zones = document.querySelector("header .popover form");
  zones?.querySelector("[name=q]")?.remove();
  zones?.append(Object.assign(document.createElement("input"), { type: "hidden", name: "q", value: query }));
}

Object.assign(area, { hidden: true, required: false }).after(editor.dom);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  void run();
});
addEventListener("popstate", () => {
  if ((new URL(location.href).searchParams.get("q") ?? "") !== area.value) location.reload();
});
markFault();
editor.focus();
