// A segmented frame: its picture, the slider, and the cards that follow both.
import { Crosshair, Info, Spline } from 'lucide-preact';
import { useMemo, useState } from 'preact/hooks';
import type { Result } from '../../../shared/contracts/result.ts';
import { useKeys } from '../keys.ts';
import { statuses } from '../parts/status.tsx';
import { useLayers } from './layers.ts';
import { LevelSlider, levelNear } from './level-slider.tsx';
import { areaOf, CurvePanel, Measures, RegionPanel, Timings } from './panels.tsx';
import { Viewer } from './viewer.tsx';

type Switches = Record<'contours' | 'salient', boolean>;

interface InspectorProps {
  path: string;
  result: Result;
  command: string;
  switches: Switches;
  onSwitch: (switches: Switches) => void;
}

function noteOn({ picture, preview, labels }: ReturnType<typeof useLayers>['problems'], { status }: Result) {
  if (picture)
    return `${picture} ${preview ? 'Its preview was removed too.' : 'The stored preview stands in, with its contours drawn on it.'}`;
  if (labels) return `${labels} The slider still shows any level.`;
  return status === 'discarded' ? statuses.discarded.meaning : undefined;
}

export function Inspector({ path, result, command, switches, onSwitch }: InspectorProps) {
  const [regions, setRegions] = useState<number>();
  const [chosen, setChosen] = useState(0);
  const { backdrop, isClean, partition, level, tree, problems } = useLayers(path, result, regions);
  const isPreview = !isClean && !problems.preview;
  const shownCount = regions ?? result.regionCount;
  const region = level?.regions[chosen - 1];
  const isMarked = switches.salient && !isPreview && regions === undefined;
  const salient = useMemo(() => (isMarked ? result.regions.filter((each) => each.salient) : []), [isMarked]);

  const flip = (name: keyof Switches) => onSwitch({ ...switches, [name]: !switches[name] });
  const moveTo = (count: number) => tree && setRegions(levelNear(tree, count));
  useKeys({
    c: () => flip('contours'),
    s: () => flip('salient'),
    p: () => setRegions(undefined),
    '[': () => moveTo(shownCount - 1),
    ']': () => moveTo(shownCount + 1),
    ',': () => setChosen(chosen > 1 ? chosen - 1 : shownCount),
    '.': () => setChosen((chosen % shownCount) + 1),
    Escape: () => setChosen(0),
  });

  const note = noteOn(problems, result);
  const isFixed = isPreview && !!problems.picture;
  const tools = (
    <>
      <button type="button" aria-pressed={switches.contours} disabled={isFixed} onClick={() => flip('contours')}>
        <Spline /> Contours <kbd>C</kbd>
      </button>
      <button type="button" aria-pressed={switches.salient} disabled={isFixed} onClick={() => flip('salient')}>
        <Crosshair /> Salient regions <kbd>S</kbd>
      </button>
    </>
  );
  return (
    <div class="inspector">
      <Viewer
        scene={{ size: result, backdrop, partition, hasContours: switches.contours && !isPreview, salient, chosen }}
        onPoint={setChosen}
        tip={
          region && (
            <>
              <b>Region {region.label}</b> {areaOf(region, result)}
            </>
          )
        }
        tools={tools}
      >
        {note && (
          <p class="note" role="status">
            <Info /> {note}
          </p>
        )}
      </Viewer>
      <LevelSlider
        tree={tree}
        problem={problems.picture ? 'The hierarchy cannot be rebuilt without the input.' : problems.tree}
        published={result.regionCount}
        regions={regions}
        onChange={setRegions}
        command={command}
      />
      <aside>
        <Measures result={result} level={level} />
        <RegionPanel result={result} region={region} />
        {result.regionCount > 0 && <CurvePanel result={result} regions={shownCount} onPick={moveTo} />}
        <Timings {...result} />
      </aside>
    </div>
  );
}
