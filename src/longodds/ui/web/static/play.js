// Lets the user make a rule's choices. Each time, the server replays the game up to the next one.

import { read, table, write } from "./address.js";
import { ask, clearFaults, showFault, wasStopped } from "./api.js";
import { inSymbols } from "./cards.js";
import { dealPanel, whichDeal } from "./deals.js";
import { button, faultLine, fill, html, remark, update, waiting } from "./dom.js";
import { picker } from "./picking.js";
import { whenResized } from "./stage.js";
import { stepper } from "./stepper.js";

const PACE = 380;
const MOST_BUTTONS = 300;

const movesACard = ({ start }) => start.some((handle) => handle.includes("@"));
const quits = ({ label }) => /^(give up|resign)$/i.test(label);
// Such moves come first and always show, so that each keeps its place from turn to turn. Numbered ones keep their order.
const isSteady = (move) => !movesACard(move) && !quits(move) && !/^Choice \d/.test(move.label);

function howToPlay(moves) {
  if (!moves.some(({ start }) => start.length)) return moves.length ? "Press a button to choose." : "";
  if (moves.every(({ is_direct }) => is_direct)) return "Click an outlined card or pile, or press a button.";
  if (!moves.some(({ then }) => then.length)) return "Drag one card onto the other, or click one and then the other.";
  return "Drag a card, or click it and then where it goes.";
}

