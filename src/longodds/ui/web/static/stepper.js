// A table that steps through the moments of a game.

import { layOut } from "./cards.js";
import { button, fill, html } from "./dom.js";

const PACE = 600;

export function stepper(onMove = () => {}) {
  let game = { steps: [] };
  let at = 0;
  let timer = null;
  const felt = html("div", { class: "felt" });
  const caption = html("p", { class: "caption", id: "caption", "aria-live": "polite" });
  const variables = html("dl", { class: "variables" });
  const jump = (place) => () => (pause(), go(place()));
  const slider = html("input", { type: "range", min: 0, value: 0, "aria-label": "Step number", oninput: jump(() => +slider.value) });
  const playing = button("Play", () => (timer ? pause() : play()));
  const [back, forward] = [jump(() => at - 1), jump(() => at + 1)];

  function go(place) {
    at = Math.max(0, Math.min(place, game.steps.length - 1));
    const step = game.steps[at] ?? { text: "Nothing has been drawn yet", layout: {} };
    layOut(felt, step.layout, game.named);
    const known = Object.assign({}, ...game.steps.slice(0, at + 1).map((one) => one.changes));
    fill(variables, Object.entries(known).filter(([name]) => !(name in step.layout)).map(([name, text]) =>
      html("div", { class: name in step.changes && "changed" }, html("dt", {}, name), html("dd", {}, text)),
    ));
    fill(caption, game.steps.length > 1 && html("span", {}, `${at + 1} of ${game.steps.length}`), step.text);
    slider.value = at;
    const atEnd = at >= game.steps.length - 1;
    if (atEnd) pause();
    onMove(atEnd);
  }

  function pause() {
    clearInterval(timer);
    [timer, playing.textContent] = [null, "Play"];
  }

  function play(pace = PACE) {
    if (at >= game.steps.length - 1) go(0);
    [timer, playing.textContent] = [setInterval(() => go(at + 1), pace), "Pause"];
  }

  const quiet = { class: "quiet" };
  const controls = html("div", { class: "row" }, button("Back", back, quiet), playing, button("Step", forward, quiet), button("End", jump(() => Infinity), quiet), slider);
  const onkeydown = (event) => event.target !== slider && { ArrowLeft: back, ArrowRight: forward }[event.key]?.();
  return {
    element: html("div", { class: "stepper", onkeydown }, controls, caption, felt, variables),
    pause,
    // With `from`, play on quickly from that step.
    load(loaded, from = null) {
      pause();
      game = loaded;
      slider.max = Math.max(game.steps.length - 1, 0);
      controls.hidden = game.steps.length < 2;
      const skipped = from !== null && game.steps.length - from > 25 && !game.steps.some((step) => step.move);
      go(skipped ? Infinity : from ?? 0);
      if (from !== null && at < game.steps.length - 1) play(380);
    },
  };
}
