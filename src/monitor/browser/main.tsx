import { render } from 'preact';
import { FrameView } from './frame/frame-view.tsx';
import { useKeys } from './keys.ts';
import { LineView } from './line/line-view.tsx';
import { Header, LostConnection, useConnection } from './parts/header.tsx';
import { go, useRoute } from './route.ts';
import { RunView } from './runs/run-view.tsx';
import { RunsView } from './runs/runs-view.tsx';

function App() {
  const { path, query } = useRoute();
  const [section, run, , frame] = path;
  const lostAt = useConnection();
  useKeys({ l: () => go('#/'), r: () => go('#/runs') });

  function view() {
    if (section !== 'runs') return <LineView query={query} isLost={lostAt !== undefined} />;
    if (!run) return <RunsView />;
    return frame ? <FrameView key={run} run={run} id={frame} /> : <RunView key={run} name={run} query={query} />;
  }
  return (
    <>
      <Header section={section === 'runs' ? 'runs' : 'line'} isLost={lostAt !== undefined} />
      {lostAt !== undefined && <LostConnection since={lostAt} />}
      <main class={lostAt === undefined ? undefined : 'stale'}>{view()}</main>
    </>
  );
}

render(<App />, document.body);
