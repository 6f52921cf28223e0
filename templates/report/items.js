// The list of items: which ones fit the filters, and how the list follows the address.

const PAGE_SIZE = 25;

/** What `report/html/items.py` wrote into the page. A run is its position in `runs`. */
class ItemData {
  searchTexts = [];

  constructor() {
    Object.assign(this, JSON.parse(byId("item-index").textContent));
    this.lines = byId("item-records").textContent.split("\n");
    // The address names a value by its text. One that is empty or repeated also needs its position.
    for (const facet of this.facets) {
      facet.keys = facet.values.map((text, n) => (text && facet.values.indexOf(text) === n ? text : `${text}#${n}`));
    }
  }

  record(line) {
    return JSON.parse(this.lines[line]);
  }

  /** The parts are joined by a character that none holds, so that no phrase spans two of them. */
  searchText(line) {
    return (this.searchTexts[line] ??= readableParts(this.record(line)).map(([, text]) => text).join("\0"));
  }

  runWithLetter(letter) {
    return this.runs.findIndex((run) => run.letter === letter);
  }
}

class ItemList {
  data = new ItemData();
  filters = new Filters(this.data, (name) => this.onInput(name));
  paramNames = [...this.filters.controls.keys(), "item", "runs"];

  constructor() {
    const searchBox = this.filters.controls.get("search");
    searchBox.addEventListener("change", () => (this.isTyping = false));
    byId("clear").addEventListener("click", () => this.choose({}));
    byId("show-more").addEventListener("click", () => this.showMore()?.node.firstChild.focus());
    document.addEventListener("click", (event) => {
      const link = event.target.closest("[data-filters]");
      if (link) this.followLink(JSON.parse(link.dataset.filters));
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input, select")) return;
      event.preventDefault();
      searchBox.focus();
    });
    address.listeners.push(() => this.loadView());
  }

  /** Each change of a filter is a step for Back, and so is a whole search, but not each letter. */
  onInput(name) {
    const newEntry = !(name === "search" && this.isTyping);
    this.update();
    this.isTyping = name === "search";
    this.saveView({ newEntry });
  }

  choose(values) {
    this.update(this.filters.setValues(values));
    this.saveView({ newEntry: true });
  }

  /** List the items behind a cell of a table. It gives runs by number and facets by position. */
  followLink({ run, search, panes, ...positions }) {
    const { runs, facets } = this.data;
    const find = (number) => runs.findIndex((one) => one.number === number);
    const values = { search, run: runs[find(run)]?.letter };
    for (const { name, keys } of facets) values[name] = keys[positions[name]];
    this.choose({ ...values, outcome: positions.outcome });
    if (run !== undefined && find(run) < 0) {
      this.showProblems(["This page does not hold the items of that run. These are from the others."]);
    } else if (this.search.id) {
      // Two suites can have an item of the same id.
      for (const row of this.rows) {
        const chosen = (panes ?? []).map(find).filter((one) => row.item.runs[one]);
        row.open(chosen.length ? chosen.map((one) => row.resultOf(one)) : undefined);
      }
    }
    address.goTo("items");
  }

  viewInAddress() {
    return JSON.stringify(this.paramNames.map((name) => address.params.getAll(name)));
  }

  saveView({ newEntry = false } = {}) {
    const openItems = this.rows.filter((row) => row.node.open && row.panes.length);
    address.replace(this.paramNames, [...this.filters.changed(), ...openItems.flatMap((row) => row.toParams())]);
    if (newEntry || this.viewInAddress() !== this.shownView) address.section = "items";
    this.shownView = this.viewInAddress();
    address.save({ newEntry });
  }

  loadView() {
    this.isTyping = false;
    if (this.viewInAddress() === this.shownView) return;
    const { params } = address;
    const problems = this.filters.setValues({ ...this.filters.defaults, ...Object.fromEntries(params) });
    this.update();
    params.getAll("item").forEach((name, n) => {
      if (!this.openItem(name, params.getAll("runs")[n] ?? "")) problems.push(`The item “${name}” is not in this list.`);
    });
    this.showProblems(problems);
    this.shownView = this.viewInAddress();
  }

