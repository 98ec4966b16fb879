// Numbers and events in words.

/** @param {number} value */
function rounded(value) {
  return String(Number(value.toPrecision(3))).replace("-", "−");
}

/** @param {number} value @param {string} units Newtons, or a unit that begins with them. */
function describeForce(value, units = "N") {
  const [scale, prefix] = Math.abs(value) >= 1e6 ? [1e6, "M"] : Math.abs(value) >= 1e3 ? [1e3, "k"] : [1, ""];
  return `${rounded(Number(value.toFixed(9)) / scale)} ${prefix}${units}`;
}

/** A user's text, which cannot then reorder the words round it. @param {string} name */
function isolated(name) {
  return `\u2068${name}\u2069`;
}

/** The two lines of an event's row. @param {Replay} replay @param {number} row */
function describeEvent(replay, row) {
  const [{ about }, { frame, kinds, bodies, force, time, place, joint }] = [replay, replay.event(row)];
  const words = about.kinds.filter((_, kind) => (kinds >> kind) & 1).join(", ");
  const names = joint ? isolated(joint.name) : bodies.map((body) => isolated(about.names[body])).join(" · ");
  const number = replay.impactNumber(row);
  const details = [Number.isNaN(force) ? "" : describeForce(force)];
  if (number) {
    const seconds = (about.steps[frame] - 1) * about.timestep + time;
    const when = Number.isNaN(time) ? "time not recorded" : `${seconds.toFixed(6)} s`;
    const where = `(${place.map((part) => part.toFixed(3)).join(", ")})`;
    details.splice(0, 1, `#${number} ${when}`, ...(Number.isNaN(force) ? [] : [where, describeForce(force * about.timestep, "N·s")]));
  }
  return [`${about.steps[frame]} ${words}: ${names}`, details.join(", ")];
}
