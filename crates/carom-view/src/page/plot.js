// The net contact force on one body, over time.

/** The most names that are offered at once. */
const MOST_OFFERED = 50;

class Plot {
  /** @param {Replay} replay @param {(frame: number) => void} seek @param {() => void} changed */
  constructor(replay, seek, changed) {
    this.replay = replay;
    this.body = -1;
    this.field = element("body", HTMLInputElement);
    this.strip = new Strip("plot", replay.lastFrame, (frame) => seek(Math.round(frame)), (pen, x) => this.paint(pen, x));
    this.field.onfocus = () => this.field.select();
    this.field.oninput = () => {
      const [{ names }, typed] = [replay.about, this.field.value];
      const offered = names.filter((name) => name.toLowerCase().includes(typed.toLowerCase())).slice(0, MOST_OFFERED);
      element("names", HTMLDataListElement).replaceChildren(...offered.map((name) => new Option("", name)));
      [this.body, this.strip.picture] = [names.indexOf(typed), undefined];
      changed();
    };
  }

  /** @param {number} body */
  choose(body) {
    [this.body, this.strip.picture] = [body, undefined];
    this.field.value = this.replay.about.names[body] ?? "";
  }

  /** @param {OffscreenCanvasRenderingContext2D} pen @param {(frame: number) => number} x */
  paint(pen, x) {
    if (this.body < 0) return;
    const forces = this.replay.about.steps.map((_, frame) => this.replay.forceAt(this.body, frame));
    const [most, { height }] = [quantile(forces, 1), pen.canvas];
    // Impacts are hundreds of times a body's weight, and both are to be seen.
    forces.forEach((force, frame) => pen.lineTo(x(frame) + 1, height - 2 - (height - 4) * Math.sqrt(force / (most || 1))));
    Object.assign(pen, { strokeStyle: "#ff594d", lineWidth: devicePixelRatio, fillStyle: "#8e9bb0", textAlign: "right" });
    pen.stroke();
    pen.font = `${11 * devicePixelRatio}px sans-serif`;
    pen.fillText(`up to ${describeForce(most)}, on a square-root scale`, pen.canvas.width - 6, 13 * devicePixelRatio);
  }

  /** @param {number} frame */
  draw(frame) {
    this.strip.draw(frame);
    const force = () => `contact force ${describeForce(this.replay.forceAt(this.body, frame))}`;
    element("force", HTMLOutputElement).value = this.body < 0 ? "click a body" : force();
  }
}
