// The page is whole without this script, but for its charts. Users' text only ever goes into textContent or onto a canvas.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const percent = (share) => `${(100 * share).toFixed(share > 0.99 && share < 1 ? 1 : 0)}%`;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

let isOnPaper = false;

// showLateMatch quotes a match that lies past the part of a long text that is shown.
function showLateMatch(item, word) {
  item.querySelector(".late")?.remove();
  const whole = item.dataset.whole ?? "";
  const at = word ? whole.toLowerCase().indexOf(word) : -1;
  if (at >= 0) {
    const quote = add(item.querySelector("td"), "p", { className: "note late", dir: "auto", textContent: `Later in the text: …${whole.slice(Math.max(0, at - 60), at)}` });
    add(quote, "mark", { textContent: whole.slice(at, at + word.length) });
    quote.append(`${whole.slice(at + word.length, at + word.length + 60)}…`);
  }
}

// A row that has examples opens to them. Gives the function that opens or shuts it.
function makeOpener(item) {
  const examples = item.querySelector(".opens");
  if (!examples) {
    return () => {};
  }
  const name = item.querySelector("bdi");
  const button = Object.assign(document.createElement("button"), { type: "button" });
  name.replaceWith(button);
  button.append(name);
  const open = (isOpen) => ([button.ariaExpanded, examples.hidden] = [String(isOpen), !isOpen]);
  button.onclick = () => open(examples.hidden);
  return open;
}

// A heading sorts by its column: a figure by its value, the largest first, and a name by the alphabet.
function makeSorter(table, items, show) {
  const headings = all("thead th", table);
  headings.forEach((heading, column) => {
    const textContent = heading.textContent;
    const isName = heading.matches(".name");
    items.forEach((item) => (item.rows[0].cells[column].dataset.title = textContent));
    heading.replaceChildren();
    add(heading, "button", { type: "button", textContent }).onclick = () => {
      const sign = (heading.ariaSort ? heading.ariaSort === "descending" : isName) ? 1 : -1;
      headings.forEach((h) => (h.ariaSort = h !== heading ? null : sign > 0 ? "ascending" : "descending"));
      const text = (item) => ((cell) => (cell.querySelector("p") ?? cell).textContent)(item.rows[0].cells[column]);
      const value = (item) => (isName ? NaN : parseFloat(text(item).replaceAll(",", "")));
      const byValue = (a, b) => isNaN(value(a)) - isNaN(value(b)) || sign * (value(a) - value(b));
      table.append(...items.sort((a, b) => byValue(a, b) || sign * text(a).localeCompare(text(b), "en", { numeric: true })));
      show();
    };
  });
}

// makeList gives the function that shows the rows which pass a filter. They grow on request.
function makeList(listing, filter) {
  const [table, more, count] = ["table", "[data-more]", "[data-count]"].map((selector) => listing.querySelector(selector));
  const items = [...table.tBodies];
  const textOf = (root) => all("bdi, p, .verdict span, .chip, td:not(.name):not([colspan])", root).map((part) => part.textContent.toLowerCase()).join("\n");
  const facts = new Map(items.map((item) => [item, { head: textOf(item.rows[0]), shown: textOf(item), whole: item.dataset.whole?.toLowerCase() ?? "", open: makeOpener(item) }]));
  const hasLabels = items.some((item) => item.dataset.labels);
  const { unlisted } = listing.dataset;
  const cut = all("[data-cut]", table).length;
  let room = listing.matches(".texts") ? 6 : 12;
  const roomOnPaper = listing.closest("#details") ? 20 : 100;
  let shown = [];
  const show = () => {
    const { words, label } = filter();
    const holds = (item, word) => facts.get(item).shown.includes(word) || facts.get(item).whole.includes(word);
    const found = items.filter((item) => (!hasLabels || isAbout(item, label)) && words.every((word) => holds(item, word)));
    shown = found.slice(0, isOnPaper ? roomOnPaper : room);
    items.forEach((item) => (item.hidden = !shown.includes(item)));
    for (const item of shown) {
      const lacking = (text) => words.find((word) => !text.includes(word));
      facts.get(item).open(Boolean(lacking(facts.get(item).head)) || (item === shown[0] && Boolean(item.querySelector(".path"))));
      showLateMatch(item, lacking(facts.get(item).shown));
    }
    more.hidden = found.length <= shown.length;
    table.parentElement.hidden = !found.length;
    const isFiltered = words.length || (label && hasLabels);
    count.textContent = [
      !found.length ? "Nothing matches." : isFiltered || !more.hidden ? `Showing ${shown.length} of ${found.length}.` : "",
      unlisted ? `And ${unlisted} more, which the run's tables have${isFiltered ? ", are not searched here" : ""}.` : "",
      cut && words.length ? `${cut} of these texts are so long that only their first 5,000 bytes are searched.` : "",
    ].join(" ");
  };
  more.onclick = () => {
    const before = shown.length;
    room *= 4;
    show();
    // The button may have gone, so the keyboard goes on from the first new row.
    (shown[before].querySelector("button") ?? Object.assign(shown[before], { tabIndex: -1 })).focus();
  };
  makeSorter(table, items, show);
  return show;
}

const isAbout = (element, label) => !label || element.dataset.labels.split(" ").includes(label);

// showCharts has those of the chosen label or, with none, the first few. Each is drawn when it is first shown.
function showCharts(holder, label) {
  const FEW = 4;
  const figures = [...holder.children];
  const wanted = figures.filter((figure) => !figure.dataset.labels || isAbout(figure, label));
  figures.forEach((figure) => (figure.hidden = !wanted.slice(0, FEW).includes(figure)));
  wanted.filter((figure) => !figure.hidden && !figure.querySelector("canvas")).forEach(draw);
  const note = holder.nextElementSibling.matches(".rest") ? holder.nextElementSibling : holder.insertAdjacentElement("afterend", Object.assign(document.createElement("p"), { className: "note rest" }));
  note.textContent = wanted.length > FEW ? `And ${wanted.length - FEW} more: choose a label to see its chart.` : "";
}

