// The replay page's camera, keys, filter and address.

import assert from "node:assert/strict";
import { test } from "node:test";
import { RICOCHET, colours, frameDrawn, open, picture, sceneFile, seek, texts } from "./browser.js";

const scene = (name) => `xtask/viewer/scenes/${name}.json`;
const focused = (page) => page.evaluate(() => document.activeElement.id);

/** That the dynamic bodies are all within the stage, and cover at least so much of its height. */
async function assertInView(page, share) {
  const { left, right, top, bottom } = await colours(page);
  assert.ok(Math.min(left, top) > 0.01 && Math.max(right, bottom) < 0.99 && bottom - top > share, JSON.stringify({ left, right, top, bottom }));
}

test("up is against gravity", async (context) => {
  const page = await open(context, scene("zup"));
  await picture(page, "zup");
  await page.fill("#body", "");
  const { left, right, top, bottom } = await colours(page);
  const { width, height } = await page.locator("#stage").boundingBox();
  // The tower is 2 m tall, and with the ball 1.45 m wide.
  assert.ok((bottom - top) * height > 1.3 * (right - left) * width);
});

for (const name of ["rolloff", "hullcube", "bighull", "offset"]) {
  test(`the action of ${name} is in view at first`, async (context) => {
    const page = await open(context, scene(name));
    await picture(page, name);
    await assertInView(page, 0.08);
  });
}

test("the camera focuses on a body, follows it and goes back", async (context) => {
  const page = await open(context, scene("rolloff"));
  await page.fill("#body", "ball");
  const first = await colours(page);
  await seek(page, 250);
  await page.click("#focus");
  await page.check("#follow");
  await assertInView(page, 0.2);
  await seek(page, 300);
  await assertInView(page, 0.2);
  await picture(page, "follow");
  await page.click("#reset");
  await seek(page, 0);
  assert.deepEqual(await colours(page), first);
});

test("Tab reaches every control once, and keys work the list and the camera", async (context) => {
  const page = await open(context, RICOCHET);
  const controls = await page.locator("input, button, select, [tabindex]").filter({ visible: true }).evaluateAll((all) => all.map(({ id }) => id));
  for (const id of controls) {
    await page.keyboard.press("Tab");
    assert.equal(await focused(page), id);
  }

  await page.focus("#events");
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await frameDrawn(page);
  assert.equal(await focused(page), "events");
  const [chosen] = await texts(page, "#rows [aria-selected=true]");
  assert.ok(parseInt(chosen) > 45 && (await page.textContent("#clock")).startsWith(`step ${parseInt(chosen)},`), chosen);

  await seek(page, 10);
  await page.focus("#show-normals");
  await page.keyboard.press("Space");
  await page.keyboard.press("ArrowRight");
  const sums = [(await colours(page)).sum];
  assert.match(await page.textContent("#clock"), /^step 11,/);
  for (const key of ["a", "w", "Shift+D", "+"]) {
    await page.keyboard.press(key);
    sums.push((await colours(page)).sum);
  }
  assert.equal(new Set(sums).size, 5);
  await page.keyboard.press("r");
  assert.equal((await colours(page)).sum, sums[0]);

  await page.click("#show-normals");
  await page.waitForFunction(() => document.activeElement.id === "stage");
  await page.keyboard.press("Space");
  assert.equal(await page.textContent("#play"), "Pause");
});

test("a whole name filters for that body alone, and a reload keeps the step, the filter and the body", async (context) => {
  const rocks = [1, 10, 100].map((number, at) => ({ name: `rock ${number}`, position: [at, 0.3, 0], shapes: [{ sphere: 0.2 }] }));
  const page = await open(context, sceneFile("rocks.json", { steps: 30, bodies: [{ name: "floor", kind: "static", shapes: [{ plane: [0, 1, 0] }] }, ...rocks] }));
  await page.fill("#search", "ock 1");
  assert.equal(await page.textContent("#count"), "3 of 3 events");
  await page.fill("#search", "rock 1");
  await page.fill("#body", "rock 10");
  await page.uncheck("#kind-lost");
  await seek(page, 20);
  await page.waitForFunction(() => location.hash.includes("step=20"));
  await page.reload();
  await frameDrawn(page);
  assert.equal(await page.textContent("#count"), "1 of 3 events");
  assert.match(await page.textContent("#clock"), /^step 20,/);
  assert.deepEqual([await page.inputValue("#search"), await page.inputValue("#body"), await page.isChecked("#kind-lost")], ["rock 1", "rock 10", false]);
});
