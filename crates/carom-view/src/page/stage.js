// Draws the shapes. All those of one solid are one call, and only the bodies' poses change from frame to frame.

// One bit for each role.
const [STATIC, MOVING, TRIGGERS] = [0b00001, 0b10110, 0b01000];
/** A row of the shapes' table, and one number more. */
const INSTANCE_WIDTH = SHAPE_WIDTH + 1;

class Stage {
  /** @param {WebGL2RenderingContext} gl @param {Replay} replay @param {Camera} camera @param {Solid[]} solids */
  constructor(gl, replay, camera, solids) {
    this.gl = gl;
    this.replay = replay;
    this.camera = camera;
    this.program = new Program(gl, SOLID_VERTEX, SOLID_FRAGMENT);
    this.rows = Math.ceil((replay.about.names.length + 1) / POSES_ACROSS);
    this.poses = new Float32Array(8 * POSES_ACROSS * this.rows);
    this.frame = -1;
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32F, 2 * POSES_ACROSS, this.rows);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);

    const { shapes } = replay;
    /** The bodies that have visuals, and whether those are drawn in place of their shapes. */
    this.dressed = new Set();
    this.showsVisuals = true;
    for (let row = 0; row < shapes.count; row++) if (shapes.real(row, 3) === VISUAL) this.dressed.add(shapes.real(row, 0));
    const users = solids.map(() => /** @type {number[]} */ ([]));
    for (let row = 0; row < shapes.count; row++) users[shapes.real(row, 7)].push(row);
    this.calls = solids.flatMap((solid, number) => (users[number].length ? [this.prepare(solid, number, users[number])] : []));
  }

  /** @param {Solid} solid @param {number} number @param {number[]} rows */
  prepare({ vertices, triangles }, number, rows) {
    const [{ gl }, { shapes }] = [this, this.replay];
    const instances = new Float32Array(INSTANCE_WIDTH * rows.length);
    rows.forEach((row, at) => {
      instances.set(shapes.reals.subarray(SHAPE_WIDTH * row, SHAPE_WIDTH * (row + 1)), INSTANCE_WIDTH * at);
      instances[INSTANCE_WIDTH * at + SHAPE_WIDTH] = Number(this.dressed.has(shapes.real(row, 0)));
    });
    const upload = (/** @type {number} */ target, /** @type {ArrayBufferView} */ data) => {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, data, gl.STATIC_DRAW);
    };
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    upload(gl.ELEMENT_ARRAY_BUFFER, triangles);
    upload(gl.ARRAY_BUFFER, vertices);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    upload(gl.ARRAY_BUFFER, instances);
    for (const slot of [1, 2, 3, 4, 5]) {
      gl.enableVertexAttribArray(slot);
      gl.vertexAttribPointer(slot, 4, gl.FLOAT, false, 4 * INSTANCE_WIDTH, 16 * (slot - 1));
      gl.vertexAttribDivisor(slot, 1);
    }
    const roles = rows.reduce((bits, row) => bits | (1 << shapes.real(row, 3)), 0);
    return { array, roles, corners: triangles.length, instances: rows.length, twoSided: number > PLANE };
  }

  /** @param {number} frame @param {number} chosen A body, or −1. @param {boolean} seeThrough */
  draw(frame, chosen, seeThrough) {
    const { gl, program } = this;
    this.begin(frame, [0.1, 0.115, 0.14]);
    gl.uniform1i(program.uniform("chosen"), chosen);
    gl.uniform1i(program.uniform("picking"), 0);
    this.drawRoles(seeThrough ? MOVING : MOVING | STATIC, 1);
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.drawRoles(seeThrough ? STATIC : 0, 0.16);
    this.drawRoles(TRIGGERS, 0.3);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /** The body at a pixel of the screen, or −1. It spoils the picture.
   * @param {number} x @param {number} y @param {boolean} seeThrough */
  pick(x, y, seeThrough) {
    const [{ gl }, pixel] = [this, new Uint8Array(4)];
    // The screen's own pixels are blended at the edges, which would make up a body's number.
    const [target, stores] = [gl.createFramebuffer(), [gl.createRenderbuffer(), gl.createRenderbuffer()]];
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    [[gl.RGBA8, gl.COLOR_ATTACHMENT0], [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT]].forEach(([format, slot], at) => {
      gl.bindRenderbuffer(gl.RENDERBUFFER, stores[at]);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, gl.canvas.width, gl.canvas.height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, slot, gl.RENDERBUFFER, stores[at]);
    });
    this.begin(this.frame, [0, 0, 0]);
    gl.uniform1i(this.program.uniform("picking"), 1);
    this.drawRoles(seeThrough ? MOVING : MOVING | STATIC, 1);
    gl.readPixels(x * devicePixelRatio, gl.canvas.height - y * devicePixelRatio, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    gl.deleteFramebuffer(target);
    stores.forEach((store) => gl.deleteRenderbuffer(store));
    return (pixel[0] | (pixel[1] << 8) | (pixel[2] << 16)) - 1;
  }

  /** @param {number} frame @param {Vector} background */
  begin(frame, background) {
    const { gl, program, camera } = this;
    if (frame !== this.frame) {
      this.replay.pose((this.frame = frame), this.poses);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 2 * POSES_ACROSS, this.rows, gl.RGBA, gl.FLOAT, this.poses);
    }
    gl.viewport(0, 0, gl.canvas.width, gl.canvas.height);
    gl.clearColor(...background, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    program.use(camera);
    gl.uniformMatrix3fv(program.uniform("upright"), false, camera.upright.flat());
    gl.uniform1i(program.uniform("visuals"), Number(this.showsVisuals));
    gl.uniform1f(program.uniform("frame"), frame);
    gl.uniform1f(program.uniform("horizon"), 30 * camera.distance);
    gl.uniform1f(program.uniform("tile"), 10 ** Math.round(Math.log10(camera.distance / 10)));
  }

  /** @param {number} roles @param {number} opacity */
  drawRoles(roles, opacity) {
    const { gl, program } = this;
    gl.uniform1i(program.uniform("roles"), roles);
    gl.uniform1f(program.uniform("opacity"), opacity);
    for (const call of this.calls.filter((call) => call.roles & roles)) {
      gl[call.twoSided ? "disable" : "enable"](gl.CULL_FACE);
      gl.bindVertexArray(call.array);
      gl.drawElementsInstanced(gl.TRIANGLES, call.corners, gl.UNSIGNED_INT, 0, call.instances);
    }
  }
}
