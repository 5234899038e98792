import { Activity, KeyRound, Layers, WifiOff } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { clock } from '../format.ts';
import { lineLink } from '../place.ts';
import { repeat } from '../requests.ts';

interface Loss {
  since: number;
  /** The server answers, and wants another token. */
  isRefused: boolean;
}

/** Gives nothing while the server answers. */
export function useConnection(): Loss | undefined {
  const [since, setSince] = useState<number>();
  const [isRefused, setRefused] = useState(false);
  async function check() {
    const answer = await fetch('api/alive', { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
    setSince((earlier) => (answer?.ok ? undefined : (earlier ?? Date.now())));
    setRefused(answer?.status === 401);
  }
  useEffect(() => repeat(check, () => 2000), []);
  return since === undefined ? undefined : { since, isRefused };
}

export function Brand({ href }: { href: string }) {
  return (
    <a class="brand" href={href} aria-label="segline">
      <img src="assets/icon.svg" alt="" />
      <span>segline</span>
    </a>
  );
}

export function Header({ section, loss }: { section: 'line' | 'runs'; loss?: Loss }) {
  const current = (name: string) => (section === name ? 'page' : undefined);
  const line = section === 'line' ? location.hash || '#/' : lineLink();
  return (
    <header class="top">
      <Brand href={line} />
      <nav aria-label="Views">
        <a href={line} aria-current={current('line')} title="Line (L)">
          <Activity /> Line
        </a>
        <a href="#/runs" aria-current={current('runs')} title="Runs (R)">
          <Layers /> Runs
        </a>
      </nav>
      <span class={`connection ${loss ? 'bad' : 'quiet'}`}>
        {loss ? (loss.isRefused ? 'Signed out' : 'Offline') : 'Connected'}
      </span>
    </header>
  );
}

export function LostConnection({ since, isRefused }: Loss) {
  return isRefused ? (
    <p class="lost" role="alert">
      <KeyRound /> <strong>The server's token has changed.</strong> What you see is from before {clock(since)}.
      <button type="button" onClick={() => location.reload()}>
        Give the new token
      </button>
    </p>
  ) : (
    <p class="lost" role="alert">
      <WifiOff /> <strong>Connection lost at {clock(since)}.</strong> What you see is from before then. Trying again…
    </p>
  );
}
