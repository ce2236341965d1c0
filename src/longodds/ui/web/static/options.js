// Shows a game's options, deck and seed, and how a deck list was read.

import { NO_MOVES, names, read, table, write } from "./address.js";
import { clearFaults, lane, showFault } from "./api.js";
import { field, fill, form, html, valuesOf } from "./dom.js";
import { groupsIn, readingOf } from "./reading.js";

const DECK = ["ranks", "suits", "packs", "deck", "group"];
const TYPING_MS = 400; // A deck list is read once the typing has paused for this long.

// Where the player has every choice, some games start from other options.
export function optionsPanel(game, handsOver, changed) {
  const options = game.options.map((option) => ({ ...option, value: handsOver ? option.handed_over : option.value }));
  const takesList = Object.keys(game.deck).length > 0;
  const defaults = { ...Object.fromEntries(options.map(({ name, value }) => [`o.${name}`, value])), ...(takesList && { deck: "", group: "" }), ...game.deck };
  const isStale = (name) => (name.startsWith("o.") || DECK.includes(name)) && !(name in defaults);
  if (names().some(isStale)) write(Object.fromEntries(names().filter(isStale).map((name) => [name, null])));

  const control = (name, label, details) => field(name, label, read(name) ?? defaults[name], details);
  const [reading, reader] = [html("div", { id: "reading" }), lane()];
  const groups = html("input", { type: "hidden", name: "group", value: read("group") });
  const list = takesList && html(
    "details",
    { class: "deck", open: Boolean(read("deck") || defaults.deck) },
    html("summary", {}, defaults.deck ? "Deck list" : "Use a deck list"),
    html("div", { class: "pair" }, control("deck", "deck", { long: true, placeholder: "4 Bolt, 20 Land, 36 Other" }), html("div", { class: "field" }, groups, reading, html("p", { class: "fault", id: "group-fault", role: "alert" }))),
  );
  const controls = form(
    submit,
    options.map(({ name, words, names_a_card }) => control(`o.${name}`, name.replaceAll("_", " "), { words: names_a_card ? [read(`o.${name}`) ?? defaults[`o.${name}`]] : words })),
    Object.keys(game.deck).filter((name) => name !== "deck").map((name) => control(name, name)),
    control("seed", "seed"),
    html("button", { class: "quiet" }, "Update"),
    list,
  );
  controls.classList.add("panel");
  controls.setAttribute("aria-label", "Options");
  controls.onchange = ({ target }) => target.matches("select") && controls.requestSubmit();

  let typing, isEdited;
  let listRead; // This is the list whose reading is on show.

  // Reads the list that is in the form. Returns whether that made an option name another card.
  async function showReading() {
    const text = takesList && controls.elements.deck.value;
    if (!text) return (reader.stop(), fill(reading), (groups.value = ""), false);
    const [notices, isNew] = [[], text !== listRead || !reading.childElementCount];
    const request = { ...table(), ranks: null, suits: null, deck: text === defaults.deck ? null : text, group: isNew ? null : groups.value };
    const deck = await reader.ask("deck", request, ({ notice }) => notice && notices.push(notice)).catch((error) => error);
    if (deck instanceof Error) return (deck.field === "deck" && fill(reading), deck.field && isEdited && showFault(deck), false);
    if (isEdited) clearFaults(list);
    if (isNew) {
      fill(reading, readingOf(deck, notices, groups.value));
      [listRead, groups.value] = [text, groupsIn(reading)]; // A group keeps those of its cards that are still there.
    }
    return isNew && groups.value ? showReading() : offerCards(deck.grouped.map(({ name }) => name));
  }

  // An option that names a card is picked from the deck's own. If its card is not there, it takes one that is.
  function offerCards(cards) {
    const lists = options.filter(({ names_a_card }) => names_a_card).map(({ name }) => controls.elements[`o.${name}`]);
    const kept = lists.map(({ value }) => cards.find((card) => card.toLowerCase() === value.toLowerCase()));
    const spare = cards.filter((card) => !kept.includes(card));
    lists.forEach((select, at) => {
      fill(select, cards.map((card) => new Option(card, card)));
      select.value = kept[at] ?? spare.shift() ?? cards[0];
    });
    return kept.includes(undefined);
  }

  async function submit() {
    clearTimeout(typing);
    await showReading();
    commit();
    changed();
  }

  // Puts what the form shows into the address, and returns whether that changed anything.
  function commit() {
    const values = Object.entries(valuesOf(controls)).map(([name, value]) => [name, value === String(defaults[name]) ? "" : value]);
    const changes = values.filter(([name, value]) => value !== (read(name) ?? "") && (value || read(name) !== String(defaults[name])));
    if (!changes.length) return false;
    write({ ...Object.fromEntries(changes), ...NO_MOVES });
    return true;
  }

  controls.oninput = ({ target }) => {
    isEdited = true;
    if (reading.contains(target)) groups.value = groupsIn(reading);
    else if (target.name !== "deck") return;
    clearTimeout(typing);
    typing = setTimeout(showReading, TYPING_MS);
  };
  showReading().then((hasPicked) => hasPicked && submit());
  return { element: controls, commit };
}
