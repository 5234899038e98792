import { LoaderCircle } from 'lucide-preact';
import { render } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { useKeys } from '../../monitor/browser/keys.ts';
import { LostConnection, useConnection } from '../../monitor/browser/parts/header.tsx';
import { Empty, Guarded } from '../../monitor/browser/parts/notices.tsx';
import { useRoute, useTitle } from '../../monitor/browser/route.ts';
import { MarkView } from './marking/mark-view.tsx';
import { Header, Problem, TokenForm } from './parts/header.tsx';
import { useSession, type View } from './session.ts';
import { Rail } from './sorting/rail.tsx';
import { useSelection } from './sorting/selection.ts';
import { SheetView } from './sorting/sheet-view.tsx';
import { useSheets } from './sorting/use-sheets.ts';
import { ModelPanel } from './teaching/model-panel.tsx';

function Labelling({ view }: { view: View }) {
  const [key, id = ''] = useRoute().path;
  const [dragged, setDragged] = useState<{ number?: number; limit?: number }>({});
  const [showsObjects, setShowsObjects] = useState(false);
  const number = view.taught?.number;
  const limit = (dragged.number === number && dragged.limit) || 1;
  const { sheets, sheet, regroup, hold } = useSheets(view, limit, key);
  const selection = useSelection(sheet, hold);
  const picture = view.pictures.get(id);
  const hasModel = Boolean(view.taught ?? view.runLimit);
  const objects = useMemo(
    () => (hasModel ? { areShown: showsObjects, toggle: () => setShowsObjects(!showsObjects) } : undefined),
    [hasModel, showsObjects],
  );
  useKeys({ o: () => objects?.toggle() });
  useTitle(picture?.name ?? 'Label');

  if (picture && sheet) return <MarkView {...{ view, sheet, picture, limit }} onShow={selection.moveTo} />;
  return (
    <div class="workbench">
      <Rail {...{ view, sheets, regroup }} current={sheet?.key} />
      {sheet ? (
        <SheetView key={sheet.key} {...{ view, sheet, selection, limit, objects }} />
      ) : (
        <Empty
          icon={LoaderCircle}
          title={view.unread === undefined ? 'No picture could be read' : 'Reading the pictures'}
        />
      )}
      <ModelPanel
        {...{ view, sheets, limit }}
        onObjects={() => setShowsObjects(true)}
        onLimit={(chosen) => setDragged({ number, limit: chosen })}
      />
    </div>
  );
}

function App() {
  const view = useSession();
  const loss = useConnection();
  return (
    <>
      {view && <Header view={view} />}
      {loss && <LostConnection {...loss} />}
      {view?.problem && <Problem text={view.problem} />}
      {view?.needsToken && !loss && <TokenForm />}
      <main class={loss && 'stale'}>
        <Guarded>{view && <Labelling key={view.session} view={view} />}</Guarded>
      </main>
    </>
  );
}

render(<App />, document.body);
