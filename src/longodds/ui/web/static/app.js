import { read } from "./address.js";
import { ask } from "./api.js";
import { fill, html } from "./dom.js";
import { flipPage } from "./flip.js";
import { galleryPage } from "./gallery.js";
import { gamePage } from "./game.js";

const main = document.querySelector("main");

function offerThemes() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";
  document.querySelector("#theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
  });
}

async function watchEdits() {
  const mark = async () => (await (await fetch("api/status")).json()).edits;
  const first = await mark();
  if (first === "0") return;
  setInterval(async () => (await mark().catch(() => first)) !== first && location.reload(), 1000);
}

async function show() {
  const key = read("game");
  if (key === "flip") return flipPage(main);
  const { games, faults } = await ask("games", {});
  const game = games.find((one) => one.key === key);
  if (!key || game?.own !== false) await watchEdits();
  if (!key) return galleryPage(main, games, faults);
  if (!game) throw new Error(faults.join("\n") || `There is no game called ${key}.`);
  return gamePage(main, game);
}

offerThemes();
show().catch((error) => fill(main, html("p", { class: "fault banner", role: "alert" }, error.message)));
