// Clicks through the asset service's pages in Chromium, on a phone's screen, and prints what each one showed.
// Usage: node browser.mjs CHROMIUM FOLDER_THAT_HOLDS_NODE_MODULES <TASK.json
// A task is {link, username, password, locale, untick: [scope], click: [selector], screenshots: path prefix}.
import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';

const [executablePath, installed] = process.argv.slice(2);
const { chromium } = createRequire(`${installed}/`)('playwright-core');
const task = await json(process.stdin);

const onlyLoopback = ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', ...onlyLoopback] });
try {
  const page = await browser.newPage({ locale: task.locale, viewport: { width: 375, height: 700 } });
  page.setDefaultTimeout(120_000);
  const [pages, complaints] = [[], []];
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));

  async function leaveBy(selector) {
    await page.screenshot({ path: `${task.screenshots}-${pages.length + 1}.png`, fullPage: true });
    const overflows = await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth);
    pages.push({ text: await page.innerText('body'), overflows });
    if (selector) await Promise.all([page.waitForEvent('load'), page.click(selector)]);
  }

  await page.goto(task.link);
  await page.fill('[name=username]', task.username);
  await page.fill('[name=password]', task.password);
  await leaveBy('#sign-in');
  for (const scope of task.untick) await page.uncheck(`[value="${scope}"]`);
  for (const selector of task.click) await leaveBy(selector);
  await leaveBy(null);
  console.log(JSON.stringify({ pages, complaints }));
} finally {
  await browser.close();
}
