// Shows the answer, its charts and a live simulation.

import { NO_MOVES, linkWith, read, shownBefore, table, write } from "./address.js";
import { answerPanel, chartPanel, downloads, foundPanel, tailPanel } from "./answer.js";
import { lane, wasStopped } from "./api.js";
import { curveChart, scoreChart } from "./charts.js";
import { button, field, fill, form, html, remark, textTable, update, valuesOf, waiting } from "./dom.js";
import { breakdownControls, groupsPanel } from "./groups.js";
import { job } from "./job.js";
import { playerField } from "./players.js";
import { strategyPanel } from "./strategy.js";
import { streakPanel } from "./streak.js";

function scoreTable({ rows, score, named }, replay) {
  const line = (row) => [button(row.label, () => replay(row), { class: "link" }), row.chance, row.better, row.name];
  return textTable([[score, "chance", named ? "" : rows[0]?.or_better.toLowerCase(), ""], ...rows.map(line)]);
}

export function oddsView(page) {
  const { game } = page;
  const [work, search, streak] = [job(), lane(), streakPanel()];
  const [answer, charts, scores, files, working] = [html("div"), html("div", { class: "pair" }), html("div"), html("div"), html("pre")];
  const workingPanel = html("details", { class: "panel", hidden: true, open: true }, html("summary", {}, "The working"), working);
  const scoresPanel = html("details", { class: "panel", hidden: true }, html("summary", {}, "Every score"), scores);
  const [further, toast] = [html("div"), html("p", { class: "toast", role: "status" })];
  const breakdown = breakdownControls(() => {
    write(valuesOf(breakdown.element));
    return read("games") ? simulate() : answerAnew();
  });
  const back = button("Back to the best answer", answerAnew, { class: "link", hidden: true });
  let shown, exact; // These answers are for the options in the address.

  async function replay({ measure }, row) {
    const { open, player, effort } = shown;
    try {
      update(toast, waiting("Looking for such a game"));
      const deal = row.deal ?? (await search.ask("example", { ...table(), player, effort, measure, first: row.first, last: row.last })).deal;
      location.href = linkWith({ ...NO_MOVES, view: open ? "solve" : "replay", deal, player: open ? null : player, effort, cards: null, games: null });
    } catch (error) {
      if (!wasStopped(error)) update(toast, error.message, button("Close", () => update(toast), { class: "link" }));
    }
  }

  function scorePanel(measure, result) {
    const title = measure.measure ? `How games end: ${measure.measure}` : "How games end";
    const chart = scoreChart(measure, (row) => replay(measure, row));
    return chartPanel(title, `Click a bar to see a game that ended so. ${measure.beyond ?? ""}`, chart, `${game.key}-${measure.measure ?? "scores"}.svg`, result);
  }

  function show(result) {
    shown = result;
    if (result?.exact) exact = result;
    const measures = result ? [result, ...result.further_measures].filter(({ rows }) => rows.length) : [];
    const curve = result?.curve;
    update(answer, result && answerPanel(result), exact && exact !== result && remark(`The exact answer: ${exact.headline.big} ${exact.headline.label}. ${exact.method}`));
    update(charts, result && [
      measures.map((measure) => scorePanel(measure, result)),
      curve && chartPanel(curve.title, curve.band && `The band is the ${curve.band_label}.`, curveChart(curve), `${game.key}-curve.svg`, result),
      tailPanel(result, game.key),
      foundPanel(result),
    ]);
    update(further, result && [strategyPanel(result), groupsPanel(result, game.key)]);
    if (result) breakdown.offer(result.measures);
    update(scores, measures.map((measure) => scoreTable(measure, (row) => replay(measure, row))));
    update(files, result && downloads(result, game.key));
    update(working, result?.working.join("\n"));
    [workingPanel.hidden, scoresPanel.hidden] = [!result?.working.length, !measures.length];
  }

  async function run(task, request) {
    const before = shown;
    back.hidden = task === "odds";
    streak.wait("Waiting for the answer");
    const { result, stopped, failed } = await work.run(task, { ...request, by: read("by"), ratio: read("ratio") }, (partial) => show({ ...partial, remarks: [] }));
    if (!(result || stopped || failed)) return;
    if (stopped && shown !== before && !shown.exact) {
      const soFar = `${shown.method} ${shown.headline.big} ${shown.headline.label} (${shown.headline.how}).`;
      work.say(exact ? `Stopped. ${soFar}` : "Stopped. The interval shown holds wherever a run is stopped.");
    }
    show(result ?? exact ?? shown);
    if (failed) breakdown.offer([]);
    if (shown) streak.show(shown);
    else streak.wait();
    write(result ? {} : { games: null, player: null }, shown && { shown, exact });
  }

  function answerAnew() {
    if (page.commit()) streak.forget();
    exact = null;
    show(null);
    write({ games: null, player: null });
    run("odds");
  }

  function simulate() {
    if (page.commit()) {
      exact = null;
      show(null);
      streak.forget();
    }
    write(valuesOf(simulator));
    run("simulate", valuesOf(simulator));
  }

  const simulator = form(
    simulate,
    field("games", "games", read("games") ?? (game.key === "klondike" ? "1M" : "50M")),
    playerField(game, ["first", "random", "best", "learned", "lookahead", "open"]),
    html("button", {}, "Simulate"),
    back,
  );
  simulator.classList.add("simulator");
  fill(page.body, html("section", { class: "panel" }, answer, breakdown.element, simulator, work.element), further, charts, streak.element, workingPanel, scoresPanel, files, toast);
  const kept = shownBefore();
  if (kept) {
    exact = kept.exact;
    back.hidden = !read("games");
    show(kept.shown);
    streak.show(kept.shown);
  } else if (read("games")) simulate();
  else run("odds");
  return () => (work.leave(), search.stop(), streak.wait(), write({ games: null, player: null }));
}
