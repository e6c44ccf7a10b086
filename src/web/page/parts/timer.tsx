import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { span } from '../words.ts';

/** The time since a moment, or until it. */
export function Timer({ at }: { at: string }): JSX.Element {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return <time dateTime={at}>{span(Math.abs(Date.now() - Date.parse(at)))}</time>;
}
