import { render } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { FrameView } from './frame/frame-view.tsx';
import { ItemView } from './frame/item-view.tsx';
import { useKeys } from './keys.ts';
import { LineView } from './line/line-view.tsx';
import { Header, LostConnection, useConnection } from './parts/header.tsx';
import { Guarded } from './parts/notices.tsx';
import { lineLink, scroller } from './place.ts';
import { go, useRoute } from './route.ts';
import { RunView } from './runs/run-view.tsx';
import { RunsView } from './runs/runs-view.tsx';

function App() {
  const { path, query } = useRoute();
  const [section, run, kind, frame] = path;
  const loss = useConnection();
  useKeys({ l: () => go(lineLink()), r: () => go('#/runs') });
  useLayoutEffect(() => scroller().scrollTo(0, 0), [section, run, kind]);

  function view() {
    if (section !== 'runs') return <LineView query={query} isLost={loss !== undefined} />;
    if (!run) return <RunsView />;
    if (kind === 'items' && frame) return <ItemView key={run} run={run} id={frame} query={query} />;
    return frame ? (
      <FrameView key={run} run={run} id={frame} query={query} />
    ) : (
      <RunView key={run} name={run} query={query} />
    );
  }
  return (
    <>
      <Header section={section === 'runs' ? 'runs' : 'line'} loss={loss} />
      {loss && <LostConnection {...loss} />}
      <main class={loss && 'stale'}>
        <Guarded>{view()}</Guarded>
      </main>
    </>
  );
}

render(<App />, document.body);
