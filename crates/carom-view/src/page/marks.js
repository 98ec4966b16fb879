// Draws contact points, normals, forces and ricochets over the shapes.

/** The longest force is drawn this many times as long as a typical one. */
const LONGEST_FORCE = 5;

class Marks {
  /** @param {Stage} stage */
  constructor(stage) {
    const [{ gl }, { points }] = [stage, stage.replay];
    this.stage = stage;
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

  /** @param {number} frame @param {(what: string) => boolean} isOn */
  draw(frame, isOn) {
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
    const bodyPixels = (camera.size * gl.drawingBufferHeight) / (FIELD_OF_VIEW * camera.distance);
    gl.uniform1f(this.program.uniform("dot"), Math.min(4 * devicePixelRatio, Math.max(1, bodyPixels / 6)));
    if (isOn("forces")) this.paint(gl.LINES, [1, 0.35, 0.3], spikes((row) => 0.4 * camera.size * strength(row)));
    if (isOn("normals")) {
      const along = (/** @type {number} */ row) => points.vector(row, 1).map((part, axis) => part + 0.5 * camera.size * points.unit(row, 4, axis));
      this.paint(gl.LINES, [0.35, 0.85, 1], rowsOf(points).flatMap((row) => [...points.vector(row, 1), ...along(row)]));
    }
    if (isOn("ricochets")) {
      const ends = rowsOf(segments).flatMap((row) => [...segments.vector(row, 1), ...segments.vector(row, 4)]);
      for (const mode of [gl.LINES, gl.POINTS]) this.paint(mode, [1, 0.45, 0.95], ends);
    }
    if (isOn("points")) this.paint(gl.POINTS, [1, 0.88, 0.3], rowsOf(points).flatMap((row) => points.vector(row, 1)));
    if (shapes.count === 0) {
      const present = [...about.names.keys()].filter((body) => poses[8 * body + 3] !== GONE);
      this.paint(gl.POINTS, [0.9, 0.6, 0.3], present.flatMap((body) => [...poses.subarray(8 * body, 8 * body + 3)]));
    }
  }

  /** @param {number} mode @param {Vector} colour @param {number[]} positions */
  paint(mode, colour, positions) {
    const { gl } = this.stage;
    gl.uniform3fv(this.program.uniform("paint"), colour);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(positions), gl.STREAM_DRAW);
    gl.drawArrays(mode, 0, positions.length / 3);
  }
}
