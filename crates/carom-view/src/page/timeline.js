// The events, as a strip over time and as a list. Only the rows in view are in the page.

const KIND_COLOURS = ["#6fd36f", "#8e9bb0", "#ff73f2", "#ff594d", "#c98f89", "#4de6c8", "#3f9f90", "#ffe14d"];
/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 22;
/** Browsers limit an element's height. A longer list scrolls faster. */
const TALLEST = 8e6;

/** A canvas that spans the frames. Its picture is kept, so that a frame costs only the cursor. */
class Strip {
  /** @param {string} id @param {number} lastFrame @param {(frame: number) => void} clicked
   * @param {(pen: OffscreenCanvasRenderingContext2D, x: (frame: number) => number) => void} paint */
  constructor(id, lastFrame, clicked, paint) {
    this.canvas = element(id, HTMLCanvasElement);
    this.span = Math.max(lastFrame, 1);
    this.paint = paint;
    /** @type {OffscreenCanvas | undefined} */
    this.picture = undefined;
    this.canvas.onclick = (event) => clicked((event.offsetX / this.canvas.clientWidth) * this.span);
  }

  /** @param {number} frame */
  draw(frame) {
    fitCanvas(this.canvas);
    const [{ width, height }, pen] = [this.canvas, this.canvas.getContext("2d")];
    const x = (/** @type {number} */ at) => Math.round((at / this.span) * (width - 2));
    if (!pen || !width) return;
    if (this.picture?.width !== width) {
      this.picture = new OffscreenCanvas(width, height);
      this.paint(/** @type {OffscreenCanvasRenderingContext2D} */ (this.picture.getContext("2d")), x);
    }
    pen.clearRect(0, 0, width, height);
    pen.drawImage(this.picture, 0, 0);
    pen.fillStyle = "#fff";
    pen.fillRect(x(frame), 0, 1, height);
  }
}

/** @param {string} colour */
function swatch(colour) {
  const mark = document.createElement("i");
  mark.style.background = colour;
  return mark;
}

class Timeline {
  /** @param {Replay} replay @param {(frame: number, bodies: number[]) => void} visit @param {() => void} changed */
  constructor(replay, visit, changed) {
    const { events, about } = replay;
    this.replay = replay;
    this.list = element("events", HTMLDivElement);
    this.rows = element("rows", HTMLDivElement);
    this.search = element("search", HTMLInputElement);
    this.frame = -1;
    /** @type {number[]} The rows of the events that pass the filters. */
    this.passed = [];
    this.visit = (/** @type {number} */ row) => visit(events.word(row, 0), [events.word(row, 2), events.word(row, 3)]);
    this.strip = new Strip("timeline", replay.lastFrame, (frame) => this.visitNearest(frame), (pen, x) => {
      const [lane, drawn] = [pen.canvas.height / about.kinds.length, about.kinds.map(() => -1)];
      for (const row of this.passed) {
        const [at, kind] = [x(events.word(row, 0)), events.word(row, 1)];
        if (drawn[kind] === at) continue;
        pen.fillStyle = KIND_COLOURS[kind];
        pen.fillRect((drawn[kind] = at), lane * kind, 2, lane);
      }
    });

    const refilter = () => {
      this.filter();
      changed();
    };
    this.boxes = about.kinds.map((name, kind) => {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true, oninput: refilter });
      element("kinds", HTMLDivElement).appendChild(document.createElement("label")).append(box, swatch(KIND_COLOURS[kind]), name);
      return box;
    });
    this.search.oninput = refilter;
    this.list.onscroll = () => this.fill();
    this.filter();
  }

  filter() {
    const [{ events, about }, wanted] = [this.replay, this.search.value.toLowerCase()];
    const [named, kinds] = [about.names.map((name) => name.toLowerCase().includes(wanted)), this.boxes.map((box) => box.checked)];
    this.passed = [];
    for (let row = 0; row < events.count; row++) {
      if (kinds[events.word(row, 1)] && (named[events.word(row, 2)] || named[events.word(row, 3)])) this.passed.push(row);
    }
    element("count", HTMLSpanElement).textContent = `${this.passed.length} of ${events.count} events`;
    this.rows.style.height = `${this.pitch() * this.passed.length}px`;
    [this.strip.picture, this.frame] = [undefined, -1];
  }

  /** How far the list scrolls for each row. */
  pitch() {
    return Math.min(ROW_HEIGHT, TALLEST / this.passed.length);
  }

  /** The place among those that pass of the first event in or after a frame. @param {number} frame */
  placeOf(frame) {
    const row = this.replay.events.search(frame);
    let [from, to] = [0, this.passed.length];
    while (from < to) {
      const middle = (from + to) >>> 1;
      if (this.passed[middle] < row) from = middle + 1;
      else to = middle;
    }
    return from;
  }

  /** @param {number} frame */
  visitNearest(frame) {
    const [place, distance] = [this.placeOf(frame), (/** @type {number} */ row) => Math.abs(this.replay.events.word(row, 0) - frame)];
    const [nearest] = this.passed.slice(Math.max(place - 1, 0), place + 1).sort((a, b) => distance(a) - distance(b));
    if (nearest !== undefined) this.visit(nearest);
  }

  /** @param {number} frame */
  draw(frame) {
    this.strip.draw(frame);
    if (frame === this.frame) return;
    this.frame = frame;
    const [place, first] = [this.placeOf(frame), this.list.scrollTop / this.pitch()];
    const isInView = place >= first && place + 1 < first + this.list.clientHeight / ROW_HEIGHT;
    if (!isInView && !this.list.matches(":hover")) this.list.scrollTop = (place - 3) * this.pitch();
    this.fill();
  }

  fill() {
    const [{ events, about }, { scrollTop, clientHeight }] = [this.replay, this.list];
    const first = Math.floor(scrollTop / this.pitch());
    const buttons = this.passed.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1).map((row, at) => {
      const [frame, kind, force] = [events.word(row, 0), events.word(row, 1), events.real(row, 4)];
      const bodies = [2, 3].map((column) => `\u2068${about.names[events.word(row, column)]}\u2069`).join(" · ");
      const title = `${about.steps[frame]} ${about.kinds[kind]}: ${bodies}${force > 0 ? `, ${describeForce(force)}` : ""}`;
      const button = Object.assign(document.createElement("button"), { title, className: frame === this.frame ? "now" : "" });
      // While it plays, the row is replaced before a click could end.
      button.onpointerdown = button.onclick = () => this.visit(row);
      button.style.top = `${first * this.pitch() + at * ROW_HEIGHT}px`;
      button.append(swatch(KIND_COLOURS[kind]), title);
      return button;
    });
    this.rows.replaceChildren(...buttons);
  }
}
