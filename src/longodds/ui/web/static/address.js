// The address holds the whole view, so that a link reproduces it.

export const read = (name) => new URLSearchParams(location.search).get(name);

export function linkWith(changes) {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") query.delete(name);
    else query.set(name, value);
  }
  return `?${query}`;
}

export const write = (changes) => history.replaceState(null, "", linkWith(changes));

export const freshSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0] % 1_000_000);

// The game, its options and deck and the seed, as the server's tasks take them.
export function table() {
  const entries = [...new URLSearchParams(location.search)];
  const options = entries.filter(([name]) => name.startsWith("o.")).map(([name, value]) => [name.slice(2), value]);
  const rest = ["game", "ranks", "suits", "packs", "deck", "seed"].map((name) => [name, read(name)]);
  return { ...Object.fromEntries(rest), options: Object.fromEntries(options) };
}
