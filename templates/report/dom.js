"use strict";
// Text from models and users enters the page only through `el`, as text nodes.

// Control characters and text-direction overrides are shown as escapes, as in the other formats.
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

function printable(text) {
  const escape = (found) => "\\u" + found.charCodeAt(0).toString(16).padStart(4, "0");
  return String(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, escape);
}

/** `el("p.note", child, ...)`. Children are nodes, texts or lists; null and false are skipped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) {
      node.append(child instanceof Node ? child : printable(child));
    }
  }
  return node;
}

function set(node, properties) {
  return Object.assign(node, properties);
}

function byId(id) {
  return document.getElementById(id);
}

function option(value, text) {
  return set(el("option", text), { value });
}

function dropdown(choices) {
  return set(el("select", choices.map(([value, text]) => option(value, text))), { autocomplete: "off" });
}

function badge(run) {
  const node = set(el("span.badge", run.letter), { title: run.name });
  node.style.background = run.colour;
  return node;
}

const OUTCOME_SIGNS = { pass: "✓", fail: "✕", truncated: "…", error: "!", unsupported: "–", ungraded: "○" };
