// The replay page in headless Chromium. `cargo xtask viewer` runs this, and gives it CAROM and PICTURES.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CAROM, PICTURES, CHROMIUM, PATH } = process.env;
const candidates = PATH.split(delimiter).flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = CHROMIUM ?? candidates.find(existsSync);
assert.ok(executablePath, "there is no Chromium on the PATH; install one, or set CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
after(() => browser.close());

const RICOCHET = "docs/scenes/ricochet.json";
const carom = (...words) => execFileSync(CAROM, words, { stdio: ["ignore", "pipe", "inherit"] });
const frameDrawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

function sceneFile(name, scene) {
  writeFileSync(join(PICTURES, name), JSON.stringify(scene));
  return join(PICTURES, name);
}

/** Opens a page, paused. The test fails if it has an error or asks for any other file. */
async function open(context, input) {
  const [file, faults] = [join(PICTURES, "page.html"), []];
  carom("view", input, "--no-open", "--output", file);
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, reducedMotion: "reduce", offline: true });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => (line.type() === "error" || line.text().includes("INVALID")) && faults.push(line.text()));
  page.on("request", (request) => request.url() === pathToFileURL(file).href || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  await frameDrawn(page);
  return page;
}

async function seek(page, frame) {
  await page.fill("#scrub", String(frame));
  await frameDrawn(page);
}

async function drag(page, right, down) {
  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(400 + right, 300 + down, { steps: 3 });
  await page.mouse.up();
}

/** How many of the stage's pixels are of each sort. */
function colours(page) {
  return page.evaluate(() => new Promise((done) => {
    dispatchEvent(new Event("resize"));
    requestAnimationFrame(() => {
      const stage = document.getElementById("stage");
      const pen = new OffscreenCanvas(stage.width, stage.height).getContext("2d");
      pen.drawImage(stage, 0, 0);
      const { data } = pen.getImageData(0, 0, stage.width, stage.height);
      const counts = { awake: 0, asleep: 0, trigger: 0, points: 0, normals: 0, forces: 0, ricochets: 0, sum: 0 };
      for (let at = 0; at < data.length; at += 4) {
        const [r, g, b] = data.subarray(at, at + 3);
        counts.awake += r > 1.15 * g && g > 1.5 * b;
        counts.asleep += b > 1.3 * g && g > 1.25 * r && b < 160;
        counts.trigger += g > 1.3 * r && g > 1.1 * b;
        counts.points += r > 250 && g > 215 && b < 90;
        counts.normals += b > 190 && g > 160 && r < 130;
        counts.forces += r > 190 && g < 110 && Math.abs(g - b) < 20;
        counts.ricochets += r > 170 && b > 170 && g < 130;
        counts.sum += r * (at % 97);
      }
      done(counts);
    });
  }));
}

test("bodies, triggers, sleep, contacts and ricochets are drawn, and each mark can be turned off", async (context) => {
  const page = await open(context, RICOCHET);
  const start = await colours(page);
  assert.ok(start.awake > 2000 && start.trigger > 500 && start.asleep < 100 && start.points + start.ricochets === 0, JSON.stringify(start));
  await page.check("#show-normals");
  for (const [mark, frame] of [["normals", 10], ["forces", 10], ["points", 10], ["ricochets", 45]]) {
    await seek(page, frame);
    const shown = (await colours(page))[mark];
    await page.uncheck(`#show-${mark}`);
    assert.ok(shown > 20 && (await colours(page))[mark] < shown / 4, `${mark}: ${shown}`);
  }
  await seek(page, 44);
  assert.ok((await colours(page)).asleep > 2000);
});

test("it plays, pauses, steps, orbits and zooms", async (context) => {
  const page = await open(context, RICOCHET);
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("scrub").valueAsNumber === 150);
  assert.equal(await page.textContent("#play"), "Play");
  await page.keyboard.press("ArrowLeft");
  await frameDrawn(page);
  assert.equal(await page.textContent("#clock"), "step 149, 2.483 s");

  const sums = [(await colours(page)).sum];
  await drag(page, 100, 20);
  sums.push((await colours(page)).sum);
  await page.mouse.wheel(0, 100);
  await frameDrawn(page);
  assert.equal(new Set([...sums, (await colours(page)).sum]).size, 3);
});

