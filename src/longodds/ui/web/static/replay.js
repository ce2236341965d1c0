// One game step by step: as the rule plays it, or as the solver would win it.

import { read, table, write } from "./address.js";
import { clearFaults, lane, showFault } from "./api.js";
import { button, field, fill, html } from "./dom.js";
import { stepper } from "./stepper.js";

// Typed cards take the place of the deal number.
export const whichDeal = () => (read("cards") ? { cards: read("cards") } : { deal: read("deal") ?? "0" });

export function dealForm(load, withCards = true) {
  function onsubmit(event) {
    event.preventDefault();
    write({ ...Object.fromEntries(new FormData(form)), choices: null, turned: null });
    load();
  }
  function next() {
    const { deal, cards } = form.elements;
    deal.value = /^\d+$/.test(deal.value) ? BigInt(deal.value) + 1n : 0;
    if (cards) cards.value = "";
    form.requestSubmit();
  }
  const form = html(
    "form",
    { class: "controls", onsubmit },
    field("deal", "deal number", read("deal") ?? "0"),
    withCards && field("cards", "or paste cards", read("cards"), { long: true, placeholder: "10H AS QD 2C …" }),
    html("button", { class: "quiet" }, "Deal"),
    button("Next deal", next, { class: "quiet" }),
  );
  return form;
}

export function showDealFault(error, fault) {
  const aboutCards = read("cards") && /card|JSON|column/.test(error.message) && !/, line \d/.test(error.message);
  if (aboutCards) document.querySelector("#cards-fault").textContent = error.message;
  else showFault(error, fault);
}

export function replayView(body, game, task = "replay") {
  const work = lane();
  const [summary, fault, notice] = [html("p", { class: "verdict", id: "verdict", role: "status" }), html("p", { class: "fault", role: "alert" }), html("p", { class: "remark" })];
  const steps = stepper();

  async function load() {
    clearFaults(document);
    [summary.textContent, notice.textContent, steps.element.hidden] = [task === "solve" ? "Searching…" : "Dealing…", "", true];
    try {
      const request = { ...table(), ...whichDeal(), player: read("player"), choices: read("choices") };
      const replay = await work.ask(task, request, (event) => event.notice && (notice.textContent = event.notice));
      summary.textContent = `${replay.deal}. ${replay.verdict ?? replay.ending}`;
      steps.element.hidden = false;
      steps.load(replay);
    } catch (error) {
      if (error.name !== "AbortError") summary.textContent = "";
      showDealFault(error, fault);
    }
  }

  fill(body, html("section", { class: "panel" }, dealForm(load), fault, notice, summary, steps.element));
  load();
  return () => (work.stop(), steps.pause());
}
