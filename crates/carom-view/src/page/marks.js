// Draws contact points, normals, forces, swept impacts and joints over the shapes, and labels the last two.

/** The longest force is drawn this many times as long as a typical one. */
const LONGEST_FORCE = 5;
/** More labels than this would hide what they name. Among more joints, only those of the chosen body have theirs. */
const [MOST_IMPACT_LABELS, MOST_JOINT_LABELS] = [40, 10];
const [IMPACT_COLOUR, JOINT_COLOUR] = /** @type {Vector[]} */ ([[1, 0.45, 0.95], [0.55, 1, 0.2]]);

/** @typedef {{tag: HTMLElement, x: number, y: number, width: number}} Label */

class Marks {
  /** @param {Stage} stage */
  constructor(stage) {
    const [{ gl }, { points }] = [stage, stage.replay];
    this.stage = stage;
    /** @type {Label[]} */
    this.labels = [];
    this.program = new Program(gl, MARK_VERTEX, MARK_FRAGMENT);
    this.array = gl.createVertexArray();
    this.buffer = gl.createBuffer();
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    const sample = Array.from({ length: 2000 }, (_, at) => points.real(Math.floor((at * points.count) / 2000), 6));
    this.typicalForce = quantile(sample.filter((force) => force > 0), 0.7) || 1;
  }

  /** @param {number} frame @param {(what: string) => boolean} isOn @param {number} chosen A body, or −1.
   * @param {number[]} listed The frame's events that pass the filters. */
  draw(frame, isOn, chosen, listed) {
    const { gl, camera, replay, poses } = this.stage;
    const { points, segments, shapes, about } = replay;
    const rowsOf = (/** @type {Table} */ table) => {
      const first = table.search(frame);
      return Array.from({ length: table.search(frame + 1) - first }, (_, at) => first + at);
    };
    const spikes = (/** @type {(row: number) => number} */ length) =>
      rowsOf(points).flatMap((row) => {
        const at = points.vector(row, 1);
        // A force acts on both bodies, so it is drawn both ways.
        return [-1, 1].flatMap((way) => at.map((part, axis) => part + way * points.unit(row, 4, axis) * length(row)));
      });
    const strength = (/** @type {number} */ row) => Math.min(Math.sqrt(points.real(row, 6) / this.typicalForce), LONGEST_FORCE);

    gl.disable(gl.DEPTH_TEST);
    this.program.use(camera);
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    // From afar, dots of the full size would hide the bodies.
    const bodyPixels = (camera.framing.size * gl.drawingBufferHeight) / (FIELD_OF_VIEW * camera.distance);
    gl.uniform1f(this.program.uniform("dot"), Math.min(4 * devicePixelRatio, Math.max(1, bodyPixels / 6)));
    if (isOn("forces")) this.paint(gl.LINES, [1, 0.35, 0.3], spikes((row) => 0.4 * camera.framing.size * strength(row)));
    if (isOn("normals")) {
      const along = (/** @type {number} */ row) => points.vector(row, 1).map((part, axis) => part + 0.5 * camera.framing.size * points.unit(row, 4, axis));
      this.paint(gl.LINES, [0.35, 0.85, 1], rowsOf(points).flatMap((row) => [...points.vector(row, 1), ...along(row)]));
    }
    if (isOn("points")) this.paint(gl.POINTS, [1, 0.88, 0.3], rowsOf(points).flatMap((row) => points.vector(row, 1)));
    this.labels = [];
    gl.uniform1f(this.program.uniform("dot"), (about.joints.length > 100 ? 3 : 7) * devicePixelRatio);
    if (isOn("joints")) this.drawJoints(frame, chosen);
    if (isOn("ricochets")) {
      this.paint(gl.LINES, IMPACT_COLOUR, rowsOf(segments).flatMap((row) => [...segments.vector(row, 1), ...segments.vector(row, 4)]));
      const impacts = listed.filter((row) => replay.impactNumber(row) && !Number.isNaN(replay.event(row).force));
      this.paint(gl.POINTS, IMPACT_COLOUR, impacts.flatMap((row) => replay.event(row).place));
      impacts.slice(0, MOST_IMPACT_LABELS).forEach((row) => this.label(`#${replay.impactNumber(row)}`, replay.event(row).place, "impact"));
    }
    element("labels", HTMLDivElement).replaceChildren(...this.labels.map(({ tag }) => tag));
    if (shapes.count === 0) {
      const present = [...about.names.keys()].filter((body) => poses[8 * body + 3] !== GONE);
      this.paint(gl.POINTS, [0.9, 0.6, 0.3], present.flatMap((body) => [...poses.subarray(8 * body, 8 * body + 3)]));
    }
  }

  /** A dot at each anchor, a line between the two, and a line along the axis. @param {number} frame @param {number} chosen */
  drawJoints(frame, chosen) {
    const { gl, camera, replay } = this.stage;
    const present = replay.about.joints.filter((joint) => replay.hasJoint(joint, frame));
    const [dots, lines] = /** @type {number[][]} */ ([[], []]);
    for (const { name, bodies, anchors, axis } of present) {
      const [first, second] = [0, 1].map((side) => replay.pointAt(bodies[side], frame, anchors[side]));
      if (!first || !second) continue;
      const ends = [-1, 1].flatMap((way) => replay.pointAt(bodies[1], frame, add(anchors[1], axis, 0.6 * way * camera.framing.size)) ?? []);
      dots.push(...first, ...second);
      lines.push(...first, ...second, ...ends);
      const isNamed = present.length <= MOST_JOINT_LABELS || (bodies.includes(chosen) && this.labels.length < MOST_JOINT_LABELS);
      if (isNamed) this.label(name, add(first, add(second, first, -1), 0.5), "joint");
    }
    this.paint(gl.LINES, JOINT_COLOUR, lines);
    this.paint(gl.POINTS, JOINT_COLOUR, dots);
  }

  /** Puts text beside a point, or lower if another label is there. @param {string} text @param {number[]} point @param {string} kind */
  label(text, point, kind) {
    const place = this.stage.camera.project(point);
    if (!place) return;
    const width = 7 * text.length + 8;
    const covers = (/** @type {Label} */ other) => Math.abs(other.y - place[1]) < 15 && other.x < place[0] + width && place[0] < other.x + other.width;
    while (this.labels.some(covers)) place[1] += 15;
    const tag = Object.assign(document.createElement("bdi"), { textContent: text, className: kind });
    Object.assign(tag.style, { left: `${place[0]}px`, top: `${place[1]}px` });
    this.labels.push({ tag, x: place[0], y: place[1], width });
  }

  /** @param {number} mode @param {Vector} colour @param {number[]} positions */
  paint(mode, colour, positions) {
    const { gl } = this.stage;
    gl.uniform3fv(this.program.uniform("paint"), colour);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(positions), gl.STREAM_DRAW);
    gl.drawArrays(mode, 0, positions.length / 3);
  }
}
