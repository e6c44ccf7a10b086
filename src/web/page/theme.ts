const { dataset } = document.documentElement;

/** A browser that forbids storage throws at the very mention of it. The theme then lasts until a reload. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

export function restoreTheme(): void {
  withStorage((storage) => {
    dataset.theme = storage.getItem('theme') ?? '';
  });
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  dataset.theme = next === system ? '' : next;
  withStorage((storage) => storage.setItem('theme', dataset.theme ?? ''));
}
