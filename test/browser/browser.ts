import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';
import { npmRunner } from '../real-runners/installed.ts';

const PROGRAMS = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser'];
const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((part) => `--disable-${part}`);

function installed(variable, programs) {
  const path = process.env[variable] || programs.map((name) => findProgram(name)).find(Boolean);
  if (!path) throw new Error(`There is no ${programs[0]} on PATH. Install it, or name one in $${variable}.`);
  return path;
}

const LAUNCHERS = {
  Chromium: () =>
    chromium.launch({ executablePath: installed('CHROMIUM', PROGRAMS), args: [...QUIET, '--no-first-run'] }),
  // This channel drives an unpatched Firefox, over WebDriver BiDi. Later releases of Playwright need a command that Debian's lacks.
  async Firefox() {
    const { firefox } = await import(`${npmRunner('playwright-core', '1.64.1')}/playwright-core/index.mjs`);
    return firefox.launch({ executablePath: installed('FIREFOX', ['firefox', 'firefox-esr']), channel: 'moz-firefox' });
  },
};

/**
 * Starts one browser for a test file. The function that it returns opens a page, and fails the test where that page
 * throws, breaks its content policy or asks any other server for anything.
 */
export function useBrowser(name = 'Chromium') {
  let browser: Browser;
  beforeAll(async () => {
    browser = await LAUNCHERS[name]();
  });
  afterAll(() => browser?.close());

  return async function open(url: URL, hash = '', options = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce', ...options });
    const faults = [];
    page.setDefaultTimeout(Number(process.env.PW_T ?? 60_000));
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
      follow: (name) => page.getByRole('link', { name, exact: true }).first().click(),
      tab: (name) => page.getByLabel('Views').getByRole('link', { name }).click(),
    };
  };
}

export const PHONE = { viewport: { width: 360, height: 700 } };
