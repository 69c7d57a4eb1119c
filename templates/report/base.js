// The data, and the few ways that anything gets onto the page. All these files become one module.

const report = JSON.parse(document.getElementById("report").textContent);
const TONES = { PASS: "good", WARN: "warn", FAIL: "bad" };

const byId = (id) => document.getElementById(id);
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 }).format;
const percent = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;
const folded = (text) => text.normalize("NFKC").toLowerCase();

/** The page's side of `Language` in core/text.py. */
function say(english, values = {}) {
  return (report.phrases[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** `h("a.chip", {href}, "text")`. Strings become text nodes, and nothing here parses HTML. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const isDrawn = tag === "svg" || tag === "path";
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node || (child && typeof child === "string")) node.append(child);
    else if (child && typeof child === "object") {
      const { style, ...attributes } = child;
      Object.assign(node.style, style); // The policy forbids style attributes, but not this.
      for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    }
  }
  return node;
}

/** `backticks` set code, as they do in the journal. Nothing else is markup. */
function prose(text, words = []) {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((piece, place) => (place % 2 ? h("code", marked(piece, words)) : marked(piece, words)));
}

function marked(text, words) {
  if (!words.length) return text;
  const any = new RegExp(`(${words.map((word) => word.source).join("|")})`, "i");
  return text.split(any).map((piece, place) => (place % 2 ? h("mark", piece) : piece));
}

/** A browser may refuse storage to a page on disk. Then nothing is kept, and all else works. */
function recall(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(`workflow-report-${name}`));
  } catch {
    return null;
  }
}

function keep(storage, name, value) {
  try {
    window[storage].setItem(`workflow-report-${name}`, JSON.stringify(value));
  } catch {
    // As above.
  }
}

const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
const empty = (text) => h("p.empty", text);
const card = (title, ...content) => h("section.card", h("h2", title), content);
const heading = (title, note) => h("header.heading", h("h1", title), note && h("p", note));
const eventCount = (count) => (count === 1 ? say("One event") : say("{count} events", { count: figure(count) }));
const share = (part, whole) => say("{part} of {whole}", { part: figure(part), whole: figure(whole) });
const phaseTitle = ({ number, name }) => say("Phase {number}", { number }) + (name ? ` — ${name}` : "");

/** Round values that enclose `low` and `high` in about `steps` steps. */
function ticks(low, high, steps) {
  const isFlat = high - low <= Math.abs(high) * 1e-12;
  const rough = (isFlat ? Math.abs(high) || 1 : high - low) / steps;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(15)));
}
