// Takes docs/show.png: `npm run screenshot`, after `cargo build`.

import { join } from "node:path";
import { launch, open, SMALL, show } from "./support.js";

const browser = await launch();
const { page } = await open(browser, show(SMALL, "html"), { viewport: { width: 960, height: 600 } });
const height = await page.locator("#graph .panel").evaluate((panel) => panel.getBoundingClientRect().bottom + 10);
const path = join(import.meta.dirname, "../../docs/show.png");
await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: 960, height } });
await browser.close();
