// The page of `show --format html`, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { HOSTILE, HOSTILE_CHAIN, large, launch, open, SMALL, show } from "./support.js";

const browser = await launch();
after(() => browser.close());
const [small, big, hostile] = [SMALL, large(), HOSTILE_CHAIN].map((example) => show(example, "html"));

/** Each row of the tree, as its whole path and the text of its chips. */
function treeRows(page) {
  return page.$$eval(".tree .row", (rows) => {
    const name = (item) => (item ? name(item.parentElement.closest("li")) + item.querySelector(".path").textContent : "");
    const chips = (row) => [...row.querySelectorAll(".chip")].map((chip) => chip.textContent).join(", ");
    return Object.fromEntries(rows.map((row) => [name(row.closest("li")), chips(row)]));
  });
}

test("it asks for nothing, and fits a desk and a phone", async () => {
  for (const html of [small, big, hostile]) {
    for (const width of [1200, 360]) {
      const { page, faults } = await open(browser, html, { viewport: { width, height: 800 } });
      await page.$$eval("details", (all) => all.map((details) => details.setAttribute("open", "")));
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      assert.deepEqual(faults, []);
      await page.close();
    }
  }
});

test("all its text has a contrast of 4.5, in light and in dark", async () => {
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    for (const html of [small, big]) {
      const { page } = await open(browser, html, { colorScheme });
      const { faint, background } = await page.evaluate(() => {
        const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
        const luminance = (layers) => {
          for (const layer of layers) Object.assign(canvas, { fillStyle: layer }).fillRect(0, 0, 1, 1);
          const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
          const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
          return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
        };
        const behind = (at) => (at ? [...behind(at.parentElement), getComputedStyle(at).backgroundColor] : []);
        const hasText = (at) => [...at.childNodes].some((node) => node instanceof Text && node.data.trim());
        const faint = [...document.body.querySelectorAll("*")].filter(hasText).filter((at) => {
          const ratio = luminance([getComputedStyle(at).color]) / luminance(behind(at));
          return Math.max(ratio, 1 / ratio) < 4.5;
        });
        return { faint: faint.map((at) => at.outerHTML), background: luminance(behind(document.body)) };
      });
      assert.deepEqual(faint, []);
      backgrounds.push(background > 0.5 ? "light" : "dark");
    }
  }
  assert.deepEqual(backgrounds, ["light", "light", "dark", "dark"]);
});

test("each bar lies in its owner's lane, at its time", async () => {
  const { tasks, time } = JSON.parse(show(large(), "json"));
  const { page } = await open(browser, big);
  const bars = await page.$$eval(
    ".bar",
    (bars, whole) =>
      bars.map((bar) => {
        const [own, lane] = [bar, bar.parentElement].map((at) => at.getBoundingClientRect());
        const minute = (x) => Math.round((((x - lane.left) / lane.width) * whole) / 60);
        return `${bar.textContent} ${bar.parentElement.previousElementSibling.textContent} ${minute(own.left)} ${minute(own.right)}`;
      }),
    time.team_seconds,
  );
  const expected = tasks.map((task) => `${task.id} ${task.owner} ${task.start_seconds / 60} ${task.end_seconds / 60}`);
  assert.deepEqual(bars.sort(), expected.sort());
});

test("each arrow joins its two tasks and passes behind no box", async () => {
  const dependencies = JSON.parse(show(large(), "json")).tasks.flatMap((task) => task.blocked_by).length;
  for (const width of [1200, 360]) {
    const { page } = await open(browser, big, { viewport: { width, height: 800 } });
    assert.equal(await page.locator("path:not(.queued)").count(), dependencies);
    const astray = await page.evaluate(() => {
      const boxes = [...document.querySelectorAll(".box")].map((box) => box.getBoundingClientRect());
      const holds = (box, { x, y }, margin) =>
        x > box.left - margin && x < box.right + margin && y > box.top - margin && y < box.bottom + margin;
      const isAstray = (path) => {
        const [length, matrix] = [path.getTotalLength(), path.getScreenCTM()];
        const points = Array.from({ length: 41 }, (_, at) => path.getPointAtLength((length * at) / 40));
        const placed = points.map((point) => point.matrixTransform(matrix));
        const joins = holds(boxes[path.dataset.from], placed[0], 1) && holds(boxes[path.dataset.to], placed[40], 8);
        return !joins || placed.some((point) => boxes.some((box) => holds(box, point, -1)));
      };
      return [...document.querySelectorAll("path")].filter(isAstray).map((path) => path.outerHTML);
    });
    assert.deepEqual(astray, []);
  }
});

