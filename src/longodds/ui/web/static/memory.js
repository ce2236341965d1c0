// Lets the user play Memory against the perfect player's mean. The server alone knows the face-down cards.

import { read, table, write } from "./address.js";
import { clearFaults, lane, showFault, wasStopped } from "./api.js";
import { FACE_DOWN, cardView } from "./cards.js";
import { dealPanel } from "./deals.js";
import { button, faultLine, fill, html, update, waiting } from "./dom.js";
import { ACROSS, TALL } from "./geometry.js";
import { whenResized } from "./stage.js";

function widest(count, { clientWidth, clientHeight }) {
  const fits = (card) => Math.floor(clientWidth / (card * ACROSS)) * Math.floor(clientHeight / (card * (TALL + ACROSS - 1))) >= count;
  let card = 92;
  while (card > 16 && !fits(card)) card -= 1;
  return card;
}

export function memoryView(page) {
  const [work, deals] = [lane(), dealPanel(page, () => load([]), { withCards: false })];
  const [summary, setting] = [html("p", { class: "verdict", id: "verdict", role: "status" }, waiting("Dealing")), html("p", { class: "setting" })];
  const [cloth, buttons, note, fault] = [html("div", { class: "cloth memory" }), html("div", { class: "buttons" }), html("p", { class: "note fault", role: "alert" }), faultLine()];
  const isBusy = () => page.stage.ariaBusy === "true";
  let game, turned;
  let queued = []; // These places were clicked while the server was busy.
  const isFixed = (at) => game.found.includes(at) || (game.showing.length === 1 && game.showing[0] === at);
  const turn = (at) => (isBusy() ? queued.push(at) : isFixed(at) || load([...turned, at]));

  function draw(hinted) {
    if (!game) return;
    const { cards, found, known, showing } = game;
    const look = (at) => (found.includes(at) ? "bare found" : known.includes(at) && !showing.includes(at) ? "bare known" : "bare");
    cloth.style.fontSize = `${widest(cards.length, cloth) / 4}px`;
    update(cloth, cards.map((name, at) => {
      const card = cardView(name ?? FACE_DOWN, false, { "data-look": at === hinted && "hinted" });
      return button(card, () => turn(at), { class: look(at), "aria-disabled": isFixed(at) && "true" });
    }));
    const isOver = found.length === cards.length;
    update(summary, game.unit === "moves"
      ? `${isOver ? "Done in" : "So far:"} ${game.score}. A perfect memory takes ${game.mean} on average.`
      : `${isOver ? "Done, with" : "So far:"} ${game.score}. A perfect memory gets ${game.mean} ${game.unit} on average.`);
    update(setting, game.heading);
    update(
      buttons,
      button("Undo", () => isBusy() || !turned.length || load(turned.slice(0, -1)), { class: "quiet", "aria-disabled": !turned.length && "true" }),
      button("What is best?", () => draw(game.hint), { class: "quiet", disabled: isOver }),
    );
  }

  async function load(places) {
    page.stage.ariaBusy = true;
    clearFaults();
    try {
      game = await work.ask("table", { ...table(), deal: read("deal") ?? "0", turned: places.join(",") });
      [turned, page.stage.hidden] = [places, false];
      write({ turned: places.join(",") });
      draw();
    } catch (error) {
      if (wasStopped(error)) return;
      page.stage.hidden = !game || Boolean(error.field);
      showFault(error, game ? note : fault);
      queued = [];
    }
    page.stage.ariaBusy = false;
    while (queued.length && !isBusy()) turn(queued.shift());
  }

  fill(page.stage, html("div", { class: "over" }, html("div", {}, summary, setting), deals.next), html("div", { class: "felt" }, cloth), html("div", { class: "advice" }, note, html("p", { class: "how" }, "Click two cards to turn them. A pair stays face up.")), buttons);
  fill(page.body, fault, deals.element);
  whenResized(cloth, draw);
  load(read("turned")?.split(",") ?? []);
  return work.stop;
}
