// Shows the flip puzzle: N cards beside the N-cube, whose corners and shortest tour the server gives.

import { read, write } from "./address.js";
import { ask } from "./api.js";
import { FACE_DOWN, cardView } from "./cards.js";
import { cubeView, legend } from "./cube.js";
import { button, fill, html, soMany, update, waiting } from "./dom.js";
import { onArrows, stage } from "./stage.js";

const MOST = 7;
const LONGEST_LINK = 600; // A link holds a walk of at most this many corners.

// Returns a verdict on the walk, up to the moment when every corner was covered.
function verdict(path, { corners, tour }) {
  const seen = new Set();
  const flips = path.findIndex((corner) => seen.add(corner).size === corners.length);
  if (flips < 0) return `${seen.size} of ${corners.length} corners visited.`;
  const jumped = path.slice(1, flips + 1).some((to, step) => !corners[path[step]].next.includes(to));
  if (jumped) return "Every corner is covered, but with jumps, so it is no solution.";
  return `Every corner is covered, in ${soMany(flips, "flip")}${flips === tour.length ? ": a shortest solution" : `; ${tour.length} would do`}.`;
}

// Returns the next corner on a shortest way to one that is not yet visited, in a list that is empty if there is none.
// Flipping the lowest card that will do gives the shortest solution, if the walk has kept to that so far.
function nextCorner(path, corners) {
  const visited = new Set(path);
  const firstSteps = new Map(corners[path.at(-1)].next.map((corner) => [corner, corner]));
  for (const [corner, first] of firstSteps) {
    if (!visited.has(corner)) return [first];
    for (const next of corners[corner].next) if (!firstSteps.has(next)) firstSteps.set(next, first);
  }
  return [];
}

export function flipPage(main) {
  document.title = "The blind flip · longodds";
  const [row, drawing, working, buttons] = [html("div", { class: "felt flip" }), html("div", { class: "drawing" }), html("pre"), html("div", { class: "row" })];
  const [status, count] = [html("p", { class: "verdict", id: "verdict", role: "status" }), html("strong", { id: "count" })];
  const [fewer, more] = [["−", "One card fewer", -1], ["+", "One card more", 1]].map(([sign, label, change]) =>
    button(sign, () => resize(cards + change), { class: "quiet", "aria-label": label }),
  );
  let cube, solution, cards, path, timer;
  let erased = []; // Undo brings these walks back.

  function show() {
    const here = cube.corners[path.at(-1)];
    if (!timer) write({ cards, path: path.length > 1 && path.length < LONGEST_LINK ? path.join(".") : null });
    update(row, [...here.faces].map((face, card) =>
      button([cardView(face === "U" ? `${card ? card + 1 : "A"}S` : FACE_DOWN), html("span", {}, card + 1)], () => visit(here.next[card]), {
        class: "bare", "data-flip": card, "aria-label": `Flip card ${card + 1}, face ${face === "U" ? "up" : "down"}`,
      }),
    ));
    update(drawing, cubeView(cube.corners, path, visit));
    update(status, verdict(path, cube));
    update(
      buttons,
      button(timer ? "Pause" : "Play the shortest solution", timer ? change(() => {}) : play, { class: "wide" }),
      button("Step", change(step), { class: "quiet" }),
      button("Undo", change(undo), { class: "quiet", "aria-disabled": path.length < 2 && !erased.length && "true" }),
      button("Start again", change(restart), { class: "quiet" }),
    );
  }

  // Anything done by hand stops the playing.
  const change = (action) => (...given) => {
    timer = clearInterval(timer);
    if (!cube) return;
    action(...given);
    show();
  };
  const visit = change((corner) => corner !== path.at(-1) && path.push(corner));
  const undo = () => (path.length > 1 ? path.pop() : (path = erased.pop() ?? path));
  const restart = () => path.length > 1 && (erased.push(path), (path = [0]));
  const isOnTheWay = () => path.length < solution.length && path.every((corner, at) => corner === solution[at]);
  const step = () => path.push(...nextCorner(path, cube.corners));

  function play() {
    if (!isOnTheWay()) restart();
    timer = setInterval(() => {
      step();
      if (!isOnTheWay()) timer = clearInterval(timer);
      show();
    }, 1800 / cards);
    show();
  }

  async function resize(wanted, walked = []) {
    [cube, cards, timer, erased] = [null, wanted, clearInterval(timer), []];
    [fewer.disabled, more.disabled, count.textContent] = [wanted <= 1, wanted >= MOST, soMany(wanted, "card")];
    [row, drawing, buttons].forEach((element) => fill(element));
    fill(status, waiting("Drawing the cube"));
    const loaded = await ask("cube", { cards }).catch((error) => error);
    if (cards !== wanted) return;
    if (loaded instanceof Error) return fill(status, html("span", { class: "fault" }, loaded.message));
    [cube, solution] = [loaded, [0]];
    for (const card of cube.tour) solution.push(cube.corners[solution.at(-1)].next[card - 1]);
    path = walked.length && walked.every((corner) => cube.corners[corner]) ? walked : [0];
    working.textContent = cube.working.join("\n");
    show();
  }

  const how = html("p", { class: "how" }, "Flip one card at a time until you have visited every corner. Click a card to flip it, or a corner to jump there.");
  const side = html("div", { class: "side" }, how, html("div", { class: "row" }, fewer, count, more), row, buttons, status, legend());
  fill(
    main,
    html("div", { class: "top" }, html("h1", {}, "The blind flip")),
    stage(html("div", { class: "explorer" }, side, drawing)),
    html("p", { class: "lede" }, "Cards lie face up or down, unseen. Flip one at a time so that, whatever the start, all are face down at some moment. Each arrangement is a corner of a cube, and a solution visits them all. The arrow keys step and undo."),
    html("details", { class: "panel", open: true }, html("summary", {}, "The working"), working),
  );
  onArrows(change(undo), change(step));
  return resize(Math.min(Math.max(Math.trunc(+read("cards")) || 4, 1), MOST), read("path")?.split(".").map(Number));
}
