// One item of the list: its summary row and, once opened, two runs side by side.

const MAX_TRIALS_AS_SIGNS = 5;
const SUMMARY_LENGTH = 240;
// So much of a summary line is in sight even on a phone.
const VISIBLE_LENGTH = 30;

function isNotPassed(outcome) {
  return outcome !== "pass" && outcome !== "ungraded";
}

class ItemRow {
  panes = [];

  /** `matches` holds `{run, trial}` for each of the item's results that fits the filters. */
  constructor(list, item, matches) {
    Object.assign(this, { list, data: list.data, item, matches });
    this.featured = this.firstFailure(matches);
    this.node = list.search.highlight(el("details.item", this.summary()));
    this.node.addEventListener("toggle", () => {
      if (this.node.open && !this.panes.length) this.open();
      if (this.node.isConnected) list.saveView();
    });
  }

  outcome({ run, trial }) {
    return this.item.runs[run].outcomes[trial];
  }

  record({ run, trial }) {
    return this.data.record(this.item.runs[run].line + trial);
  }

  firstFailure(results) {
    return results.find((result) => isNotPassed(this.outcome(result))) ?? results[0];
  }

  /** Choose the trial of a run to show: one that fits the filters, and a failed one if any is. */
  resultOf(run) {
    const matching = this.matches.filter((match) => match.run === run);
    return this.firstFailure(matching.length ? matching : trialsOf(this.item, run));
  }

  summary() {
    const record = this.record(this.featured);
    const prompt = record.messages.find((message) => message.role === "user")?.content ?? "";
    const reason = isNotPassed(this.outcome(this.featured)) ? record.reason : "";
    const groups = new Set([record.suite, record.family, record.level && `level ${record.level}`]);
    const inSight = [record.id, prompt.slice(0, VISIBLE_LENGTH), reason.slice(0, VISIBLE_LENGTH)];
    const excerpt = this.list.search.excerpt(record, inSight);
    const letter = this.list.runs.length > 1 && `${this.data.runs[this.featured.run].letter}: `;
    return el(
      "summary",
      el(
        "span.about",
        el("span.line", el("b.searched", record.id), el("span.muted", [...groups].filter(Boolean).join(" · "))),
        el("span.line.prompt.searched", prompt.slice(0, SUMMARY_LENGTH)),
        reason && el("span.line.muted", letter, el("span.searched", reason.slice(0, SUMMARY_LENGTH))),
        excerpt && el("span.line.muted.excerpt", letter, excerpt[0], " · ", el("span.searched", excerpt[1])),
      ),
      el("span.marks", this.list.runs.filter((run) => this.item.runs[run]).map((run) => this.pill(run))),
    );
  }

  pill(run) {
    const { outcomes } = this.item.runs[run];
    const { letter, name } = this.data.runs[run];
    const allSame = outcomes.every((outcome) => outcome === outcomes[0]);
    const passes = outcomes.filter((outcome) => outcome === "pass").length;
    const signs =
      outcomes.length > MAX_TRIALS_AS_SIGNS
        ? `${passes}/${outcomes.length}`
        : outcomes.map((outcome) => OUTCOME_SIGNS[outcome]).join("");
    const text = this.list.runs.length > 1 ? [letter, " ", signs] : [signs, allSame && " " + outcomes[0]];
    const pill = el("span.pill." + (allSame ? outcomes[0] : "mixed"), text);
    const isMatch = this.matches.some((match) => match.run === run);
    pill.classList.toggle("unmatched", !isMatch);
    const title = `${name}: ${outcomes.join(", ")}${isMatch ? "" : " (does not match the filters)"}`;
    return set(pill, { title, role: "img", ariaLabel: title });
  }

  /** The featured run, and beside it one with another score if there is one. */
  defaultPanes() {
    const { item, featured } = this;
    const { defaultRuns, runs } = this.data;
    const others = [...defaultRuns, ...runs.keys()].filter((run) => run !== featured.run && item.runs[run]);
    const differs = (run) => defaultRuns.includes(run) && item.runs[run].score !== item.runs[featured.run].score;
    const other = others.find(differs) ?? others[0];
    if (other === undefined) return [featured];
    const pair = [featured, this.resultOf(other)];
    // The run that the reader asked for comes first, which on a phone is on top.
    return this.list.selectsResults ? pair : pair.sort((a, b) => a.run - b.run);
  }

  open(results = this.defaultPanes()) {
    this.panes = results.map((result) => ({ ...result }));
    this.node.append(el("div.panes", this.panes.map((pane) => this.paneView(pane))));
    this.node.open = true;
    scrollToMatches(this.node.lastChild);
  }

  /** Show one result under a choice of run and trial. A choice is written back into `pane`. */
  paneView(pane) {
    const { runs, requestColumns } = this.data;
    const runChoice = dropdown(Object.keys(this.item.runs).map((run) => [run, runs[run].name]));
    set(runChoice, { value: pane.run, ariaLabel: "Run" });
    const trialChoice = set(dropdown([]), { ariaLabel: "Trial" });
    const [letter, body] = [el("span"), el("div")];
    const show = () => {
      const trials = trialsOf(this.item, pane.run);
      const title = (result) => `Trial ${this.record(result).trial + 1}: ${this.outcome(result)}`;
      trialChoice.replaceChildren(...trials.map((result) => option(result.trial, title(result))));
      set(trialChoice, { value: pane.trial, hidden: trials.length < 2 });
      letter.replaceChildren(badge(runs[pane.run]));
      const view = resultView(this.record(pane), this.outcome(pane), requestColumns);
      body.replaceChildren(this.list.search.highlight(view));
    };
    const choose = (result) => {
      Object.assign(pane, result);
      show();
      scrollToMatches(body);
      this.list.saveView();
    };
    runChoice.addEventListener("change", () => choose(this.resultOf(Number(runChoice.value))));
    trialChoice.addEventListener("change", () => choose({ trial: trialChoice.selectedIndex }));
    show();
    return el("div.pane", el("div.picker", runs.length > 1 && [letter, runChoice], trialChoice), body);
  }

  /** Name the open item and its panes for the address. `B:2` is the second trial of run B. */
  toParams() {
    const pane = ({ run, trial }) => this.data.runs[run].letter + (trial ? `:${trial + 1}` : "");
    return [["item", itemName(this.record(this.panes[0]))], ["runs", this.panes.map(pane).join(",")]];
  }
}

function itemName({ suite, id }) {
  return `${suite}/${id}`;
}

function trialsOf(item, run) {
  return (item.runs[run]?.outcomes ?? []).map((_, trial) => ({ run, trial }));
}
