// One result in full: verdict, conversation, code diff and requests.
// The class `searched` marks the text that `readableParts` gives to the search.

const ROLES = { system: "System prompt", user: "Prompt", assistant: "Reply", tool: "Tool result" };
const EARLY_ENDINGS = {
  length: "cut off at the token limit",
  context: "cut off at the end of the context window",
  repetition: "stopped for repeating itself",
  content_filter: "blocked by a content filter",
};

function collapsible(title, ...content) {
  return el("details.fold", el("summary", title), content);
}

function pairList(pairs, { term = "dt", value = "dd" } = {}) {
  const known = pairs.filter(([, text]) => text != null);
  const rows = known.map(([name, text]) => [el(term, name), el(value, text)]);
  return known.length > 0 && el("dl.pairs", rows);
}

function callView(call) {
  const body = call.arguments
    ? pairList(call.arguments, { term: "dt.searched", value: "dd.searched" })
    : [el("p.flag", "These arguments could not be parsed."), el("pre.searched", call.raw)];
  return el("div.call", el("p", "Calls ", el("code.searched", call.name)), body);
}

let imageLines;

function imageView({ line, title }) {
  if (line == null) return el("p.muted", title);
  imageLines ??= byId("item-images").textContent.split("\n");
  const image = set(el("img"), { src: imageLines[line], alt: title, title });
  image.addEventListener("click", () => image.classList.toggle("zoomed"));
  return image;
}

function messageView(message) {
  const { role, content, reasoning, calls, raw, finish, images = [] } = message;
  const isEmpty = !content && !calls.length && !images.length;
  return el(
    "div.message." + role,
    el("h4", ROLES[role], message.tool_name && [" · ", message.tool_name]),
    reasoning && collapsible("Reasoning", el("pre.searched", reasoning)),
    images.map(imageView),
    content ? el("pre.searched", content) : isEmpty && el("p.muted", "(empty)"),
    calls.map(callView),
    raw && collapsible("Raw reply", el("pre", raw)),
    EARLY_ENDINGS[finish] && el("p.flag", `The reply was ${EARLY_ENDINGS[finish]}.`),
  );
}

function diffView(diff) {
  const style = (line) =>
    /^(\+\+\+ |--- |@@)/.test(line) ? "hunk" : ({ "+": "added", "-": "removed" }[line[0]] ?? "same");
  const lines = diff.trimEnd().split("\n").map((line) => el("span." + style(line), line + "\n"));
  return el("div.message", el("h4", "Code diff"), el("pre.diff.searched", lines));
}

function requestsView(requests, columns) {
  const head = el("thead", el("tr", columns.map((title) => el("th", title))));
  const body = el("tbody", requests.map((row) => el("tr", row.map((text) => el("td", text)))));
  return collapsible(`Requests (${requests.length})`, el("div.scroll", el("table", head, body)));
}

function resultView(record, outcome, requestColumns) {
  const { expected, extracted, machine, details, metadata, tools, diff, requests } = record;
  const searched = { value: "dd.searched" };
  return el(
    "div.result",
    el("p.reason", el("span.pill." + outcome, OUTCOME_SIGNS[outcome], " ", outcome), " ", el("span.searched", record.reason)),
    pairList([["Rubric", record.rubric], ["Expected", expected], ["Model’s answer", extracted]], searched),
    pairList([["Machine", machine]]),
    diff && diffView(diff),
    record.messages.map(messageView),
    record.judgements && collapsible("What the judge wrote", pairList(record.judgements, searched)),
    tools && collapsible("Tools offered", el("pre", tools)),
    details && collapsible("Grader’s details", pairList(Object.entries(details))),
    metadata && collapsible("Metadata", pairList(Object.entries(metadata), searched)),
    requests.length > 0 && requestsView(requests, requestColumns),
  );
}
