// Building elements. Strings always become text nodes, so a name or a typed card is never markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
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

export const button = (label, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, label);

// The attributes that make a shape in a drawing work like a button.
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

// A labelled control, with a place beside it for what is wrong with its value.
export function field(name, label, value, { words, long, placeholder } = {}) {
  const about = { name, "aria-describedby": `${name}-fault` };
  const control = words
    ? html("select", about, words.map((word) => html("option", { value: word.value ?? word }, word.label ?? word)))
    : html(long ? "textarea" : "input", { ...about, placeholder, rows: long && 2, autocomplete: "off", spellcheck: "false" });
  control.value = value ?? "";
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
