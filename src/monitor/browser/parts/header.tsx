import { Activity, Layers, WifiOff } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { clock } from '../format.ts';
import { repeat } from '../requests.ts';

/** Gives the time at which the server stopped answering, if it has. */
export function useConnection(): number | undefined {
  const [lostAt, setLostAt] = useState<number>();
  async function check() {
    const answer = await fetch('api/alive', { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
    setLostAt((earlier) => (answer?.ok ? undefined : (earlier ?? Date.now())));
  }
  useEffect(() => repeat(check, () => 2000), []);
  return lostAt;
}

export function Header({ section, isLost }: { section: 'line' | 'runs'; isLost: boolean }) {
  const current = (name: string) => (section === name ? 'page' : undefined);
  return (
    <header class="top">
      <a class="brand" href="#/">
        <img src="assets/icon.svg" alt="" />
        segline
      </a>
      <nav aria-label="Views">
        <a href="#/" aria-current={current('line')} title="Line (L)">
          <Activity /> Line
        </a>
        <a href="#/runs" aria-current={current('runs')} title="Runs (R)">
          <Layers /> Runs
        </a>
      </nav>
      <span class={`connection ${isLost ? 'bad' : 'good'}`}>{isLost ? 'Offline' : 'Connected'}</span>
    </header>
  );
}

export function LostConnection({ since }: { since: number }) {
  return (
    <p class="lost" role="alert">
      <WifiOff /> <strong>Connection lost at {clock(since)}.</strong> What you see is from before then. Trying again…
    </p>
  );
}
