// Plays the replay, and joins the page's parts. Nothing is drawn while nothing changes.

class Player {
  constructor() {
    this.replay = new Replay();
    const { about, lastFrame, shapes, points } = this.replay;
    /** In frames, with a fraction. */
    this.time = 0;
    /** @type {number | undefined} While it plays, when it last drew, in milliseconds. */
    this.playedAt = undefined;
    this.isDue = false;
    this.scrub = Object.assign(element("scrub", HTMLInputElement), { max: String(lastFrame) });
    this.canvas = element("stage", HTMLCanvasElement);
    document.title = element("title", HTMLHeadingElement).textContent = about.title;

    const redraw = () => this.redraw();
    const roles = about.names.map(() => 0);
    for (let row = 0; row < shapes.count; row++) roles[shapes.real(row, 0)] = shapes.real(row, 3) % 3;
    this.plot = new Plot(this.replay, (frame) => this.seek(frame), redraw);
    this.plot.choose(roles.indexOf(2));
    this.timeline = new Timeline(this.replay, (frame, bodies) => {
      if (!bodies.includes(this.plot.body)) this.plot.choose(bodies[Number(roles[bodies[1]] > roles[bodies[0]])]);
      this.seek(frame);
    }, redraw);

    const [gl, camera] = [this.canvas.getContext("webgl2", { alpha: false }), new Camera(this.replay)];
    this.marks = gl && new Marks(new Stage(gl, this.replay, camera));
    camera.follow(this.canvas, redraw, (x, y) => {
      this.plot.choose(this.marks?.stage.pick(x, y, this.isOn("see-through")) ?? -1);
      redraw();
    });
    element("notice", HTMLParagraphElement).textContent = [
      gl ? "" : "This browser has no WebGL 2, so the bodies cannot be drawn.",
      shapes.count ? "" : "No shapes were recorded.",
      points.count ? "" : "No contact points were reported.",
      about.pointLimit ? `Only the ${about.pointLimit} strongest contact points of a step are drawn.` : "",
    ].join(" ").trim();
    this.listen();
    this.play(!matchMedia("(prefers-reduced-motion)").matches);
  }

  listen() {
    const toggle = () => this.play(this.playedAt === undefined);
    element("play", HTMLButtonElement).onclick = toggle;
    this.scrub.oninput = () => this.seek(this.scrub.valueAsNumber);
    document.querySelector("header")?.addEventListener("input", () => this.redraw());
    addEventListener("resize", () => this.redraw());
    addEventListener("keydown", (event) => {
      const [stride, target] = [{ ArrowLeft: -1, ArrowRight: 1 }[event.key], /** @type {Element} */ (event.target)];
      if (target.matches("input:not([type=range]), select")) return;
      if (stride) this.seek(Math.floor(this.time) + stride);
      else if (event.key === " " && !target.matches("button")) toggle();
      else return;
      event.preventDefault();
    });
  }

  /** @param {string} id */
  isOn(id) {
    return element(id, HTMLInputElement).checked;
  }

  /** @param {boolean} playing */
  play(playing) {
    if (playing && this.time >= this.replay.lastFrame) this.time = 0;
    this.playedAt = playing ? performance.now() : undefined;
    element("play", HTMLButtonElement).textContent = playing ? "Pause" : "Play";
    this.redraw();
  }

  /** @param {number} frame */
  seek(frame) {
    this.time = Math.max(0, Math.min(frame, this.replay.lastFrame));
    this.play(false);
  }

  redraw() {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  draw() {
    const { about, lastFrame } = this.replay;
    this.isDue = false;
    if (this.playedAt !== undefined) {
      // A tab that was hidden goes on from where it was.
      const seconds = Math.min((performance.now() - this.playedAt) / 1000, 0.25);
      this.time += (seconds * Number(element("speed", HTMLSelectElement).value)) / (about.timestep || 1);
      if (this.time >= 0 && this.time < lastFrame) this.play(true);
      else this.seek(lastFrame);
    }
    const frame = Math.floor(this.time);
    const step = about.steps[frame] ?? 0;
    this.scrub.valueAsNumber = frame;
    element("clock", HTMLOutputElement).value = `step ${step}, ${(step * about.timestep).toFixed(3)} s`;
    fitCanvas(this.canvas);
    this.marks?.stage.draw(frame, this.plot.body, this.isOn("see-through"));
    this.marks?.draw(frame, (what) => this.isOn(`show-${what}`));
    this.timeline.draw(frame);
    this.plot.draw(frame);
  }
}

new Player();
