// Graphviz and Mermaid read what teamplan writes, and draw the plan's text as it was typed.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { HOSTILE_CHAIN, large, launch, open, SMALL, show } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** Each task's first two lines, and each edge as two positions. */
function expected(example) {
  const { tasks, critical_path } = JSON.parse(show(example, "json"));
  const position = (id) => tasks.findIndex((task) => task.id === id);
  const dependencies = tasks.flatMap((task, to) => task.blocked_by.map((id) => `t${position(id)} t${to}`));
  const steps = critical_path.slice(1).map((id, at) => `t${position(critical_path[at])} t${position(id)}`);
  return { labels: tasks.map((task) => [task.id, task.subject]), edges: [...new Set([...dependencies, ...steps])].sort() };
}

for (const [name, example] of Object.entries({ small: SMALL, large: large(), hostile: HOSTILE_CHAIN })) {
  test(`Graphviz draws the ${name} plan`, () => {
    const dot = spawnSync("dot", ["-Tjson"], { input: show(example, "dot"), encoding: "utf8", maxBuffer: 1 << 26 });
    assert.deepEqual([dot.status, dot.stderr], [0, ""]);
    const { objects, edges } = JSON.parse(dot.stdout);
    const drawn = {
      labels: objects.map((node) => node._ldraw_.flatMap((step) => step.text ?? []).slice(0, 2)),
      edges: edges.map((edge) => `${objects[edge.tail].name} ${objects[edge.head].name}`).sort(),
    };
    assert.deepEqual(drawn, expected(example));
  });

  // The two share no parser.
  for (const release of ["mermaid", "mermaid-11"]) {
    test(`${release} draws the ${name} plan`, async () => {
      const { page, faults } = await open(browser, "<!doctype html><body>");
      await page.addScriptTag({ path: join(import.meta.dirname, "node_modules", release, "dist/mermaid.min.js") });
      await page.evaluate(async (text) => {
        // At this level Mermaid lets through whatever teamplan does.
        mermaid.initialize({ startOnLoad: false, securityLevel: "loose" });
        await mermaid.parse(text);
        document.body.innerHTML = (await mermaid.render("graph", text)).svg;
      }, show(example, "mermaid"));
      // Mermaid wraps lines where it likes. The third line, with the owner, is left off.
      const visible = (text) => text.replace(/[\s\u2060]/g, "");
      const { labels, edges } = expected(example);
      const texts = labels.map((lines) => visible(lines.join("")));
      const drawn = (await page.locator(".node").allTextContents()).map(visible);
      assert.deepEqual(drawn.map((text, at) => text.slice(0, texts[at]?.length)), texts);
      const links = await page.$$eval(".flowchart-link", (all) => all.map((link) => link.dataset.id.split("_")));
      assert.deepEqual(links.map(([, from, to]) => `${from} ${to}`).sort(), edges);
      const [first, last] = await Promise.all([0, -1].map((at) => page.locator(".node").nth(at).boundingBox()));
      assert.ok(first.y + first.height < last.y, "it runs from top to bottom");
      assert.deepEqual(faults, []);
    });
  }
}
