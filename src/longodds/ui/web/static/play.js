// Playing a rule's choices. The server replays the game up to the next one each time.

import { read, table, write } from "./address.js";
import { clearFaults, lane, showFault } from "./api.js";
import { button, fill, html } from "./dom.js";
import { dealForm, showDealFault, whichDeal } from "./replay.js";
import { stepper } from "./stepper.js";

export function playView(body) {
  const [work, thinking] = [lane(), lane()];
  const [turn, fault] = [html("div", { class: "turn", id: "turn" }), html("p", { class: "fault", role: "alert" })];
  const request = () => ({ ...table(), ...whichDeal(), choices: read("choices") });
  let game = { steps: [] };
  let chose = false;
  const steps = stepper((atEnd) => {
    turn.hidden = !atEnd;
    if (atEnd && chose) turn.querySelector("button")?.focus({ preventScroll: true });
  });

  function choose(choices) {
    chose = true;
    write({ choices: choices.join(",") });
    load(game.steps.length - 1);
  }

  async function advise(buttons, hint) {
    hint.textContent = "Thinking…";
    try {
      const { choice, means } = await thinking.ask("advice", request());
      buttons.forEach((one, pick) => fill(one, game.offered[pick], html("small", {}, means[pick])));
      buttons[choice].classList.add("best");
      hint.textContent = `Best: ${game.offered[choice]}.`;
    } catch (error) {
      showFault(error, hint, turn);
    }
  }

  async function sayHowRare(rarity) {
    try {
      const { rows, method } = await thinking.ask("odds", table());
      const row = rows.find(({ first, last }) => Math.min(first, last) <= game.score && game.score <= Math.max(first, last));
      rarity.textContent = `${row ? `This good or better: ${row.better}.` : "No game ended so."} ${method}`;
    } catch (error) {
      showFault(error, rarity, turn);
    }
  }

  function showTurn() {
    const note = html("p", { class: "remark", role: "status" });
    const undo = game.choices.length > 0 && button("Undo", () => choose(game.choices.slice(0, -1)), { class: "link" });
    if (game.ending) {
      fill(turn, html("p", { class: "verdict", id: "verdict" }, game.ending), note, undo);
      if (game.score !== null) sayHowRare(note);
      return;
    }
    const buttons = game.offered.map((label, pick) => button(label, () => choose([...game.choices, pick]), { class: "choice" }));
    fill(turn, html("div", { class: "row" }, buttons, button("What is best?", () => advise(buttons, note), { class: "link" }), undo), note);
  }

  async function load(from = 0) {
    thinking.stop();
    clearFaults(document);
    turn.hidden = true;
    try {
      game = await work.ask("play", request());
      showTurn();
      steps.load(game, from);
    } catch (error) {
      showDealFault(error, fault);
    }
  }

  fill(body, html("section", { class: "panel" }, dealForm(load), fault, steps.element, turn));
  load(read("choices") ? Infinity : 0);
  return () => (work.stop(), thinking.stop(), steps.pause());
}
