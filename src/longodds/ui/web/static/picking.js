// Turns clicks and drops into one of the moves on offer. `ui/web/handles.py` says what a handle is.
// The first click selects a card and the second says where it goes, unless there is no place to choose.

const shares = (some, others) => some.some((handle) => others.includes(handle));

// `make` is given a move, and the handle of the place that was picked for it. `isShown` says whether a handle is on the
// table.
export function picker(moves, { make, changed, isShown }) {
  const all = moves.map((move, pick) => ({ ...move, pick }));
  let [fitting, chosen] = [all, []];
  const isAnotherCard = (handle) => handle.includes("@") && !chosen.includes(handle);
  const ends = (move) => (move.then.length ? move.then : move.start.filter(isAnotherCard)).filter(isShown);
  const isOneMove = (some) => some.length > 0 && some.every(({ label }) => label === some[0].label);
  const reset = () => ([fitting, chosen] = [all, []]);

  function select(handles) {
    const begun = all.filter((move) => shares(move.start, handles));
    [fitting, chosen] = begun.length ? [begun, handles.filter((handle) => begun.some(({ start }) => start.includes(handle)))] : [all, []];
  }

  // Returns whether these handles end a move that has been begun, or at least narrow the moves down.
  function reach(handles) {
    const further = chosen.length ? fitting.filter((move) => shares(ends(move), handles)) : [];
    if (isOneMove(further)) make(further[0], further[0].then.find((handle) => handles.includes(handle)));
    else if (further.length) [fitting, chosen] = [further, [...chosen, handles[0]]];
    if (further.length && !isOneMove(further)) changed();
    return further.length > 0;
  }

  function click(handles, isDouble) {
    if (chosen.length && shares(chosen, handles)) {
      const move = (isDouble && fitting.find((one) => one.goes_home)) || fitting.find((one) => !ends(one).length);
      if (move) return make(move);
      reset();
    } else if (reach(handles)) {
      return;
    } else {
      select(handles);
      const place = fitting[0]?.then.find((handle) => handles.includes(handle));
      if (chosen.length && isOneMove(fitting) && (fitting[0].is_direct || place)) return make(fitting[0], place);
    }
    changed();
  }

  // `landings` has the handles of each card or place under the dropped card, likeliest first.
  function drop(landings, hasGoneFar) {
    if (landings.some(reach)) return;
    if (hasGoneFar && isOneMove(fitting) && !ends(fitting[0]).length) return make(fitting[0]);
    reset();
    changed();
  }

  return {
    fitting: () => fitting,
    reset,
    offer(hinted) {
      const targets = chosen.length ? fitting.flatMap(ends) : [];
      const hint = all[hinted] ? [...all[hinted].start, ...all[hinted].then.slice(0, 1)] : [];
      return {
        live: new Set(all.flatMap((move) => move.start)),
        chosen: new Set(chosen),
        hinted: new Set(chosen.length ? targets : hint),
        click,
        drop,
        lift: (handles) => (select(handles), changed()),
      };
    },
  };
}
