// A segmented frame: its picture, the slider, and the cards that follow both.
import { Citrus, Crosshair, Info, Palette, Spline, TriangleAlert } from 'lucide-preact';
import { useMemo, useState } from 'preact/hooks';
import { patchesOf } from '../../../imaging/pictures/patches.ts';
import type { FrameReport, ShownResult } from '../../server/api.ts';
import { useKeys } from '../keys.ts';
import { statuses } from '../parts/status.tsx';
import { framePath, itemLink } from '../route.ts';
import { type Layer, layerNames, type Marks, type Switches } from './inks.ts';
import { useLayers } from './layers.ts';
import { LevelSlider, levelNear } from './level-slider.tsx';
import { CurvePanel, Measures, RegionPanel, Timings } from './panels.tsx';
import { partOf } from './part.ts';
import { CameraPanel, ClassesPanel, ObjectsPanel, VerdictPanel } from './verdict-panels.tsx';
import { Viewer } from './viewer.tsx';

const layers = {
  objects: { title: 'Objects', key: 'o', icon: Citrus },
  defects: { title: 'Defects', key: 'd', icon: TriangleAlert },
  classes: { title: 'Classes', key: 'k', icon: Palette },
  contours: { title: 'Contours', key: 'c', icon: Spline },
  salient: { title: 'Salient regions', key: 's', icon: Crosshair },
};

/** The layers that a result has, each as it is at first. What a model found comes before the bare regions. */
function firstSwitches({ verdict, classShares }: ShownResult): Partial<Switches> {
  const isBare = !verdict && !classShares;
  return {
    ...(verdict && { objects: true, defects: true }),
    ...(classShares && { classes: !verdict }),
    contours: isBare,
    salient: isBare,
  };
}

interface InspectorProps extends FrameReport {
  run: string;
  /** The number of the object that is chosen at first. */
  firstObject?: number;
  /** The slider's level, or nothing for the published one. */
  regions?: number;
  onLevel: (regions?: number) => void;
  result: ShownResult;
  /** The layers that the user has switched. */
  switched: Partial<Switches>;
  onSwitch: (switched: Partial<Switches>) => void;
}

function notesOn(
  { picture, preview, labels }: ReturnType<typeof useLayers>['problems'],
  { result, problem }: InspectorProps,
) {
  const notes = [
    problem,
    ...(result.notes ?? []),
    picture &&
      `${picture} ${result.isFileless ? '' : preview ? 'Its preview was removed too.' : 'The stored preview stands in, with its contours drawn on it.'}`,
    labels && !picture && `${problem ? '' : labels} The slider still shows any level.`,
    result.status === 'discarded' && statuses.discarded.meaning,
  ];
  return notes.filter(Boolean).join(' ');
}