test("the critical path is marked without colour", async () => {
  const { page } = await open(browser, small, { forcedColors: "active" });
  const marked = await page.$$eval(".box b", (ids) =>
    ids.filter((id) => getComputedStyle(id, "::before").content.includes("◆")).map((id) => id.textContent),
  );
  assert.deepEqual(marked, ["types", "charge", "receipt", "e2e"]);
});

test("selecting a task traces it, by pointer or by keyboard", async () => {
  const { page } = await open(browser, small);
  const lit = () => page.locator(".box:not(.dimmed) b").allTextContents();
  await page.locator(".box", { hasText: "card form" }).click();
  assert.deepEqual(await lit(), ["types", "form", "e2e"]);
  assert.match(await page.locator("aside").innerText(), /Build the card form\s+web · implement · .*\s+After types/);
  await page.keyboard.press("Escape");
  assert.deepEqual([(await lit()).length, await page.locator("aside").isVisible()], [6, false]);
  await page.locator(".bar", { hasText: "charge" }).press("Enter");
  assert.deepEqual(await lit(), ["types", "charge", "receipt", "e2e"]);
});

test("without scripts, a task leads to its text", async () => {
  const { page } = await open(browser, small, { javaScriptEnabled: false });
  await page.locator(".box", { hasText: "card form" }).click();
  assert.match(await page.locator("article:target").innerText(), /^form Build the card form/);
});

test("the tree names each path's standing in words", async () => {
  const rows = await treeRows((await open(browser, small)).page);
  const expected = {
    "README.md": "unowned",
    "migrations/** new": "api",
    "package-lock.json": "generated",
    "package.json": "team-lead",
    "src/api/orders.ts": "api",
    "src/api/fixtures/": "api → qa 1",
    "src/components/": "web 2",
    "src/config/env.ts": "unowned",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((path) => [path, rows[path]])), expected);
});

test("a path that two write side by side is no handoff", async () => {
  const plan = `{team_name: t, protected: a/key, teammates: [{name: a, exclusive_write: a/},
    {name: b, isolation: worktree, exclusive_write: [a/both.rs, b]}]}`;
  const { page } = await open(browser, show({ plan, files: ["a/both.rs", "a/key"] }, "html"));
  const expected = { "a/": "a + b 1, protected 1", "a/both.rs": "a + b", "a/key": "protected", "b new": "b" };
  assert.deepEqual(await treeRows(page), expected);
});

test("100,000 files are all counted, and the one that differs is listed", async () => {
  const name = (at) => `packages/p${at % 200}/m${Math.floor(at / 200) % 25}/f${at}${at < 20_000 ? ".test" : ""}.ts`;
  const plan = `{team_name: t, teammates: [{name: dev, exclusive_write: [packages/, "!**/*.test.ts", "!**/z.lock"]},
    {name: qa, exclusive_write: "**/*.test.ts"}]}`;
  const files = [...Array.from({ length: 99_999 }, (_, at) => name(at)), "packages/p99/m9/z.lock"];
  const html = show({ plan, files }, "html");
  assert.ok(html.length < 1_500_000, `${html.length} characters`);
  const { page } = await open(browser, html);
  assert.deepEqual(await page.locator(".legend .chip").allTextContents(), ["dev 79,999", "qa 20,000", "unowned 1"]);
  assert.equal((await treeRows(page))["packages/p99/m9/z.lock"], "unowned");
  const inLeaves = await page.$$eval("li.row .chip", (chips) =>
    chips.reduce((sum, chip) => sum + Number(chip.querySelector("b")?.textContent.replace(",", "") ?? 1), 0),
  );
  assert.equal(inLeaves, 100_000);
});

test("a plan's text and a file's name stay text", async () => {
  // Without the policy, which would hide a fault in the escaping.
  const { page, faults } = await open(browser, hostile.replace(/<meta http-equiv[^>]*>/, ""));
  assert.deepEqual(await page.locator(".box b").allTextContents(), HOSTILE);
  assert.deepEqual(await page.locator(".tasks .goal").allTextContents(), HOSTILE);
  assert.equal(await page.locator("header .goal").textContent(), HOSTILE.join(" "));
  assert.equal(await page.locator('.bar[data-task="1"]').getAttribute("title"), `${HOSTILE[1]}: ${HOSTILE[1]}`);
  assert.equal((await treeRows(page))[HOSTILE_CHAIN.files[0]], "unowned");
  await page.locator(".box").nth(1).click();
  assert.equal(await page.locator("script, img, [onerror], [onmouseover]").count(), 1);
  assert.deepEqual([await page.evaluate(() => "ran" in window), faults], [false, []]);
});
