// Shows good play as a chart, with a colour for each choice.

import { read, write } from "./address.js";
import { answerPanel } from "./answer.js";
import { fill, form, html, remark, textTable, valuesOf } from "./dom.js";
import { job } from "./job.js";
import { playerField } from "./players.js";

const COLOURS = 6;

function chart({ rows: [[corner, ...heads], ...rows], across }) {
  const main = (text) => text.split(/\/|, or else|;/)[0].replace(/(\(\d+\))?[*?]*$/, "");
  const choices = [...new Set(rows.flatMap((row) => row.slice(1)).filter(Boolean).map(main))].sort();
  const looks = (text) => [text && choices.length <= COLOURS && `colour-${choices.indexOf(main(text))}`, text.endsWith("?") && "close"];
  const cell = (text) => html("td", { class: looks(text).filter(Boolean).join(" ") }, text);
  return html("div", { class: "scroller" }, html(
    "table",
    { class: "strategy" },
    across && html("tr", {}, html("td"), html("th", { class: "axis", colspan: heads.length, scope: "colgroup" }, across)),
    html("tr", {}, html("th", { class: "axis" }, corner), heads.map((text) => html("th", {}, text))),
    rows.map(([view, ...cells]) => html("tr", {}, html("th", { scope: "row" }, view), cells.map(cell))),
  ));
}

export function strategyPanel({ strategy }) {
  if (!strategy) return null;
  return html(
    "section",
    { class: "panel" },
    html("h2", {}, strategy.is_learned ? "The learned chart" : "Best play"),
    strategy.is_chart ? chart(strategy) : [remark("The rule gives its choices no view, so these are its own variables."), textTable(strategy.rows)],
    strategy.notes.map(remark),
  );
}

export function strategyView(page) {
  const [work, answer] = [job(), html("div")];
  const controls = form(run, playerField(page.game, ["", "best", "learned"]));
  controls.onchange = run;

  async function run() {
    fill(answer);
    write(valuesOf(controls));
    const { result } = await work.run("strategy", { player: read("player") });
    if (result) fill(answer, strategyPanel(result), html("section", { class: "panel" }, answerPanel(result)));
  }

  fill(page.body, html("section", { class: "panel" }, controls, work.element), answer);
  run();
  return work.leave;
}
