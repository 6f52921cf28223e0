// The controls above the list of items. Their values are those of the address.

class Filters {
  controls = new Map();

  /** `onInput` receives the name of the control that the reader changed. */
  constructor(data, onInput) {
    this.data = data;
    this.onInput = onInput;
    this.defaults = data.startOnFlips ? { flipped: "runs" } : {};
    const search = { type: "search", placeholder: 'Words, or a "quoted phrase"', maxLength: MAX_SEARCH_LENGTH };
    this.add("search", "Search", set(el("input"), search));
    if (data.runs.length > 1) {
      const hasEarlierRuns = data.defaultRuns.length < data.runs.length;
      const groups = hasEarlierRuns ? [["", "Latest"], ["all", "All"]] : [["", "All"]];
      const runs = data.runs.map((run) => [run.letter, `${run.letter} ${run.name}`]);
      this.add("run", "Run", dropdown([...groups, ...runs]));
    }
    const outcomes = Object.keys(OUTCOME_SIGNS).map((outcome) => [outcome, outcome]);
    this.add("outcome", "Outcome", dropdown([["", "All"], ["not-passed", "not passed"], ...outcomes]));
    const flips = this.flipChoices();
    if (flips.length) this.add("flipped", "Verdict differs", dropdown([["", "All"], ...flips]));
    for (const { name, title, values, keys } of data.facets.filter((facet) => facet.values.length > 1)) {
      this.add(name, title, dropdown([["", "All"], ...values.map((text, n) => [keys[n], text])]));
    }
  }

  flipChoices() {
    const { runs, defaultRuns, items } = this.data;
    const choices = defaultRuns.length > 1 ? [["runs", "between runs"]] : [];
    if (defaultRuns.length === 2) {
      choices.push(...defaultRuns.map((run) => [runs[run].letter, `worse in ${runs[run].letter}`]));
    }
    const hasTrials = (item) => Object.values(item.runs).some(({ outcomes }) => outcomes.length > 1);
    return items.some(hasTrials) ? [...choices, ["trials", "between trials"]] : choices;
  }

  add(name, title, control) {
    // Without this, Back lets the browser restore a value that the list knows nothing of.
    set(control, { name, autocomplete: "off" });
    control.addEventListener("input", () => this.onInput(name));
    this.controls.set(name, control);
    byId("filters").append(el("label", el("span", title), control));
  }

  value(name) {
    return this.controls.get(name)?.value ?? "";
  }

  get isEmpty() {
    return [...this.controls.values()].every((control) => !control.value);
  }

  /** Set every control. Return a sentence for each value that this report does not offer. */
  setValues(values) {
    const problems = [];
    for (const [name, control] of this.controls) {
      const wanted = values[name] ?? "";
      control.value = name === "search" ? wanted.slice(0, MAX_SEARCH_LENGTH) : wanted;
      if (control.selectedIndex === -1) {
        control.value = "";
        const title = control.previousSibling.textContent;
        problems.push(`The filter “${title}: ${wanted}” is ignored, because this report has no such choice.`);
      }
    }
    return problems;
  }

  /** Return `[name, value]` for each control that differs from how the page opens. */
  changed() {
    const pairs = [...this.controls].map(([name, control]) => [name, control.value]);
    return pairs.filter(([name, value]) => value !== (this.defaults[name] ?? ""));
  }
}
