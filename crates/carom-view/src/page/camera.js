// A camera that orbits a point, upright by gravity.

const FIELD_OF_VIEW = 0.7;
/** A press that moves fewer pixels than this is a click. */
const CLICK_SLOP = 4;
/** What a key does, as a drag of so many pixels right and down. */
const CAMERA_KEYS = new Map([["KeyA", [25, 0]], ["KeyD", [-25, 0]], ["KeyW", [0, 25]], ["KeyS", [0, -25]]]);
const ZOOM_KEYS = new Map([["+", -1], ["=", -1], ["-", 1]]);

class Camera {
  /** @param {HTMLCanvasElement} canvas @param {Framing} framing */
  constructor(canvas, framing) {
    const { up } = framing;
    this.canvas = canvas;
    this.framing = framing;
    const side = unit(Math.abs(up[0]) < 0.9 ? add([1, 0, 0], up, -up[0]) : add([0, 1, 0], up, -up[1]));
    /** The world's directions that are right, up and back for a camera that has not turned. */
    this.upright = [side, up, cross(side, up)];
    this.action = framing.action();
    this.target = [0, 0, 0];
    this.distance = this.yaw = this.pitch = 0;
    /** @type {number[] | undefined} Where the body that it follows last was. */
    this.followed = undefined;
    this.reset();
  }

  reset() {
    [this.yaw, this.pitch] = [0.5, 0.4];
    this.show(this.action, 1.25);
  }

  /** Fits a box into the view. @param {Box} box @param {number} margin A factor on the room that it takes. */
  show(box, margin) {
    const [[right, up, back], slope] = [this.axes(), Math.tan(FIELD_OF_VIEW / 2) / margin];
    const aspect = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    [this.target, this.followed] = [centreOf(box), undefined];
    const needs = cornersOf(box).map((corner) => {
      const arm = add(corner, this.target, -1);
      return dot(arm, back) + Math.max(Math.abs(dot(arm, right)) / aspect, Math.abs(dot(arm, up))) / slope;
    });
    // A little more than a lone body is shown, for what it rests on.
    this.distance = 1.2 * diagonalOf(box) > 3 * this.framing.size ? Math.max(...needs) : 1.5 * Math.max(...needs) || 6 * this.framing.size;
  }

  /** Moves as far as a body has since the last call, or to the body if there was none. @param {number[] | undefined} centre */
  follow(centre) {
    if (centre) this.target = this.followed ? add(this.target, add(centre, this.followed, -1)) : centre;
    this.followed = centre;
  }

  /** Its right, its up, and the way that it looks from. */
  axes() {
    const [sy, cy, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    const inWorld = (/** @type {number[]} */ own) => this.upright.reduce((sum, axis, at) => add(sum, axis, own[at]), [0, 0, 0]);
    return [[cy, 0, -sy], [-sy * sp, cp, -cy * sp], [sy * cp, sp, cy * cp]].map(inWorld);
  }

  eye() {
    return add(this.target, this.axes()[2], this.distance);
  }

  /** From a point less the eye to clip space, by columns. @param {number} aspect */
  matrix(aspect) {
    const [right, up, back] = this.axes();
    const [focus, near] = [1 / Math.tan(FIELD_OF_VIEW / 2), 0.02 * this.distance];
    const columns = [0, 1, 2].flatMap((axis) => [(right[axis] * focus) / aspect, up[axis] * focus, -back[axis], -back[axis]]);
    return [...columns, 0, 0, -2 * near, 0];
  }

  /** A point's place on the canvas, in the page's pixels, if it is in view. @param {number[]} point */
  project(point) {
    const [{ clientWidth, clientHeight }, arm] = [this.canvas, add(point, this.eye(), -1)];
    const [right, up, back] = this.axes().map((axis) => dot(arm, axis));
    const scale = clientHeight / 2 / Math.tan(FIELD_OF_VIEW / 2) / -back;
    const [x, y] = [clientWidth / 2 + scale * right, clientHeight / 2 - scale * up];
    return back < 0 && x >= 0 && y >= 0 && x < clientWidth && y < clientHeight ? [x, y] : undefined;
  }

  /** @param {number} right @param {number} down In pixels. @param {boolean} pans */
  drag(right, down, pans) {
    if (pans) {
      const [axes, scale] = [this.axes(), (FIELD_OF_VIEW * this.distance) / this.canvas.clientHeight];
      this.target = add(add(this.target, axes[0], -scale * right), axes[1], scale * down);
    } else {
      this.yaw -= 0.006 * right;
      this.pitch = Math.max(-1.55, Math.min(1.55, this.pitch + 0.006 * down));
    }
  }

  /** @param {number} notches Outwards. */
  zoom(notches) {
    this.distance *= Math.exp(0.15 * notches);
  }

  /** Returns whether the key is one of its own. @param {KeyboardEvent} event */
  press({ code, key, shiftKey }) {
    const [pixels, notches] = [CAMERA_KEYS.get(code), ZOOM_KEYS.get(key)];
    if (pixels) this.drag(pixels[0], pixels[1], shiftKey);
    else if (notches) this.zoom(notches);
    return Boolean(pixels ?? notches);
  }

  /** @param {() => void} moved @param {(x: number, y: number) => void} clicked */
  listen(moved, clicked) {
    const { canvas } = this;
    let travel = 0;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      travel = 0;
    };
    canvas.onpointerup = (event) => {
      if (travel < CLICK_SLOP && event.button === 0) clicked(event.offsetX, event.offsetY);
    };
    canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY }) => {
      if (!buttons) return;
      travel += Math.hypot(movementX, movementY);
      this.drag(movementX, movementY, buttons !== 1 || shiftKey);
      moved();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.sign(event.deltaY));
      moved();
    };
  }
}
