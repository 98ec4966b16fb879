// What the replay page says of impacts, forces and joints.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { RICOCHET, carom, colours, frameDrawn, open, picture, sceneFile, scratch, seek, texts } from "./browser.js";

const G = 9.81;

/** The numbers beside the plot, by their labels. */
async function readings(page) {
  const parts = (await texts(page, "#force div")).map((text) => text.match(/^(.*) (\S+) \S+$/));
  return Object.fromEntries(parts.map(([, label, value]) => [label, Number(value.replace("−", "-"))]));
}

function assertNear(value, expected, share) {
  assert.ok(Math.abs(value - expected) <= share * Math.abs(expected), `${value} is not ${expected}`);
}

test("a step's impacts are in the order of time, as in `carom events`, and each has its number at its dot", async (context) => {
  const page = await open(context, RICOCHET);
  await page.fill("#search", "pellet");
  await seek(page, 45);
  const rows = (await texts(page, "#rows .now")).map((text) => text.match(/: (.*)\n#(\d+) (\S+) s, \((\S+), \S+, \S+\), \S+ N·s$/)).filter(Boolean);
  const walls = rows.filter(([, names]) => names.includes("wall"));
  assert.deepEqual(walls.slice(0, 3).map(([, names]) => names.match(/left|right/)[0]), ["left", "right", "left"]);
  rows.forEach(([, , , time], at) => assert.ok(time > (rows[at - 1]?.[3] ?? 44 / 60) && time <= 45 / 60, time));
  const labels = await texts(page, "#labels bdi");
  assert.deepEqual(labels, rows.map(([, , number]) => `#${number}`));
  const places = await page.locator("#labels bdi").evaluateAll((tags) => tags.map((tag) => tag.offsetLeft));
  const [left, right] = walls.map((row) => places[rows.indexOf(row)]);
  assert.ok(left < right, `${places}`);
  await picture(page, "impacts");

  carom("run", RICOCHET, "--report-all", "--record", scratch("ricochet.carom"));
  const table = String(carom("events", scratch("ricochet.carom"), "--body", "pellet", "--steps", "45..45"));
  const lines = table.split("\n").filter((line) => line.includes("wall") && line.includes("N·s"));
  assert.deepEqual(lines.map((line) => line.match(/left|right/)[0]), walls.map(([, names]) => names.match(/left|right/)[0]));
});

test("the page's words for events are those of `carom events --kind`", async (context) => {
  const page = await open(context, RICOCHET);
  carom("run", RICOCHET, "--report-all", "--record", scratch("words.carom"));
  const words = await texts(page, "#kinds label");
  assert.ok(words.length >= 7);
  for (const word of words) {
    for (const other of words) await page.setChecked(`#kind-${other}`, other === word);
    const lines = String(carom("events", scratch("words.carom"), "--kind", word)).trim().split("\n").slice(1);
    assert.equal(lines.some((line) => line.includes(word)), !(await page.textContent("#count")).startsWith("0 "), word);
  }
});

test("a squeezed body shows each force on it, and one pair can be plotted", async (context) => {
  const page = await open(context, "xtask/viewer/scenes/arm.json");
  await page.fill("#body", "cube");
  await seek(page, 240);
  const { table, forearm } = await readings(page);
  // The shoulder's 15 N·m and the arm's own weight press at 0.55 m, and friction at the tip takes some of that.
  assertNear(forearm, (15 + G * (0.15 + 0.5 * 0.44)) / 0.55, 0.1);
  assertNear(table - forearm, 0.1 * G, 0.15);
  await picture(page, "squeeze");
  await page.selectOption("#chart", "against forearm");
  await frameDrawn(page);
  assert.deepEqual(Object.keys(await readings(page)), ["normal force", "friction"]);
  assert.equal((await readings(page))["normal force"], forearm);
  await page.selectOption("#chart", "net contact force");
  await frameDrawn(page);
  assertNear((await readings(page))["net contact force"], 0.1 * G, 0.02);

  assert.deepEqual(await texts(page, "#labels .joint"), ["shoulder", "elbow"]);
  await page.fill("#body", "shoulder");
  await frameDrawn(page);
  assertNear(Math.abs((await readings(page)).drive), 15, 0.01);
});

test("joints are drawn, named and plotted, and one that breaks goes", async (context) => {
  const page = await open(context, "xtask/viewer/scenes/pend.json");
  assert.deepEqual(await texts(page, "#labels .joint"), ["rope", "thread"]);
  assert.match((await texts(page, "#rows div"))[0], /joint.*: thread/);
  await page.fill("#body", "rope");
  // A pendulum of 1 m that is let go from the level is lowest after 0.592 s, and then pulls with three times its weight.
  await seek(page, 36);
  assertNear((await readings(page)).force, 3 * G, 0.02);
  assert.deepEqual(await texts(page, "#labels .joint"), ["rope"]);
  await picture(page, "pendulum");
  assert.ok((await colours(page)).joints > 20);
  await page.uncheck("#show-joints");
  assert.equal((await colours(page)).joints, 0);
});

test("a robot has its visual meshes, and plots of its joints", async (context) => {
  sceneFile("fin.obj", "v 0 -.1 0\nv .5 0 0\nv 0 .1 0\nv 0 0 .3\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const inertial = '<inertial><origin xyz=".25 0 0"/><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial>';
  const page = await open(context, sceneFile("fin.urdf", `<robot name="fin">
    <link name="base">${inertial}<collision><geometry><box size=".1 .1 .1"/></geometry></collision></link>
    <link name="fin">${inertial}
      <visual><geometry><mesh filename="fin.obj"/></geometry><material name="green"><color rgba="0 1 0 1"/></material></visual>
      <collision><origin xyz=".25 0 0"/><geometry><box size=".3 .02 .02"/></geometry></collision>
    </link>
    <joint name="wrist" type="revolute">
      <parent link="base"/><child link="fin"/><origin xyz="0 0 .5"/><axis xyz="0 1 0"/><limit lower="0" upper=".5" effort="0" velocity="100"/>
    </joint>
  </robot>`));
  await page.fill("#body", "fin/wrist");
  await seek(page, 200);
  const { position, force } = await readings(page);
  assertNear(position, 0.5, 0.01);
  assertNear(force, G, 0.01);
  await picture(page, "robot");
  await page.uncheck("#show-joints");
  assert.ok((await colours(page)).trigger > 3000);
  await page.uncheck("#show-visuals");
  assert.equal((await colours(page)).trigger, 0);
});

test("a force that was not recorded is not called zero", async (context) => {
  carom("run", "xtask/viewer/scenes/zup.json", "--record", scratch("quiet.carom"));
  const page = await open(context, scratch("quiet.carom"));
  await seek(page, 10);
  for (const chart of ["each contact", "net contact force"]) {
    await page.selectOption("#chart", chart);
    await frameDrawn(page);
    assert.match(await page.textContent("#force"), /^not recorded.*--report-all/);
  }
  await picture(page, "unrecorded");
});

test("a height field's page is about the size of its scene", async (context) => {
  const heights = Array.from({ length: 513 }, (_, row) => Array.from({ length: 513 }, (_, column) => Math.round(4 + 4 * Math.sin(row / 20) * Math.cos(column / 15))));
  const bodies = [{ kind: "static", shapes: [{ height_field: { heights } }] }, { position: [0, 14, 0], shapes: [{ sphere: 4 }] }];
  const scene = sceneFile("hills.json", { steps: 120, bodies });
  const page = await open(context, scene);
  const [ofPage, ofScene] = [scratch("page.html"), scene].map((file) => statSync(file).size);
  context.diagnostic(`${ofPage} bytes for a scene of ${ofScene}`);
  assert.ok(ofPage < 1e6);
  await picture(page, "hills");
});
