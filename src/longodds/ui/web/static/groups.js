// Splits an answer by one of its measures, and asks for the ratio of two.

import { NO_MOVES, linkWith, read } from "./address.js";
import { chartPanel } from "./answer.js";
import { rankedChart } from "./comparison_charts.js";
import { field, fill, form, html, remark, textTable } from "./dom.js";

const MOST_DRAWN = 30;

// The controls appear once an answer has shown which measures the rule returns.
export function breakdownControls(changed) {
  const element = form(changed);
  element.onchange = changed;
  element.classList.add("breakdown");
  let offered;

  function offer(measures) {
    const names = measures.map(({ name }) => name).join();
    if (names === offered || (offered && !names)) return;
    offered = names;
    const means = measures.filter(({ has_mean }) => has_mean).map(({ name }) => name);
    const ratios = means.flatMap((top) => means.filter((bottom) => bottom !== top).map((bottom) => `${top}/${bottom}`));
    const control = (name, label, none, words) =>
      (words.length > 1 || read(name)) && field(name, label, read(name), { words: [{ value: "", label: none }, ...words] });
    fill(element, control("by", "split by", "nothing", measures.map(({ name }) => name)), control("ratio", "ratio", "none", ratios));
  }

  return { element, offer };
}

export function groupsPanel(result, name) {
  const { groups, player, effort } = result;
  if (!groups) return null;
  const [head, ...rows] = groups.table;
  const link = (deal) => deal && html("a", { href: linkWith({ view: "replay", ...deal, player, effort, cards: null, games: null, ...NO_MOVES }) }, "Replay");
  const drawn = rows.length <= MOST_DRAWN ? groups.figures : [];
  const chart = (figure) => chartPanel(`${figure.title}, by ${groups.by}`, null, rankedChart(figure), `${name}-by-${groups.by}.svg`, result);
  return [
    html(
      "section",
      { class: "panel", id: "groups" },
      html("h2", {}, `By ${groups.by}`),
      textTable([[...head, ""], ...rows.map((row, at) => [...row, link(groups.deals[at])])]),
      groups.remarks.map(remark),
    ),
    html("div", { class: "pair" }, drawn.map(chart)),
  ];
}
