// Builds the parts of an answer that several views show.

import { NO_MOVES, linkWith } from "./address.js";
import { cardView } from "./cards.js";
import { saveChart, tailChart } from "./charts.js";
import { button, download, html, remark } from "./dom.js";

export function answerPanel({ headline, heading, fraction, method, facts = [], remarks = [] }) {
  const stacked = fraction?.length === 2 && { class: "fraction", role: "math", "aria-label": fraction.join(" over ") };
  return [
    html(
      "div",
      { class: "headline" },
      html("div", {}, html("strong", { id: "headline" }, headline.big), html("span", {}, headline.label)),
      stacked && html("div", stacked, fraction.map((part) => html("span", {}, part))),
    ),
    html("p", { class: "method", id: "heading" }, heading),
    html("p", { class: "method", id: "method" }, method),
    html("dl", {}, facts.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])),
    remarks.map(remark),
  ];
}

export function chartPanel(title, hint, chart, file, { heading, method }) {
  const save = ({ target }) => saveChart(target.closest(".panel"), file, [title, heading, method]);
  return html("section", { class: "panel" }, html("header", {}, html("h2", {}, title), button("Save chart", save, { class: "link" })), chart, hint && remark(hint));
}

export const tailPanel = (result, name) =>
  result.tail && chartPanel(`Chance of this or ${result.tail.side}`, "The scale is logarithmic. The band is the 95% interval.", tailChart(result.tail), `${name}-tail.svg`, result);

export function foundPanel({ found, player }) {
  if (!found) return null;
  const href = linkWith({ ...NO_MOVES, view: "replay", cards: found.typed, choices: found.choices, player: found.choices ? null : player, deal: null, games: null, event: null, value: null });
  return html(
    "section",
    { class: "panel" },
    html("header", {}, html("h2", {}, "A deal on which it happens"), html("a", { href }, "Replay this deal")),
    html("div", { class: "strip" }, found.cards.slice(0, 208).map((name) => cardView(name, found.named))),
  );
}

export function downloads({ files }, name) {
  const save = (kind, type) => button(kind.toUpperCase(), () => download(`${name}.${kind}`, type, files[kind]), { class: "quiet" });
  return html("p", { class: "row" }, "Download the data:", save("csv", "text/csv"), save("json", "application/json"));
}