export function playView(page) {
  const [steps, deals] = [stepper(showTurn), dealPanel(page, () => load(""))];
  const [summary, setting] = [html("p", { class: "verdict", id: "verdict", role: "status" }), html("p", { class: "setting" })];
  const [choices, note, how] = [html("div", { class: "choices", tabindex: -1 }), html("p", { class: "note", role: "status" }), html("p", { class: "how" })];
  const more = button("more ▾", () => choices.scrollBy(0, choices.clientHeight - 8), { class: "link more", hidden: true });
  const [buttons, fault, notices] = [html("div", { class: "buttons" }), faultLine(), html("div")];
  const skip = button("Skip to my turn", steps.toEnd, { class: "link skip" });
  let latest, game, picking, hint, atEnd, question, lastPressed;
  let queued = []; // These label the moves that were asked for while the server was busy.
  // A job runs on unless the user stops it, since its worker would lose what it has worked out for this game.
  const thinking = new Map();

  const request = (choices, places) => ({ ...table(), ...whichDeal(), choices, places, by_hand: true });
  const isBusy = () => page.stage.ariaBusy === "true";
  const words = (text) => inSymbols(text, game.named);
  const undo = () => isBusy() || (game.choices.length && load(game.choices.slice(0, -1).join(","), Infinity));

  function make(move, place) {
    if (isBusy()) return movesACard(move) ? showTurn() : queued.push(move.label);
    const places = [read("places"), place && move.then.length > 1 && `${game.scenes}:${place}`].filter(Boolean).join(";");
    load([...game.choices, move.pick].join(","), game.steps.length, places);
  }

  async function consult(task, sign, show) {
    const [about, running] = [game, thinking.get(task) ?? new AbortController()];
    question = task;
    update(note, waiting(sign), button("Stop", () => running.abort(), { class: "link" }));
    if (thinking.has(task)) return;
    thinking.set(task, running);
    const answer = await ask(task, request(game.choices.join(","), read("places")), { signal: running.signal }).catch((error) => error);
    thinking.delete(task);
    if (question !== task || !game) return;
    if (answer instanceof Error && wasStopped(answer)) update(note, "Stopped.");
    else if (about === game) update(note, answer instanceof Error ? answer.message : show(answer));
    else if (note.querySelector(".waiting")) consult(task, sign, show);
  }

  function showHint(answer) {
    hint = answer;
    picking.reset();
    steps.toEnd();
    choices.scrollTop = choices.querySelector(".best").offsetTop - 4;
    return words(`${hint.exact ? "Best" : "Lookahead suggests"}: ${game.moves[hint.choice].label}. ${hint.reason}`);
  }

  function showIfMore() {
    more.hidden = choices.scrollHeight - choices.scrollTop < choices.clientHeight + 8;
  }

  function choiceButton(move) {
    const mean = hint?.means[move.pick] && html("small", {}, hint.means[move.pick]);
    // The second click of a double click is not meant for a button that has come to lie under it.
    function press({ detail }) {
      if (detail > 1 && lastPressed !== move.label) return;
      lastPressed = move.label;
      make(move);
    }
    const looks = `choice${move.pick === hint?.choice ? " best" : ""}${quits(move) ? " quits" : ""}`;
    return button([words(move.label), mean], press, { class: looks, "data-key": move.label });
  }

  function showTurn(isAtEnd = atEnd) {
    atEnd = isAtEnd;
    if (!game) return;
    const [isOver, fitting] = [!game.offered.length, picking.fitting()];
    const steady = game.moves.map((move, pick) => ({ ...move, pick })).filter(isSteady);
    const offered = [...steady, ...(atEnd ? fitting.filter((move) => !isSteady(move)) : [])].filter(({ pick }, at) => at < MOST_BUTTONS || pick === hint?.choice);
    const hadFocus = choices.contains(document.activeElement);
    update(summary, isOver && atEnd ? game.ending : game.deal);
    update(choices, offered.map(choiceButton));
    if (hadFocus && !choices.contains(document.activeElement)) choices.focus({ preventScroll: true });
    showIfMore();
    [skip.textContent, skip.ariaDisabled] = [isOver ? "Skip to the end" : "Skip to my turn", atEnd];
    const hasFoundations = Object.keys(game.steps.at(-1)?.layout ?? {}).some((row) => /foundation/i.test(row));
    update(how, hasFoundations && !isOver ? "Drag a card, or click it and then where it goes. A double click sends it to a foundation." : howToPlay(game.moves));
    steps.table.offer(atEnd ? picking.offer(hint?.choice) : { click: steps.toEnd, live: new Set() });
    const control = (label, action, isOff) => button(label, () => isOff || action(), { class: "quiet", "aria-disabled": isOff && "true" });
    update(
      buttons,
      control("Undo", undo, !game.choices.length),
      control("What is best?", () => consult("advice", "Thinking", showHint), isOver),
      game.has_win && control("Can this still be won?", () => consult("winnable", "Searching", ({ text }) => text), isOver),
    );
    if (isOver && atEnd && game.score !== null && !note.textContent) consult("rating", "Working out how rare that is", ({ text }) => text);
  }

  // The steps from `from` on are new, and are played through.
  async function load(picks, from = 0, places = read("places")) {
    const mine = (latest = {});
    page.stage.ariaBusy = true;
    clearFaults();
    if (!from) [game, queued, page.stage.hidden] = [null, [], false];
    if (!game) {
      fill(summary, waiting("Dealing"));
      [notices, choices, note, how, buttons].forEach((element) => fill(element));
      steps.table.offer(null);
    }
    const onEvent = ({ notice }) => notice && !game && mine === latest && notices.append(remark(notice));
    const answer = await ask("play", request(picks, places), { onEvent }).catch((error) => error);
    if (mine !== latest) return;
    page.stage.ariaBusy = false;
    if (answer instanceof Error) {
      [queued, page.stage.hidden] = [[], !game];
      if (!game) return showFault(answer, fault);
      picking.reset();
      showTurn();
      return update(note, html("span", { class: "fault" }, answer.message));
    }
    write({ choices: picks, places: places?.split(";").filter((place) => parseInt(place) < answer.scenes).join(";") });
    [game, hint, picking] = [answer, null, picker(answer.moves, { make, changed: showTurn, isShown: steps.table.isShown })];
    update(note);
    update(setting, game.heading);
    choices.scrollTop = 0;
    const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
    steps.load({ ...game, growing: true }, isStill ? Infinity : from);
    if (!atEnd) steps.play(PACE);
    const wanted = queued.shift();
    const next = picking.fitting().find(({ label }) => label === wanted);
    if (next) make(next);
    else queued = [];
  }

  choices.onscroll = showIfMore;
  whenResized(choices, showIfMore);
  const top = html("div", { class: "over" }, html("div", {}, summary, setting), deals.next);
  const [told, offer] = [html("div", { class: "told" }, steps.caption, skip), html("div", { class: "offer" }, choices, more)];
  fill(page.stage, html("div", { class: "turn", id: "turn" }, top, steps.table.element, told, offer, html("div", { class: "advice" }, note, how), buttons));
  fill(page.body, fault, notices, deals.element, steps.list);
  load(read("choices"), read("choices") ? Infinity : 0);
  return () => ((latest = game = null), thinking.forEach((running) => running.abort()), steps.pause());
}
