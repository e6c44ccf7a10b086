import type { JSX } from 'preact';

const PATHS = {
  logo: 'M14 7.4A6 6 0 1 1 10.4 2.5M5.5 7.7 8 10.2l6-6.7',
  check: 'm3.5 8.5 3 3 6-7',
  cross: 'm4.5 4.5 7 7m0-7-7 7',
  dash: 'M4.5 8h7',
  plus: 'M8 3v10M3 8h10',
  play: 'M4.5 3v10l8-5z',
  pause: 'M5.5 3.5v9m5-9v9',
  stop: 'M4.5 4.5h7v7h-7z',
  again: 'M12.8 9.4a5 5 0 1 1-.8-4.4l1 1m0-3.2V6H9.8',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2m0 3v3l2 1.5',
  alert: 'M8 2.2 14.3 13H1.7zm0 4.3v2.7m0 1.9v.1',
  blocked: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M3.8 3.8l8.4 8.4',
  speak: 'M2.5 3h11v8H7.5l-3 2.5V11h-2z',
  eye: 'M1.5 8S4 3.5 8 3.5 14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8M8 6.2a1.8 1.8 0 1 0 0 3.6 1.8 1.8 0 0 0 0-3.6',
  chevron: 'm6 4 4 4-4 4',
  branch: 'M4.5 2v8m0 0a2 2 0 1 0 0 4 2 2 0 0 0 0-4m7-4a2 2 0 1 0 0-4 2 2 0 0 0 0 4m0 0c0 3.5-2 6-5 6',
  terminal: 'm3 4.5 3.5 3.5L3 11.5m5.5 0H13',
  theme: 'M13.5 9.5a5.8 5.8 0 0 1-7-7 5.8 5.8 0 1 0 7 7',
  chart: 'M2.5 2.5v11h11M5 5.5h3v3h3v2h2.5',
  copy: 'M5.5 5.5h8v8h-8zm-3 5v-8h8',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
