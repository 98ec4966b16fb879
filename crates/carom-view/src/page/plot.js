// The forces on one body, or the state of one joint, over time.

/**
 * @typedef {object} Line
 * @property {string} label
 * @property {(frame: number) => number} at NaN where there is no value.
 * @property {(value: number) => string} describe
 */
/**
 * @typedef {object} Chart
 * @property {string} name
 * @property {Line[]} lines
 * @property {boolean} isOfContacts Those share one scale, by square roots, since impacts are hundreds of times a body's weight.
 * @property {boolean} isIncomplete Whether a force of zero may be one that was not recorded.
 */

/** The most names that are offered at once, the most partners of a body, and the most lines in a chart and in its legend. */
const [MOST_OFFERED, MOST_PARTNERS, MOST_LINES, MOST_READINGS] = [50, 200, 24, 4];
const LINE_COLOURS = ["#ff594d", "#59d9ff", "#ffe14d", "#8cff33", "#ff73f2", "#c0c8d8"];
const HOW_TO_RECORD = "Record with carom run --report-all, or view the scene itself.";

/** @param {Replay} replay @param {number} number @returns {Chart} */
function jointChart(replay, number) {
  const [joint, { joints }] = [replay.about.joints[number], replay];
  /** @type {[string, (value: number) => string][]} */
  const columns = [
    ["position", (value) => `${rounded(Number(value.toFixed(5)))} ${joint.isAngular ? "rad" : "m"}`],
    ["drive", (value) => describeForce(value, joint.isAngular ? "N·m" : "N")],
    ["force", describeForce],
    ["torque", (value) => describeForce(value, "N·m")],
  ];
  const lines = columns.map(([label, describe], column) => {
    const at = (/** @type {number} */ frame) => (replay.hasJoint(joint, frame) ? joints.real(joints.before(number, frame + 1), column + 1) : NaN);
    return { label, describe, at };
  });
  const hasValues = (/** @type {Line} */ line) => replay.about.steps.some((_, frame) => !Number.isNaN(line.at(frame)));
  return { name: `joint ${joint.name}`, lines: lines.filter(hasValues), isOfContacts: false, isIncomplete: false };
}

/** What can be plotted of a body, the most telling first. @param {Replay} replay @param {number} body @returns {Chart[]} */
function bodyCharts(replay, body) {
  const { about, forces, unreported } = replay;
  const peak = (/** @type {number} */ pair) => {
    let most = 0;
    for (let row = forces.starts[pair]; row < forces.starts[pair + 1]; row++) most = Math.max(most, forces.real(row, 1));
    return most;
  };
  const partners = replay.partnersOf(body).map((own) => ({ ...own, peak: peak(own.pair) })).sort((a, b) => b.peak - a.peak).slice(0, MOST_PARTNERS);
  /** @type {(label: string, pair: number, column: number) => Line} */
  const line = (label, pair, column) => ({ label, describe: describeForce, at: (frame) => replay.forceAt(pair, frame, column) });
  /** @type {(name: string, lines: Line[], other?: number) => Chart} */
  const chart = (name, lines, other = body) => ({ name, lines, isOfContacts: true, isIncomplete: unreported.has(body) && unreported.has(other) });
  const net = { label: "net contact force", describe: describeForce, at: (/** @type {number} */ frame) => replay.netForceAt(body, frame) };
  const ofContacts = [
    chart("each contact", partners.slice(0, MOST_LINES).map(({ pair, other }) => line(isolated(about.names[other]), pair, 1))),
    chart(net.label, unreported.has(body) ? [] : [net]),
    ...partners.map(({ pair, other }) => chart(`against ${about.names[other]}`, [line("normal force", pair, 1), line("friction", pair, 2)], other)),
  ];
  const own = [...about.joints.keys()].filter((joint) => about.joints[joint].bodies.includes(body)).slice(0, MOST_PARTNERS);
  const ofJoints = own.map((joint) => jointChart(replay, joint));
  return partners.length || unreported.has(body) ? [...ofContacts, ...ofJoints] : [...ofJoints, ...ofContacts];
}

