// Opens replay pages in headless Chromium. `cargo xtask viewer` runs the tests, and gives them CAROM and PICTURES.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const { CAROM, PICTURES, CHROMIUM, PATH } = process.env;
const candidates = PATH.split(delimiter).flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = CHROMIUM ?? candidates.find(existsSync);
assert.ok(executablePath, "there is no Chromium on the PATH; install one, or set CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"] });
after(() => browser.close());

export const RICOCHET = "docs/scenes/ricochet.json";
export const carom = (...words) => execFileSync(CAROM, words, { stdio: ["ignore", "pipe", "inherit"] });
export const frameDrawn = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

export const scratch = (name) => join(PICTURES, name);
export const picture = (page, name) => page.screenshot({ path: scratch(`${name}.png`) });
/** The text of each element, less the marks that isolate a user's names. */
export const texts = async (page, selector) => (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/[\u2068\u2069]/gu, ""));

export function sceneFile(name, scene) {
  writeFileSync(scratch(name), typeof scene === "string" ? scene : JSON.stringify(scene));
  return scratch(name);
}

/** Opens a page, paused. The test fails if it has an error or asks for any other file. */
export async function open(context, input) {
  const [file, faults] = [scratch("page.html"), []];
  carom("view", input, "--no-open", "--output", file);
  const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, reducedMotion: "reduce", offline: true });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => (line.type() === "error" || line.text().includes("INVALID")) && faults.push(line.text()));
  page.on("request", (request) => request.url().split("#")[0] === pathToFileURL(file).href || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(file).href);
  await frameDrawn(page);
  return page;
}

export async function seek(page, frame) {
  await page.fill("#scrub", String(frame));
  await frameDrawn(page);
}

export async function drag(page, right, down) {
  await page.mouse.move(400, 300);
  await page.mouse.down();
  await page.mouse.move(400 + right, 300 + down, { steps: 3 });
  await page.mouse.up();
}

/** How many of the stage's pixels are of each sort, and the box of the dynamic bodies' pixels, in shares of the stage. */
export function colours(page) {
  return page.evaluate(() => new Promise((done) => {
    dispatchEvent(new Event("resize"));
    requestAnimationFrame(() => {
      const stage = document.getElementById("stage");
      const pen = new OffscreenCanvas(stage.width, stage.height).getContext("2d");
      pen.drawImage(stage, 0, 0);
      const { data } = pen.getImageData(0, 0, stage.width, stage.height);
      const counts = { awake: 0, asleep: 0, trigger: 0, points: 0, normals: 0, forces: 0, ricochets: 0, joints: 0, sum: 0 };
      const box = { left: 1, right: 0, top: 1, bottom: 0 };
      for (let at = 0; at < data.length; at += 4) {
        const [r, g, b] = data.subarray(at, at + 3);
        const [isAwake, isAsleep] = [r > 1.15 * g && g > 1.5 * b, b > 1.3 * g && g > 1.25 * r && b < 160];
        // The chosen body is paler.
        if (isAwake || isAsleep || r > 1.05 * g && g > 1.1 * b) {
          const [x, y] = [((at / 4) % stage.width) / stage.width, at / data.length];
          Object.assign(box, { left: Math.min(box.left, x), right: Math.max(box.right, x), top: Math.min(box.top, y), bottom: y });
        }
        counts.awake += isAwake;
        counts.asleep += isAsleep;
        counts.joints += g > 240 && r > 120 && r < 160 && b < 80;
        counts.trigger += g > 1.3 * r && g > 1.1 * b;
        counts.points += r > 250 && g > 215 && b < 90;
        counts.normals += b > 190 && g > 160 && r < 130;
        counts.forces += r > 190 && g < 110 && Math.abs(g - b) < 20;
        counts.ricochets += r > 170 && b > 170 && g < 130;
        counts.sum += r * (at % 97);
      }
      done({ ...counts, ...box });
    });
  }));
}