  /** Open an item that the address names, and return whether the list has it. */
  openItem(name, paneList) {
    const panes = paneList
      .split(",", 2)
      .map((pane) => pane.split(":"))
      .map(([letter, trial = 1]) => ({ run: this.data.runWithLetter(letter), trial: trial - 1 }))
      .filter(({ run }) => run >= 0);
    // Runs with different seeds give one name to different items, so the first run decides.
    const position = this.matches.findIndex(({ item, results }) => {
      const line = item.runs[(panes[0] ?? results[0]).run]?.line;
      return line !== undefined && itemName(this.data.record(line)) === name;
    });
    if (position < 0) return false;
    while (this.rows.length <= position) this.showMore();
    const row = this.rows[position];
    const known = panes.filter(({ run, trial }) => row.item.runs[run]?.outcomes[trial]);
    if (!row.panes.length) row.open(known.length ? known : undefined);
    return true;
  }

  showProblems(problems) {
    byId("item-problems")?.remove();
    if (problems.length) byId("item-list").before(set(el("p.flag", problems.join(" ")), { id: "item-problems", role: "alert" }));
  }

  update(problems = []) {
    const { items, runs, defaultRuns } = this.data;
    const [run, outcome] = [this.filters.value("run"), this.filters.value("outcome")];
    this.runs = { "": defaultRuns, all: [...runs.keys()] }[run] ?? [this.data.runWithLetter(run)];
    this.search = new Search(this.filters.value("search"));
    this.selectsResults = Boolean(outcome || this.search.anyTerm || this.runs.length === 1);
    const [fitsItem, fitsResult] = [this.itemFilter(), this.resultFilter()];
    const resultsOf = (item) => this.runs.flatMap((one) => trialsOf(item, one)).filter((one) => fitsResult(item, one));
    this.matches = items
      .filter(fitsItem)
      .map((item) => ({ item, results: resultsOf(item) }))
      .filter(({ results }) => results.length);

    const [found, all] = [this.matches.length, items.length].map((n) => n.toLocaleString("en"));
    const noun = all === "1" ? "item" : "items";
    byId("item-count").textContent = found === all ? `${all} ${noun}` : `${found} of ${all} ${noun}`;
    byId("clear").hidden = this.filters.isEmpty;
    byId("item-list").replaceChildren(this.matches.length ? "" : el("p.empty", "No item matches."));
    this.showProblems(problems);
    this.isTyping = false;
    this.rows = [];
    this.showMore();
  }

  /** Return a test for the filters that are about an item as a whole. */
  itemFilter() {
    const chosen = this.data.facets.map(({ name, keys }) => keys.indexOf(this.filters.value(name)));
    const flipped = this.filters.value("flipped");
    return (item) =>
      chosen.every((position, facet) => position < 0 || item.facets[facet] === position) &&
      (!flipped || flipped === "trials" || this.flippedBetweenRuns(item, flipped));
  }

  /** Return a test for the filters that must all hold for the same trial of the same run. */
  resultFilter() {
    const { data, search } = this;
    const wanted = this.filters.value("outcome");
    const needsMixedTrials = this.filters.value("flipped") === "trials";
    return (item, { run, trial }) => {
      const { outcomes, score, line } = item.runs[run];
      if (needsMixedTrials && !(score > 0 && score < 1)) return false;
      if (wanted === "not-passed" ? !isNotPassed(outcomes[trial]) : wanted && wanted !== outcomes[trial]) return false;
      if (search.id) return data.record(line).id === search.id;
      return search.isEmpty || search.matches(data.searchText(line + trial));
    };
  }

  /** `worseRun` is a run's letter, or "runs" for any. An error has no score, so it flips nothing. */
  flippedBetweenRuns(item, worseRun) {
    const runs = [...this.data.defaultRuns, ...this.runs];
    const scores = runs.map((run) => item.runs[run]?.score).filter((score) => score != null);
    const lowest = worseRun === "runs" ? Math.min(...scores) : item.runs[this.data.runWithLetter(worseRun)]?.score;
    return lowest != null && lowest < Math.max(...scores);
  }

  /** Double the number of rows, and return the first new one. */
  showMore() {
    const shown = this.rows.length;
    const added = this.matches
      .slice(shown, shown + Math.max(PAGE_SIZE, shown))
      .map(({ item, results }) => new ItemRow(this, item, results));
    this.rows = this.rows.concat(added);
    added.forEach((row) => byId("item-list").append(row.node));
    byId("show-more").hidden = this.rows.length === this.matches.length;
    return added[0];
  }
}

if (byId("item-index")) new ItemList();
