// The address holds the whole view, so that a link reproduces it.

export const read = (name) => new URLSearchParams(location.search).get(name);

export const names = () => [...new URLSearchParams(location.search).keys()];

export function linkWith(changes) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") query.delete(name);
    else query.set(name, value);
  }
  return `?${query}`;
}

// Updates the address. `shown` is what Back should find here, in place of doing the work again.
export const write = (changes, shown = null) => history.replaceState(shown, "", linkWith(changes));

export function shownBefore() {
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  return cameBack ? history.state : null;
}

export const freshSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0] % 1_000_000);

// These changes forget a game in progress.
export const NO_MOVES = { choices: null, played: null, places: null, turned: null };

// Returns the game, its options and deck, and the seed, as the server's tasks take them.
export function table() {
  const options = names().filter((name) => name.startsWith("o.")).map((name) => [name.slice(2), read(name)]);
  const rest = ["game", "ranks", "suits", "packs", "deck", "group", "seed"].map((name) => [name, read(name)]);
  return { ...Object.fromEntries(rest), options: Object.fromEntries(options) };
}