class Plot {
  /** @param {Replay} replay @param {(frame: number) => void} seek @param {() => void} changed */
  constructor(replay, seek, changed) {
    this.replay = replay;
    this.body = -1;
    /** @type {Chart[]} */
    this.charts = [];
    this.field = element("body", HTMLInputElement);
    this.menu = element("chart", HTMLSelectElement);
    this.strip = new Strip("plot", replay.lastFrame, (frame) => seek(Math.round(frame)), (pen, x) => this.paint(pen, x));
    this.field.onfocus = () => this.field.select();
    this.field.oninput = () => {
      const [{ names, joints }, typed] = [replay.about, this.field.value];
      const offered = names.concat(joints.map(({ name }) => name)).filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
      element("names", HTMLDataListElement).replaceChildren(...offered.slice(0, MOST_OFFERED).map((name) => new Option("", name)));
      this.chooseNamed(typed);
      changed();
    };
    this.menu.oninput = () => {
      this.strip.picture = undefined;
      changed();
    };
  }

  /** @param {string} name Of a body or a joint. @param {string} [chart] */
  chooseNamed(name, chart) {
    const { names, joints } = this.replay.about;
    const joint = names.includes(name) ? undefined : joints.find((own) => own.name === name);
    this.choose(joint?.bodies[1] ?? names.indexOf(name), chart ?? (joint && `joint ${name}`));
    this.field.value = name;
  }

  /** @param {number} body Or −1. @param {string} [chart] The name of the one to show. */
  choose(body, chart) {
    [this.body, this.strip.picture] = [body, undefined];
    this.field.value = this.replay.about.names[body] ?? "";
    this.charts = body < 0 ? [] : bodyCharts(this.replay, body);
    this.menu.replaceChildren(...this.charts.map(({ name }) => new Option(name, name, false, name === chart)));
  }

  /** @returns {Chart | undefined} */
  chart() {
    return this.charts[this.menu.selectedIndex];
  }

  /** @param {OffscreenCanvasRenderingContext2D} pen @param {(frame: number) => number} x */
  paint(pen, x) {
    const [chart, { width, height }] = [this.chart(), pen.canvas];
    if (!chart) return;
    const series = chart.lines.map((line) => this.replay.about.steps.map((_, frame) => line.at(frame)));
    const most = Math.max(0, ...series.map((values) => quantile(values, 1)));
    const notes = series.map((values, number) => {
      const [low, high] = [quantile(values, 0), quantile(values, 1)];
      // A line that is all but level would otherwise show its rounding as swings.
      const span = Math.max(high - low, 0.02 * Math.abs(high), 1e-4);
      const share = (/** @type {number} */ value) => (chart.isOfContacts ? Math.sqrt(value / (most || 1)) : (value - low) / span);
      pen.beginPath();
      values.forEach((value, frame) => pen.lineTo(x(frame) + 1, height - 2 - (height - 18 * devicePixelRatio) * share(value)));
      Object.assign(pen, { strokeStyle: LINE_COLOURS[number % LINE_COLOURS.length], lineWidth: devicePixelRatio });
      pen.stroke();
      return `${chart.lines[number].label} ${chart.lines[number].describe(low)} to ${chart.lines[number].describe(high)}`;
    });
    const ofContacts = [most > 0 ? `up to ${describeForce(most)}, on a square-root scale.` : "", chart.isIncomplete ? "Some forces were not recorded." : ""];
    Object.assign(pen, { fillStyle: "#8e9bb0", textAlign: "right", font: `${11 * devicePixelRatio}px sans-serif` });
    pen.fillText(chart.isOfContacts ? ofContacts.join(" ") : notes.join("; "), width - 6, 13 * devicePixelRatio, width - 12);
  }

  /** @param {number} frame */
  draw(frame) {
    this.strip.draw(frame);
    const chart = this.chart();
    const all = (chart?.lines ?? []).map((line, number) => ({ line, number, value: line.at(frame) }));
    const isList = chart?.name === "each contact";
    const known = all.filter(({ value }) => (isList || chart?.isIncomplete ? value > 0 : !Number.isNaN(value)));
    const shown = isList ? known.sort((a, b) => b.value - a.value).slice(0, MOST_READINGS) : known;
    const readings = shown.map(({ line, number, value }) => {
      const reading = document.createElement("div");
      reading.append(swatch(LINE_COLOURS[number % LINE_COLOURS.length]), `${line.label} ${line.describe(value)}`);
      return reading;
    });
    const nothing = !chart ? "click a body" : chart.isIncomplete ? `not recorded. ${HOW_TO_RECORD}` : isList ? "no contact force" : "no joint now";
    element("force", HTMLOutputElement).replaceChildren(...(readings.length ? readings : [nothing]));
  }
}