export function Inspector(props: InspectorProps) {
  const { run, frame, result, regions, onLevel, switched, onSwitch } = props;
  const [pointed, setPointed] = useState(0);
  /** A region by its label, or a whole object by its number. One that was clicked in the picture is in view already. */
  const [chosen, setChosen] = useState<{ label?: number; object?: number; isInView?: boolean }>({
    object: props.firstObject,
  });
  const { backdrop, isClean, partition, level, tree, problems } = useLayers(framePath(run, frame.id), result, regions);
  const isPreview = !isClean && !problems.preview;
  const isPublished = regions === undefined;
  const shownCount = regions ?? result.regionCount;
  const label = chosen.label ?? pointed;
  const defects = useMemo(() => patchesOf(result.regions.filter(({ defect }) => defect)), [result]);
  const [region, pointedRegion] = [level?.regions[label - 1], level?.regions[pointed - 1]];
  const [part, pointedPart] = [region, pointedRegion].map((each) => each && partOf(each, defects, result));
  const chosenObject = result.objects?.find(({ number }) => number === chosen.object);
  const revealed = useMemo(() => {
    const box = chosenObject?.box ?? (chosen.label && !chosen.isInView && part?.box);
    return box ? { box } : undefined;
  }, [chosen]);

  const first = firstSwitches(result);
  const switches = { ...first, ...switched };
  const marks = useMemo((): Marks => {
    // The preview has its own outlines, but no numbers.
    if (isPreview) return { switches: { objects: switches.objects }, regions: [], objects: result.objects };
    return isPublished ? { ...result, switches } : { switches: { contours: switched.contours ?? true }, regions: [] };
  }, [isPreview, isPublished, switched]);
  const lit = useMemo(() => {
    if (chosen.object) return result.regions.filter(({ object }) => object === chosen.object).map((each) => each.label);
    return part?.labels ?? (label > 0 ? [label] : []);
  }, [chosen, label]);

  const isOn = (layer: Layer) => Boolean(isPreview ? switches[layer] : marks.switches[layer]);
  const flip = (layer: Layer) => onSwitch({ ...switched, [layer]: !isOn(layer) });
  const isFixed = (layer: Layer) =>
    (isPreview && !!problems.picture && layer !== 'objects') || (!isPublished && layer !== 'contours');
  const offered = layerNames.filter((layer) => layer in first);
  function showLevel(count?: number) {
    onLevel(count);
    setChosen({});
  }
  const moveTo = (count: number) => tree && showLevel(levelNear(tree, count));
  useKeys({
    ...Object.fromEntries(offered.map((layer) => [layers[layer].key, () => isFixed(layer) || flip(layer)])),
    p: () => showLevel(undefined),
    '[': () => moveTo(shownCount - 1),
    ']': () => moveTo(shownCount + 1),
    ',': () => setChosen({ label: label > 1 ? label - 1 : shownCount }),
    '.': () => setChosen({ label: (label % shownCount) + 1 }),
    Escape: () => setChosen({}),
  });
  function chooseObject(object: number) {
    onLevel(undefined);
    setChosen(object === chosen.object ? {} : { object });
  }

  const note = notesOn(problems, props);
  const tools = offered.map((layer) => {
    const { title, key, icon: Icon } = layers[layer];
    return (
      <button
        key={layer}
        type="button"
        aria-pressed={isOn(layer)}
        disabled={isFixed(layer)}
        onClick={() => flip(layer)}
      >
        <Icon /> {title} <kbd>{key}</kbd>
      </button>
    );
  });
  return (
    <div class="inspector">
      {result.verdict && <VerdictPanel result={result} scoreLimit={props.scoreLimit} />}
      <Viewer
        scene={{ size: result, backdrop, partition, marks, chosen: lit, chosenObject }}
        revealed={revealed}
        onPoint={setPointed}
        onChoose={(clicked) =>
          setChosen(clicked === 0 || clicked === chosen.label ? {} : { label: clicked, isInView: true })
        }
        tip={
          pointedPart && (
            <>
              <b>{pointedPart.title}</b> {pointedPart.size}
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
        problem={problems.picture ? 'The hierarchy cannot be rebuilt without it.' : (problems.tree ?? problems.level)}
        published={result.regionCount}
        regions={regions}
        onChange={showLevel}
        command={props.levelCommand}
        commandProblem={props.commandProblem}
      />
      <aside>
        {!!result.objects?.length && (
          <ObjectsPanel
            objects={result.objects}
            chosen={chosen.object ?? (isPublished ? result.regions[(chosen.label ?? 0) - 1]?.object : undefined)}
            onChoose={chooseObject}
            linkToItem={(number) => props.items[number] && itemLink(run, props.items[number])}
          />
        )}
        <RegionPanel result={result} region={region} part={part} isChosen={chosen.label !== undefined} />
        {result.classShares && <ClassesPanel shares={result.classShares} />}
        {result.camera && <CameraPanel camera={result.camera} />}
        <Measures result={result} level={level} />
        {result.curve.length > 0 && <CurvePanel result={result} regions={shownCount} onPick={moveTo} />}
        {result.timingsMs && <Timings timingsMs={result.timingsMs} />}
      </aside>
    </div>
  );
}
