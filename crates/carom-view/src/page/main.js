// Plays the replay, and joins the page's parts. Nothing is drawn while nothing changes.

/** The least time between two writes of the address, in milliseconds. Browsers refuse a page that writes it very often. */
const ADDRESS_PAUSE = 350;

class Player {
  constructor() {
    this.replay = new Replay();
    const { about, lastFrame, shapes, points } = this.replay;
    /** In frames, with a fraction. */
    this.time = 0;
    /** @type {number | undefined} While it plays, when it last drew, in milliseconds. */
    this.playedAt = undefined;
    this.isDue = false;
    /** When it last wrote the address, in milliseconds, and the timer that will write it next. */
    this.notedAt = this.noting = -Infinity;
    this.scrub = Object.assign(element("scrub", HTMLInputElement), { max: String(lastFrame) });
    this.canvas = element("stage", HTMLCanvasElement);
    document.title = element("title", HTMLHeadingElement).textContent = about.title;

    const redraw = () => this.redraw();
    const [solids, { roles }] = [makeSolids(this.replay), this.replay];
    this.framing = new Framing(this.replay, solids);
    this.plot = new Plot(this.replay, (frame) => this.seek(frame), redraw);
    this.timeline = new Timeline(this.replay, (row) => {
      const { frame, bodies, joint } = this.replay.event(row);
      const side = bodies.includes(this.plot.body) ? bodies.indexOf(this.plot.body) : Number(roles[bodies[1]] > roles[bodies[0]]);
      this.plot.choose(bodies[side], joint ? `joint ${joint.name}` : `against ${about.names[bodies[1 - side]]}`);
      this.seek(frame);
    }, redraw);

    const gl = this.canvas.getContext("webgl2", { alpha: false });
    this.camera = new Camera(this.canvas, this.framing);
    this.marks = gl && new Marks(new Stage(gl, this.replay, this.camera, solids));
    this.camera.listen(redraw, (x, y) => {
      this.plot.choose(this.marks?.stage.pick(x, y, this.isOn("see-through")) ?? -1);
      redraw();
    });
    element("visuals-label", HTMLLabelElement).hidden = !this.marks?.stage.dressed.size;
    element("joints-label", HTMLLabelElement).hidden = about.joints.length === 0;
    element("notice", HTMLParagraphElement).textContent = [
      gl ? "" : "This browser has no WebGL 2, so the bodies cannot be drawn.",
      shapes.count ? "" : "No shapes were recorded.",
      about.unreported.length ? `${points.count ? "Some" : "The"} contact forces were not recorded. ${HOW_TO_RECORD}` : "",
      about.pointLimit ? `Only the ${about.pointLimit} strongest contact points of a step are drawn.` : "",
    ].join(" ").trim();
    // The header may have lost a line with those labels.
    this.camera.reset();
    this.listen();
    this.resume(readAddress());
  }

  /** Goes back to what the address holds, or else plays from the start. @param {URLSearchParams} kept */
  resume(kept) {
    const [body, frame] = [kept.get("body"), this.replay.about.steps.indexOf(Number(kept.get("step") ?? NaN))];
    if (body === null) this.plot.choose(this.replay.roles.indexOf(DYNAMIC));
    else this.plot.chooseNamed(body, kept.get("chart") ?? undefined);
    this.timeline.filter();
    if (frame >= 0) this.seek(frame);
    else this.play(!matchMedia("(prefers-reduced-motion)").matches);
  }

  note() {
    const wait = this.notedAt + ADDRESS_PAUSE - performance.now();
    clearTimeout(this.noting);
    if (wait > 0) return void (this.noting = setTimeout(() => this.note(), wait));
    this.notedAt = performance.now();
    const step = String(this.replay.about.steps[Math.floor(this.time)]);
    writeAddress({ step, body: this.plot.field.value, chart: this.plot.menu.value });
  }

  focus() {
    const box = boxOf(this.plot.body < 0 ? [] : this.framing.cornersAt(this.plot.body, Math.floor(this.time)));
    if (box) this.camera.show(box, 1.6);
  }

  listen() {
    const follow = element("follow", HTMLInputElement);
    const reset = () => {
      follow.checked = false;
      this.camera.reset();
    };
    /** @type {Record<string, () => void>} */
    const commands = { play: () => this.play(this.playedAt === undefined), focus: () => this.focus(), reset };
    for (const [id, command] of Object.entries(commands)) element(id, HTMLButtonElement).onclick = command;
    this.scrub.oninput = () => this.seek(this.scrub.valueAsNumber);
    for (const kind of ["input", "click", "resize"]) addEventListener(kind, () => this.redraw());
    addEventListener("hashchange", () => this.resume(readAddress()));
    // Space would go on working a control that the mouse has used, where it is meant to play.
    addEventListener("click", ({ detail, target }) => {
      if (detail && /** @type {Element} */ (target).closest("label, button")) setTimeout(() => this.canvas.focus());
    });
    /** @type {Record<string, () => void>} */
    const shortcuts = {
      " ": commands.play,
      f: commands.focus,
      g: () => (follow.checked = !follow.checked),
      r: reset,
      arrowleft: () => this.seek(Math.floor(this.time) - 1),
      arrowright: () => this.seek(Math.floor(this.time) + 1),
    };
    addEventListener("keydown", (event) => {
      const [shortcut, target] = [shortcuts[event.key.toLowerCase()], /** @type {Element} */ (event.target)];
      const isTaken = target.matches("#search, #body, select") || (event.key === " " && target.matches("button, [type=checkbox]"));
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      if (shortcut) shortcut();
      else if (!this.camera.press(event)) return;
      event.preventDefault();
      this.redraw();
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
    const isFollowing = this.isOn("follow") && this.plot.body >= 0;
    this.camera.follow(isFollowing ? this.framing.centreAt(this.plot.body, frame) : undefined);
    if (this.marks) this.marks.stage.showsVisuals = this.isOn("show-visuals");
    this.marks?.stage.draw(frame, this.plot.body, this.isOn("see-through"));
    this.marks?.draw(frame, (what) => this.isOn(`show-${what}`), this.plot.body, this.timeline.listedIn(frame));
    this.timeline.draw(frame);
    this.plot.draw(frame);
    this.note();
  }
}

new Player();
