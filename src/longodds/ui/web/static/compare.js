// Compares several values of one or two options or counts of cards, or else each card, in a chart and a table.

import { read, shownBefore, table, write } from "./address.js";
import { chartPanel, downloads } from "./answer.js";
import { ask } from "./api.js";
import { comparisonChart, rankedChart } from "./comparison_charts.js";
import { field, fill, form, html, remark, textTable, update, valuesOf } from "./dom.js";
import { job } from "./job.js";
import { playerField } from "./players.js";

const EACH_CARD = "*";

// Returns some values worth trying, to show what may be typed.
function near(value, words) {
  if (words) return words.join(",");
  return /^\d+$/.test(value) ? `${Math.max(value - 2, Math.min(value, 1))}..${Math.max(value, 3)}` : "";
}

function chartOf(result, file) {
  const points = result.series.flatMap((series) => series.points);
  if (points.every(({ value }) => value === null)) return null;
  const hint = points.some((point) => "low" in point) && "The lines through the figures are 95% intervals.";
  if (!result.is_ranked) return chartPanel(`${result.compared}, by ${result.over}`, hint, comparisonChart(result), file, result);
  const title = `${result.compared}: the change with one copy fewer`;
  return chartPanel(title, hint && `${hint} A pale bar is within noise.`, rankedChart({ ...result, title, points: points.slice(1) }), file, result);
}

export function compareView(page) {
  const { game } = page;
  const [work, answer] = [job(), html("div")];
  const hasList = Boolean(read("deck") || game.deck.deck);
  const examples = new Map(game.options.map(({ name, value, words }) => [name, near(read(`o.${name}`) ?? value, words)]));
  for (const name of ["ranks", "suits", "packs"]) if (name in game.deck && !hasList) examples.set(name, near(read(name) ?? game.deck[name]));
  if (game.playable) examples.set("player", game.has_policy ? "first,lookahead" : "first,random");
  const given = (name) => page.typed?.[name] ?? read(name); // What was typed outlasts a change of options.
  const eachCard = hasList ? [{ value: EACH_CARD, label: "each card: one fewer" }] : [];
  const first = given("over") ?? [...examples.keys(), EACH_CARD][0];
  const controls = form(
    run,
    field("over", "vary", first, { words: [...examples.keys(), ...eachCard] }),
    field("values", "over the values", given("values") ?? examples.get(first), { placeholder: "1,2 or 4..8" }),
    field("over2", "against", given("over2"), { words: [{ value: "", label: "nothing else" }, ...examples.keys()] }),
    field("values2", "with its values", given("values2"), { placeholder: "1,2 or 4..8" }),
    field("target", "target, if any", given("target")),
    hasList && field("room", "card that makes room, if any", given("room")),
    playerField(game, ["", "first", "random", "best", "learned", "lookahead"], given("player")),
    html("button", {}, "Compare"),
  );
  const { over, values, over2, values2, room } = controls.elements;

  function showFields() {
    const isOfEachCard = over.value === EACH_CARD;
    const unused = isOfEachCard ? [values, over2, values2, room] : over2.value ? [] : [values2];
    for (const control of [values, over2, values2, room]) if (control) control.closest(".field").hidden = unused.includes(control);
  }
  for (const [name, list] of [[over, values], [over2, values2]]) name.onchange = () => ((list.value = examples.get(name.value) ?? ""), showFields());

  async function offerCards() {
    const { grouped } = await ask("deck", table()).catch(() => ({ grouped: [] }));
    for (const { name, count } of grouped) {
      examples.set(name, `${Math.max(count - 2, 0)}..${count + 2}`);
      for (const list of [over, over2]) if (![...list.options].some(({ value }) => value === name)) list.append(new Option(name, name));
    }
    for (const { name, names_a_card } of game.options) if (names_a_card) examples.set(name, grouped.slice(0, 4).map((card) => card.name).join(", "));
    values.value ||= examples.get(over.value) ?? "";
  }

  function show(result) {
    update(answer, result && [
      chartOf(result, `${game.key}-comparison.svg`),
      html("section", { class: "panel" }, html("h2", { id: "heading" }, result.heading), html("p", { class: "method", id: "method" }, result.method), textTable(result.table), result.remarks.map(remark)),
      downloads(result, game.key),
    ]);
  }

  async function run() {
    page.commit();
    show(null);
    const asked = valuesOf(controls);
    write({ over: null, values: null });
    const { result } = await work.run("compare", asked);
    if (!result) return;
    show(result);
    write(asked, result);
  }

  fill(page.body, html("section", { class: "panel" }, controls, work.element), answer);
  showFields();
  if (hasList) offerCards();
  if (shownBefore() && !page.typed) show(shownBefore());
  else if (read("values") || read("over") === EACH_CARD) run();
  return () => ((page.typed = valuesOf(controls)), work.leave());
}