// makePane gives the function that brings a pane into line with its search box and label picker. Paper ignores both.
function makePane(pane) {
  const [controls, search, picker] = [".controls", "input", "[data-label]"].map((selector) => pane.querySelector(selector));
  const filter = () => (isOnPaper ? { words: [] } : { words: search?.value.toLowerCase().split(/\s+/).filter(Boolean) ?? [], label: picker?.value });
  const lists = all(".listing", pane).filter((listing) => listing.querySelector("table")).map((listing) => makeList(listing, filter));
  const show = () => {
    lists.forEach((list) => list());
    all(".charts", pane).forEach((holder) => showCharts(holder, filter().label));
  };
  controls?.removeAttribute("hidden");
  controls?.addEventListener("input", show);
  return show;
}

// One picker chooses the run of every section. A sweep has many, so a pane is made when it is first shown.
const choice = document.querySelector("[data-choice]");
const panes = new Map();
function showPanes() {
  for (const pane of all("[data-filtered]")) {
    pane.hidden = Boolean(choice && pane.dataset.pane) && Number(pane.dataset.pane) !== choice.selectedIndex;
    if (!pane.hidden) {
      panes.set(pane, panes.get(pane) ?? makePane(pane));
      panes.get(pane)();
    }
  }
  all("nav a").forEach((link) => (link.hidden = !document.querySelector(link.getAttribute("href")).offsetHeight));
}

// A page in a notebook's frame may not use the clipboard's API, but may still copy what is selected.
for (const button of all("[data-copy]")) {
  button.hidden = false;
  button.onclick = () => {
    getSelection().selectAllChildren(button.previousElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  button.onblur = () => (button.textContent = "Copy");
}

// In such a frame, a link to a section would load the notebook's own address.
if (location.protocol === "about:") {
  for (const link of all("nav a")) {
    link.onclick = () => {
      document.querySelector(link.getAttribute("href")).scrollIntoView();
      return false;
    };
  }
}

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false });
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
const redraw = () => Object.values(Chart.instances).forEach((chart) => (chart.resize(), chart.update()));

function datasetOf({ name, shares, points, isMark }, place) {
  const tone = () => colour(isMark ? "ink" : ["real", "rubbish", "random"][place % 3]);
  const set = { label: name, backgroundColor: tone, borderColor: tone };
  if (shares) {
    return { ...set, data: shares, borderRadius: 3, maxBarThickness: 26 };
  }
  const style = isMark ? { borderDash: [5, 4], borderWidth: 1.5, order: -1 } : { borderWidth: 2 };
  return { ...set, ...style, data: points.map(([x, y]) => ({ x, y })), pointRadius: points.length === 1 ? 5 : 0 };
}

function draw(figure) {
  const { title, names, axis, series } = JSON.parse(figure.querySelector("script").textContent);
  const canvas = add(add(figure, "div", { className: "chart" }), "canvas");
  const told = ({ name, shares }) => (shares ? `${name}: ${names.map((each, i) => `${each} ${percent(shares[i])}`).join(", ")}` : name);
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", [title, ...series.map(told)].join(". "));
  const soft = () => colour("soft");
  const isShare = !names && series.every(({ points }) => points.every(([x]) => x >= 0 && x <= 1));
  const x = { type: names ? "category" : "linear", grid: { display: false }, ticks: { color: soft, autoSkip: !names }, title: { display: true, text: axis, color: soft }, ...(isShare && { min: 0, max: 1 }) };
  const y = { beginAtZero: true, border: { display: false }, grid: { color: () => colour("line") }, ticks: { color: soft, maxTicksLimit: 6, callback: percent } };
  const legend = (chart) => Chart.defaults.plugins.legend.labels.generateLabels(chart).map((item) => ({ ...item, fontColor: soft(), lineWidth: 0 }));
  const tooltip = { label: (point) => `${point.dataset.label}: ${percent(point.parsed.y)}`, title: ([point]) => point && `${axis} ${names ? point.label : point.parsed.x}` };
  new Chart(canvas, {
    type: names ? "bar" : "line",
    data: { labels: names, datasets: series.map(datasetOf) },
    options: {
      scales: { x, y },
      clip: false,
      interaction: { mode: names ? "index" : "nearest", axis: "x", intersect: false },
      plugins: { legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10, generateLabels: legend } }, tooltip: { callbacks: tooltip } },
    },
  });
}

// Paper cannot be clicked, so it gets each fault's evidence, longer lists with no filter, and all that was audited.
let openedForPaper = [];
function setPaper(wanted) {
  if (wanted !== isOnPaper) {
    isOnPaper = wanted;
    openedForPaper.forEach((details) => (details.open = false));
    openedForPaper = wanted ? all(".findings > li:not(.info) details, details.about, details.warning").filter((details) => !details.open) : [];
    openedForPaper.forEach((details) => (details.open = true));
    showPanes();
  }
  redraw();
}
addEventListener("beforeprint", () => setPaper(true));
addEventListener("afterprint", () => setPaper(false));
const media = [matchMedia("print"), matchMedia("(prefers-color-scheme: dark)")];
media[0].onchange = ({ matches }) => setPaper(matches);
media[1].onchange = redraw;

choice?.addEventListener("input", showPanes);
// Going Back, a browser puts the old values into the controls and says nothing.
addEventListener("pageshow", () => setTimeout(showPanes));
showPanes();
setPaper(media[0].matches);
