import { render } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { FrameView } from './frame/frame-view.tsx';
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
  const [section, run, , frame] = path;
  const loss = useConnection();
  useKeys({ l: () => go(lineLink()), r: () => go('#/runs') });
  useLayoutEffect(() => scroller().scrollTo(0, 0), [section, run, Boolean(frame)]);

  function view() {
    if (section !== 'runs') return <LineView query={query} isLost={loss !== undefined} />;
    if (!run) return <RunsView />;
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
