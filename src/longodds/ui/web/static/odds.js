// The answer, its charts, a live simulation, and the "won k of n" calculator.

import { linkWith, read, table, write } from "./address.js";
import { clearFaults, lane, showFault } from "./api.js";
import { curveChart, saveChart, scoreChart } from "./charts.js";
import { button, download, field, fill, html } from "./dom.js";

const PLAYERS = [
  { value: "first", label: "first choice" },
  { value: "random", label: "random" },
  { value: "best", label: "best play" },
];

function answerPanel({ headline, fraction, method, facts, remarks }) {
  return [
    html(
      "div",
      { class: "headline" },
      html("div", {}, html("strong", { id: "headline" }, headline.big), html("span", {}, headline.label)),
      fraction?.length === 2 && html("div", { class: "fraction", role: "math", "aria-label": fraction.join(" over ") }, fraction.map((part) => html("span", {}, part))),
    ),
    html("p", { class: "method", id: "method" }, method),
    html("dl", {}, facts.map(([label, text]) => [html("dt", {}, label), html("dd", {}, text)])),
    remarks.map((remark) => html("p", { class: "remark" }, remark)),
  ];
}

function chartPanel(title, hint, chart, file) {
  const save = button("Save chart", () => saveChart(chart, file), { class: "link" });
  return html("section", { class: "panel" }, html("header", {}, html("h2", {}, title), save), chart, hint && html("p", { class: "remark" }, hint));
}

function scoreTable({ rows, score }, replay) {
  const head = [score, "chance", "this good or better", ""].map((text) => html("th", {}, text));
  const line = (row) =>
    html("tr", {}, html("td", {}, button(row.label, () => replay(row), { class: "link" })), [row.chance, row.better, row.name].map((text) => html("td", {}, text)));
  return html("table", {}, html("tr", {}, head), rows.map(line));
}

export function oddsView(body, game) {
  const [work, sums, search] = [lane(), lane(), lane()];
  const [answer, charts, scores, working] = [html("div"), html("div", { class: "pair" }), html("div"), html("pre")];
  const [status, fault, notices] = [html("span", { class: "remark", role: "status" }), html("p", { class: "fault", role: "alert" }), html("div")];
  const [bar, streak] = [html("progress", { hidden: true }), html("p", { id: "streak", role: "status" })];
  const stop = button("Stop", work.stop, { class: "quiet", hidden: true });
  const workingPanel = html("details", { class: "panel", hidden: true, open: true }, html("summary", {}, "The working"), working);
  const streakTitle = html("h2", {}, "Won k of n games?");
  let shown;
  let runs = 0;

  async function replay(row) {
    const player = shown.open ? null : shown.player;
    try {
      status.textContent = "Looking for such a game…";
      const deal = row.deal ?? (await search.ask("example", { ...table(), player, first: row.first, last: row.last })).deal;
      location.href = linkWith({ view: shown.open ? "solve" : "replay", deal, player, cards: null, games: null });
    } catch (error) {
      status.textContent = error.message;
    }
  }

  function show(result) {
    shown = result;
    fill(answer, answerPanel(result));
    fill(
      charts,
      result.rows.length > 0 && chartPanel("How games end", "Click a score to see a game that ended so.", scoreChart(result, replay), `${game.key}-scores.svg`),
      result.curve && chartPanel(result.curve.title, result.curve.band && `The band is the ${result.curve.band_label}.`, curveChart(result.curve), `${game.key}-curve.svg`),
    );
    fill(scores, scoreTable(result, replay));
    working.textContent = result.working.join("\n");
    workingPanel.hidden = !result.working.length;
    streakTitle.textContent = result.event === "win" ? "Won k of n games?" : `A ${result.event} in k of n games?`;
  }

  async function run(task, request) {
    const mine = ++runs;
    clearFaults(document);
    fill(notices);
    bar.removeAttribute("value");
    [bar.hidden, stop.hidden, status.textContent] = [false, false, "Working…"];
    let outcome = "";
    try {
      show(await work.ask(task, { ...table(), ...request }, ({ partial, progress, notice }) => {
        if (partial) show({ ...partial, remarks: [] });
        if (notice) notices.append(html("p", { class: "remark" }, notice));
        if (progress) status.textContent = progress.text;
        if (progress?.share != null) bar.value = progress.share;
      }));
      calculate();
    } catch (error) {
      showFault(error, fault);
      if (error.name === "AbortError") outcome = "Stopped. The interval shown holds wherever a run is stopped.";
    }
    if (mine === runs) [bar.hidden, stop.hidden, status.textContent] = [true, true, outcome];
  }

  async function calculate(event) {
    event?.preventDefault();
    clearFaults(calculator);
    const asked = Object.fromEntries(new FormData(calculator));
    streak.textContent = "";
    if (!shown?.chance) return;
    try {
      const { text } = await sums.ask("streak", { ...asked, chance: shown.chance });
      streak.textContent = `At least ${asked.won} in ${asked.played}: ${text}`;
    } catch (error) {
      showFault(error, streak, calculator);
    }
  }

  function simulate(event) {
    event?.preventDefault();
    const asked = Object.fromEntries(new FormData(simulator));
    write(asked);
    run("simulate", asked);
  }

  const players = [...(game.playable ? PLAYERS : [{ value: "first", label: "fixed" }]), ...(game.solvable ? [{ value: "open", label: "open: deal known" }] : [])];
  const calculator = html("form", { class: "controls", onsubmit: calculate }, field("won", "times", 3), field("played", "in games", 500), html("button", { class: "quiet" }, "How likely?"));
  const simulator = html(
    "form",
    { class: "controls simulator", onsubmit: simulate },
    field("games", "games", read("games") ?? (game.key === "klondike" ? "1M" : "50M")),
    players.length > 1 && field("player", "play", read("player") ?? "first", { words: players }),
    html("button", {}, "Simulate"),
  );
  const save = (kind, type) => button(kind.toUpperCase(), () => shown && download(`${game.key}.${kind}`, type, shown.files[kind]), { class: "quiet" });
  fill(
    body,
    html("section", { class: "panel" }, answer, notices, fault, simulator, html("div", { class: "progress" }, bar, stop, status)),
    charts,
    html("section", { class: "panel" }, streakTitle, calculator, streak),
    workingPanel,
    html("details", { class: "panel" }, html("summary", {}, "Every score"), scores),
    html("p", { class: "row" }, "Download the data:", save("csv", "text/csv"), save("json", "application/json")),
  );
  if (read("games")) simulate();
  else run("odds");
  return () => [work, sums, search].forEach((one) => one.stop());
}
