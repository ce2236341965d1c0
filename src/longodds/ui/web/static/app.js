// Starts the page: the gallery, a game or the flip puzzle. It reloads when a rule file is saved.

import { read } from "./address.js";
import { ask } from "./api.js";
import { fill, html } from "./dom.js";
import { flipPage } from "./flip.js";
import { galleryPage } from "./gallery.js";
import { gamePage } from "./game.js";

const main = document.querySelector("main");
const editMark = () => fetch("api/status").then((reply) => reply.json()).then(({ edits }) => edits, () => null);

async function show() {
  const key = read("game");
  if (key === "flip") return flipPage(main);
  const mark = await editMark(); // This comes before the files are read, so that no edit is missed.
  let game;
  if (mark !== "0") setInterval(async () => game?.own !== false && ((await editMark()) ?? mark) !== mark && location.reload(), 1000);
  const { games, faults } = await ask("games", { only: key });
  if (!key) return galleryPage(main, games, faults);
  game = games.find((one) => one.key === key);
  if (!game) throw new Error(faults.join("\n") || `There is no game called ${key}.`);
  gamePage(main, game);
}

show().catch((error) => fill(main, html("p", { class: "fault banner", role: "alert" }, error.message)));
