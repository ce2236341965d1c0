// Builds elements. Strings always become text nodes, so a name or a typed card is never markup.

const HANDLERS = ["onclick", "onkeydown"]; // `update` carries these over.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value || null;
    else if (name === "style") Object.entries(value).forEach((rule) => element.style.setProperty(...rule));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// Does what `fill` does, but changes elements in place, so that a click under way and the focus survive. An element with
// a `data-key` stays only for a new one with the same key.
export function update(element, ...children) {
  match(element, fill(new DocumentFragment(), children));
}

function match(parent, model) {
  const wanted = [...model.childNodes];
  const keys = new Set(wanted.map((node) => node.dataset?.key));
  [...parent.childNodes].filter((node) => node.dataset?.key && !keys.has(node.dataset.key)).forEach((node) => node.remove());
  wanted.forEach((node, place) => {
    const old = parent.childNodes[place];
    if (!old || old.dataset?.key !== node.dataset?.key) parent.insertBefore(node, old ?? null);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (node instanceof Text) old.data = node.data;
    else {
      matchAttributes(old, node);
      match(old, node);
    }
  });
  [...parent.childNodes].slice(wanted.length).forEach((node) => node.remove());
}

function matchAttributes(old, model) {
  for (const name of new Set([...old.getAttributeNames(), ...model.getAttributeNames()])) {
    if (name === "style") old.style.cssText = model.style.cssText;
    else if (!model.hasAttribute(name)) old.removeAttribute(name);
    else if (old.getAttribute(name) !== model.getAttribute(name)) old.setAttribute(name, model.getAttribute(name));
  }
  for (const name of HANDLERS) old[name] = model[name];
}

export const soMany = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const remark = (text) => html("p", { class: "remark" }, text);

export const faultLine = () => html("p", { class: "fault", role: "alert" });

export const waiting = (text) => html("span", { class: "waiting" }, text);

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

export const form = (submit, ...children) =>
  html("form", { class: "controls", onsubmit: (event) => (event.preventDefault(), submit()) }, children);

// Returns a table for rows of text, of which the first is the heading.
export const textTable = ([head, ...rows]) =>
  html("div", { class: "scroller" }, html(
    "table",
    {},
    html("tr", {}, head.map((cell) => html("th", {}, cell))),
    rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))),
  ));

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

// Returns the attributes that make a shape in a drawing work like a button.
export const pressable = (label, press) => ({
  role: "button",
  tabindex: 0,
  "aria-label": label,
  onclick: press,
  onkeydown: (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  },
});

// Makes a drawing one tab stop, from which the arrow keys go on to its other buttons.
export function moveFocus(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const all = [...event.currentTarget.querySelectorAll("[role=button]")];
  all.at((all.indexOf(event.target) + step) % all.length).focus();
}

// Returns the text with each part in backticks as code.
export const withCode = (text) => text.split(/`+([^`]+)`+/).map((part, at) => (at % 2 ? html("code", {}, part) : part));

// Returns a labelled control, with a place beside it for what is wrong with its value.
export function field(name, label, value, { words, long, placeholder } = {}) {
  const about = { name, "aria-describedby": `${name}-fault` };
  const control = words
    ? html("select", about, words.map((word) => html("option", { value: word.value ?? word }, word.label ?? word)))
    : html(long ? "textarea" : "input", { ...about, placeholder, rows: long && 2, autocomplete: "off", spellcheck: "false" });
  control.value = value ?? "";
  if (words && control.selectedIndex < 0 && value) control.append(new Option(value, value, true, true));
  return html(
    "div",
    { class: long ? "field long" : "field" },
    html("label", {}, html("span", {}, label), control),
    html("p", { class: "fault", id: `${name}-fault`, role: "alert" }),
  );
}

export function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
