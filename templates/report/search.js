// What the search box means, which text it looks in, and how a match is highlighted.

const MAX_SEARCH_LENGTH = 500;
const MAX_HIGHLIGHTS_PER_TEXT = 200;
const EXCERPT_BEFORE = 20;
const EXCERPT_AFTER = 200;

/** Return `[title, text]` for each part of a result that is searched: those that people read. */
function readableParts(record) {
  const messages = record.messages.flatMap(({ role, content, reasoning, calls }) => [
    [ROLES[role], content],
    ["Reasoning", reasoning],
    ...calls
      .flatMap((call) => [call.name, ...(call.arguments?.flat() ?? [call.raw])])
      .map((text) => ["Tool call", text]),
  ]);
  return [
    ["Id", record.id],
    ...messages,
    ["Reason", record.reason],
    ["Expected", record.expected],
    ["Model’s answer", record.extracted],
    ["Rubric", record.rubric],
    ["Code diff", record.diff],
    ...(record.judgements ?? []).map(([, reply]) => ["Judge", reply]),
    ...Object.entries(record.metadata ?? {}),
  ]
    .filter(([, text]) => text)
    .map(([title, text]) => [title, printable(text)]);
}

/** Words and "quoted phrases" that must all occur, in any letter case, or `id:` and an exact id. */
class Search {
  constructor(query) {
    this.id = query.match(/^id:(.+)/s)?.[1];
    // Phones type curly quotes. A phrase that is still being typed has no closing quote.
    const found = this.id ? [] : [...query.matchAll(/["“”„]([^"“”]*)["“”]?|\S+/g)];
    const sources = found
      .map(([word, phrase]) => (phrase ?? word).trim())
      .filter(Boolean)
      .sort((a, b) => b.length - a.length)
      .map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"))
      .map((source) => source.replace(/['‘’]/g, "['‘’]"));
    this.terms = sources.map((source) => new RegExp(source, "i"));
    this.anyTerm = sources.length ? new RegExp(sources.join("|"), "gi") : null;
  }

  get isEmpty() {
    return !this.id && !this.anyTerm;
  }

  matches(text) {
    return this.terms.every((term) => term.test(text));
  }

  /** Return the title and text around the longest term's first match, unless `shown` has it. */
  excerpt(record, shown) {
    const term = this.terms.find((one) => !shown.some((text) => one.test(text)));
    for (const [title, text] of term ? readableParts(record) : []) {
      const at = text.search(term);
      if (at < 0) continue;
      const start = Math.max(0, at - EXCERPT_BEFORE);
      return [title, (start ? "…" : "") + text.slice(start, at + EXCERPT_AFTER)];
    }
    return null;
  }

  /** Mark the matches in the `.searched` parts of `root`, and open the folds that hide one. */
  highlight(root) {
    if (!this.anyTerm) return root;
    for (const part of root.querySelectorAll(".searched")) {
      const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
      const nodes = [];
      while (walker.nextNode()) nodes.push(walker.currentNode);
      nodes.forEach((node) => node.replaceWith(...this.markedPieces(node.data)));
      if (part.querySelector("mark")) part.closest(".fold")?.setAttribute("open", "");
    }
    return root;
  }

  markedPieces(text) {
    const pieces = [];
    let end = 0;
    for (const match of text.matchAll(this.anyTerm)) {
      pieces.push(text.slice(end, match.index), el("mark", match[0]));
      end = match.index + match[0].length;
      if (pieces.length >= 2 * MAX_HIGHLIGHTS_PER_TEXT) break;
    }
    return [...pieces, text.slice(end)];
  }
}

/** A long text scrolls within its box, so bring each box's first match into view. */
function scrollToMatches(root) {
  for (const box of root.querySelectorAll(".searched:has(mark)")) {
    const offset = box.querySelector("mark").getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (offset > box.clientHeight * 0.8) box.scrollTop += offset - box.clientHeight / 3;
  }
}
