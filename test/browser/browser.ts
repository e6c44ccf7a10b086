import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';

const PROGRAMS = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser'];
const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((part) => `--disable-${part}`);

/**
 * Starts one browser for a test file. The function that it returns opens a page, and fails the test where that page
 * throws, breaks its content policy or asks any other server for anything.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = process.env.CHROMIUM || PROGRAMS.map((name) => findProgram(name)).find(Boolean);
    if (!executablePath) throw new Error('There is no chromium on PATH. Install it, or name a browser in $CHROMIUM.');
    browser = await chromium.launch({ executablePath, args: [...QUIET, '--no-first-run'] });
  });
  afterAll(() => browser?.close());

  return async function open(url: URL, hash = '', options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce', ...options });
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => request.url().startsWith(url.origin) || faults.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(`${url}${hash}`);
    return {
      page,
      /** Waits until the text shows, in the part of the page that has this name or anywhere. */
      see: (text, within = undefined) =>
        (within ? page.getByLabel(within, { exact: true }) : page)
          .getByText(text)
          .filter({ visible: true })
          .first()
          .waitFor(),
      /** In the open dialog, if there is one. */
      press: async (name) => {
        const dialog = page.getByRole('dialog');
        await ((await dialog.count()) ? dialog : page).getByRole('button', { name, exact: true }).click();
      },
      /** With $SCREENSHOTS naming a folder, saves the page there. */
      shot: (name) =>
        process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true }),
      fill: (label, text) => page.getByLabel(label, { exact: true }).fill(text),
      tab: (name) => page.getByLabel('Views').getByRole('link', { name }).click(),
    };
  };
}

export const PHONE = { viewport: { width: 360, height: 700 } };
