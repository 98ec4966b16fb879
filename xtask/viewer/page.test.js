// What the replay page draws, and how it plays.

import assert from "node:assert/strict";
import { test } from "node:test";
import { RICOCHET, carom, colours, drag, frameDrawn, open, picture, sceneFile, scratch, seek, texts } from "./browser.js";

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
  assert.match((await texts(page, "#rows div"))[0], /trigger found: ball · goal/);
  await page.fill("#search", "");
  for (const kind of ["found", "lost", "trigger"]) await page.getByLabel(kind, { exact: true }).uncheck();
  await page.click("#timeline", { position: { x: 5, y: 5 } });
  await frameDrawn(page);
  assert.match(await page.textContent("#clock"), /^step 45,/);
  await page.locator("#rows div").last().click();
  await frameDrawn(page);
  assert.doesNotMatch(await page.textContent("#clock"), /^step 45,/);

  await page.fill("#body", "can");
  await page.selectOption("#chart", "net contact force");
  for (const frame of [20, 44, 46]) {
    await seek(page, frame);
    assert.deepEqual(await texts(page, "#force"), ["net contact force 19.6 N"]);
  }
  for (const kind of ["found", "lost", "trigger"]) await page.getByLabel(kind, { exact: true }).check();
  await page.fill("#body", "middle 1");
  await seek(page, 46);
  await page.click("#focus");
  await drag(page, 45, 30);
  for (let notch = 0; notch < 4; notch++) await page.mouse.wheel(0, 100);
  await frameDrawn(page);
  await picture(page, "ricochet");
});

test("a recording looks as its scene does", async (context) => {
  const recording = scratch("valley.carom");
  carom("run", "docs/scenes/valley.json", "--report-all", "--record", recording);
  const seen = [];
  for (const input of ["docs/scenes/valley.json", recording]) {
    const page = await open(context, input);
    await seek(page, 200);
    seen.push([await colours(page), await page.textContent("#count")]);
    await picture(page, "valley");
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
  assert.ok((await page.locator("#rows div").first().textContent()).includes(name));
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
  await picture(page, "pile");
});
