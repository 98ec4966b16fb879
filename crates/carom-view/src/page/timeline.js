// The events, as a strip over time and as a list. Only the rows in view are in the page.

const KIND_COLOURS = ["#6fd36f", "#8e9bb0", "#ff73f2", "#ff594d", "#c98f89", "#4de6c8", "#3f9f90", "#ffe14d", "#b3a14d"];
/** In pixels, as in the style sheet. */
const ROW_HEIGHT = 36;
/** Browsers limit an element's height. A longer list scrolls faster. */
const TALLEST = 8e6;

class Timeline {
  /** @param {Replay} replay @param {(row: number) => void} visit @param {() => void} changed */
  constructor(replay, visit, changed) {
    const { events, about } = replay;
    this.replay = replay;
    this.list = element("events", HTMLDivElement);
    this.rows = element("rows", HTMLDivElement);
    this.search = element("search", HTMLInputElement);
    this.frame = -1;
    /** @type {number[]} The rows of the events that pass the filters. */
    this.passed = [];
    /** The place among those of the row that the keys are on. */
    this.cursor = 0;
    this.visit = (/** @type {number} */ place) => visit(this.passed[(this.cursor = place)]);
    this.strip = new Strip("timeline", replay.lastFrame, (frame) => this.visitNearest(frame), (pen, x) => {
      const [lane, drawn] = [pen.canvas.height / about.kinds.length, about.kinds.map(() => -1)];
      for (const row of this.passed) {
        const at = x(events.word(row, 0));
        for (let kind = 0; kind < drawn.length; kind++) {
          if (drawn[kind] === at || !((events.word(row, 1) >> kind) & 1)) continue;
          pen.fillStyle = KIND_COLOURS[kind];
          pen.fillRect((drawn[kind] = at), lane * kind, 2, lane);
        }
      }
    });

    const refilter = () => {
      this.filter();
      changed();
    };
    const words = about.kinds.map((label) => label.split(" ")[0]);
    this.boxes = [...new Set(words)].map((word) => {
      const box = Object.assign(document.createElement("input"), { type: "checkbox", id: `kind-${word}`, defaultChecked: true, oninput: refilter });
      element("kinds", HTMLDivElement).appendChild(document.createElement("label")).append(box, swatch(KIND_COLOURS[words.indexOf(word)]), word);
      return { box, kinds: words.reduce((bits, own, kind) => bits | (Number(own === word) << kind), 0) };
    });
    this.search.oninput = refilter;
    this.list.onscroll = () => this.fill();
    this.list.onkeydown = (event) => this.press(event);
    this.filter();
  }

  /** A whole name means that body or joint alone. Any other text means all those that have it in their names. */
  filter() {
    const [{ events, about }, typed] = [this.replay, this.search.value];
    const [all, wanted] = [about.names.concat(about.joints.map(({ name }) => name)), typed.trim().toLowerCase()];
    /** @type {((name: string) => boolean)[]} */
    const tests = [(name) => name === typed, (name) => name.toLowerCase() === wanted, (name) => name.toLowerCase().includes(wanted)];
    const named = all.map(tests.find((test) => typed && all.some(test)) ?? tests[2]);
    const kinds = this.boxes.reduce((bits, { box, kinds }) => (box.checked ? bits | kinds : bits), 0);
    this.passed = [];
    for (let row = 0; row < events.count; row++) {
      const isNamed = named[events.word(row, 2)] || named[events.word(row, 3)] || named[about.names.length + events.word(row, 9)];
      if (kinds & events.word(row, 1) && isNamed) this.passed.push(row);
    }
    element("count", HTMLSpanElement).textContent = `${this.passed.length} of ${events.count} events`;
    this.rows.style.height = `${this.pitch() * this.passed.length}px`;
    [this.strip.picture, this.frame, this.cursor] = [undefined, -1, 0];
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

  /** The events of a frame that pass. @param {number} frame */
  listedIn(frame) {
    return this.passed.slice(this.placeOf(frame), this.placeOf(frame + 1));
  }

  /** @param {number} frame */
  visitNearest(frame) {
    const [after, distance] = [this.placeOf(frame), (/** @type {number} */ place) => Math.abs(this.replay.events.word(this.passed[place], 0) - frame)];
    const [nearest] = [after - 1, after].filter((place) => place in this.passed).sort((a, b) => distance(a) - distance(b));
    if (nearest !== undefined) this.visit(nearest);
  }

  /** The list is one stop for Tab, and these keys go through it. @param {KeyboardEvent} event */
  press(event) {
    const page = Math.max(1, Math.floor(this.list.clientHeight / ROW_HEIGHT) - 1);
    const stride = { Enter: 0, ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    if (stride === undefined || this.passed.length === 0) return;
    event.preventDefault();
    this.visit(Math.max(0, Math.min(this.cursor + stride, this.passed.length - 1)));
    this.reveal(0);
  }

  /** Scrolls to the cursor, if it or the `more` rows after it are out of view. @param {number} more */
  reveal(more) {
    const [first, count] = [this.list.scrollTop / this.pitch(), this.list.clientHeight / ROW_HEIGHT];
    if (this.cursor < first || this.cursor + more + 1 > first + count) this.list.scrollTop = (this.cursor - Math.min(2, count - 1)) * this.pitch();
    this.fill();
  }

  /** @param {number} frame */
  draw(frame) {
    this.strip.draw(frame);
    if (frame === this.frame) return;
    this.frame = frame;
    const [first, after] = [this.placeOf(frame), this.placeOf(frame + 1)];
    const isChosen = this.cursor >= first && this.cursor < after;
    if (!isChosen) this.cursor = Math.max(0, Math.min(first, this.passed.length - 1));
    if (this.list.matches(":hover")) this.fill();
    else this.reveal(isChosen ? 0 : after - first - 1);
  }

  fill() {
    const { scrollTop, clientHeight } = this.list;
    const first = Math.floor(scrollTop / this.pitch());
    const options = this.passed.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 1).map((row, at) => {
      const [{ frame, kinds }, [head, details]] = [this.replay.event(row), describeEvent(this.replay, row)];
      const option = Object.assign(document.createElement("div"), {
        id: `event-${row}`,
        role: "option",
        ariaSelected: String(first + at === this.cursor),
        title: `${head}\n${details}`,
        className: frame === this.frame ? "now" : "",
        // While it plays, the row is replaced before a click could end.
        onpointerdown: () => this.visit(first + at),
      });
      option.style.top = `${first * this.pitch() + at * ROW_HEIGHT}px`;
      option.append(swatch(KIND_COLOURS[31 - Math.clz32(kinds)]), head, Object.assign(document.createElement("small"), { textContent: details }));
      return option;
    });
    this.rows.replaceChildren(...options);
    this.list.setAttribute("aria-activedescendant", `event-${this.passed[this.cursor]}`);
  }
}