test("events are filtered and clicked, and the plot gives a resting body's weight", async (context) => {
  const page = await open(context, RICOCHET);
  await page.fill("#search", "GOAL");
  await frameDrawn(page);
  assert.match(await page.locator("#rows button").first().textContent(), /enter: .ball. · .goal.$/u);
  await page.fill("#search", "");
  for (const kind of ["found", "lost", "enter", "leave"]) await page.getByLabel(kind, { exact: true }).uncheck();
  await page.click("#timeline", { position: { x: 5, y: 5 } });
  await frameDrawn(page);
  assert.match(await page.textContent("#clock"), /^step 45,/);
  await page.locator("#rows button").last().click();
  await frameDrawn(page);
  assert.doesNotMatch(await page.textContent("#clock"), /^step 45,/);

  await page.fill("#body", "can");
  for (const frame of [20, 44, 46]) {
    await seek(page, frame);
    assert.equal(await page.textContent("#force"), "contact force 19.6 N");
  }
  for (const kind of ["found", "lost", "enter", "leave"]) await page.getByLabel(kind, { exact: true }).check();
  await page.fill("#body", "middle 1");
  await drag(page, 60, 45);
  for (let notch = 0; notch < 3; notch++) await page.mouse.wheel(0, -100);
  await seek(page, 46);
  await page.screenshot({ path: join(PICTURES, "ricochet.png") });
});

test("a recording looks as its scene does", async (context) => {
  const recording = join(PICTURES, "valley.carom");
  carom("run", "docs/scenes/valley.json", "--report-all", "--record", recording);
  const seen = [];
  for (const input of ["docs/scenes/valley.json", recording]) {
    const page = await open(context, input);
    await seek(page, 200);
    seen.push([await colours(page), await page.textContent("#count")]);
    await page.screenshot({ path: join(PICTURES, "valley.png") });
  }
  assert.deepEqual(seen[0], seen[1]);
});

test("names stay text, a click chooses a body, and a removed one goes", async (context) => {
  const name = '</script><img src=x onerror="throw 1"><!-- ${1} 球';
  const ball = { name, shapes: [{ sphere: 1 }] };
  const bodies = [{ name: "first", position: [0, 0, 0.1], shapes: [{ sphere: 0.9 }] }, ball];
  const actions = [{ step: 2, remove_body: "first" }, { step: 4, remove_body: name }];
  const page = await open(context, sceneFile("<b>.json", { steps: 5, gravity: [0, 0, 0], bodies, actions }));
  assert.equal(await page.title(), "<b>.json");
  assert.ok((await page.locator("#rows button").first().textContent()).includes(name));
  assert.equal(await page.locator("img, b").count(), 0);
  await seek(page, 3);
  await page.click("#stage");
  assert.equal(await page.inputValue("#body"), name);
  await seek(page, 4);
  await page.click("#stage");
  assert.equal(await page.inputValue("#body"), "");
});

test("five thousand bodies take a handful of draw calls", async (context) => {
  const shapes = [{ sphere: 0.25 }, { box: [0.22, 0.22, 0.22] }, { capsule: { radius: 0.15, half_height: 0.15 } }];
  const bodies = Array.from({ length: 5000 }, (_, at) => ({
    position: [at % 25, 1 + Math.floor(at / 625), Math.floor(at / 25) % 25].map((place) => 0.62 * place + 0.05 * Math.sin(at)),
    shapes: [shapes[at % 3]],
  }));
  const page = await open(context, sceneFile("pile.json", { steps: 90, bodies: [{ kind: "static", shapes: [{ plane: [0, 1, 0] }] }, ...bodies] }));
  await page.evaluate(() => {
    const [{ prototype }, { requestAnimationFrame }] = [WebGL2RenderingContext, window];
    const original = prototype.drawElementsInstanced;
    Object.assign(window, { calls: 0, longest: [] });
    prototype.drawElementsInstanced = function (...all) {
      window.calls += 1;
      original.apply(this, all);
    };
    window.requestAnimationFrame = (work) => requestAnimationFrame(() => {
      const start = performance.now();
      work();
      window.longest.push(performance.now() - start);
    });
  });
  for (let frame = 61; frame <= 70; frame++) await seek(page, frame);
  const [calls, times] = await page.evaluate(() => [window.calls, window.longest.sort((a, b) => b - a)]);
  context.diagnostic(`the page's own work in a frame: ${times[5].toFixed(1)} ms`);
  assert.ok(calls <= 4 * 10 && (await colours(page)).awake > 20000, `${calls} calls`);
  await page.screenshot({ path: join(PICTURES, "pile.png") });
});
