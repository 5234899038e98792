import { RotateCcw } from 'lucide-preact';
import type { LabelTree } from '../../../shared/contracts/label-tree.ts';
import { counted } from '../../../shared/service/words.ts';
import { Command } from '../parts/notices.tsx';

const stopRatio = 1.04;

/** The nearest count of regions that the tree has a level for. */
export const levelNear = ({ regionCount, merges }: LabelTree, regions: number) =>
  Math.max(1, regionCount - merges.length / 2, Math.min(regionCount, Math.round(regions)));

/** Every level where there are few regions, wider steps where there are many, and the level that is shown. */
function stopsOf(tree: LabelTree, published: number, shown: number): number[] {
  const stops = new Set([published, shown, tree.regionCount].map((regions) => levelNear(tree, regions)));
  for (let regions = 1; regions < tree.regionCount; regions *= stopRatio) stops.add(levelNear(tree, regions));
  return [...stops].sort((a, b) => a - b);
}

interface SliderProps {
  tree?: LabelTree;
  /** Why there will be no tree. */
  problem?: string;
  published: number;
  /** Nothing for the published level. */
  regions?: number;
  onChange: (regions?: number) => void;
  command: string;
  commandProblem?: string;
}

export function LevelSlider({ tree, problem, published, regions, onChange, command, commandProblem }: SliderProps) {
  const shown = regions ?? published;
  const stops = tree ? stopsOf(tree, published, shown) : [shown];
  const place = tree ? stops.indexOf(levelNear(tree, shown)) : 0;
  function caption() {
    if (problem)
      return (
        <p class="warn toned" role="status">
          {problem}
        </p>
      );
    if (!tree) return <p class="dim">Rebuilding the hierarchy from the input…</p>;
    if (regions !== undefined && commandProblem)
      return <p class="dim">No command gives this level now. {commandProblem}</p>;
    if (regions !== undefined) return <Command text={`${command} ${regions}`} />;
    return (
      <p class="dim">This is the published level. Move the slider to see another, and the command that gives it.</p>
    );
  }
  return (
    <section class="card levels" aria-label="Hierarchy">
      <h2>Hierarchy</h2>
      <input
        type="range"
        aria-label="Level"
        aria-valuetext={counted(shown, 'region')}
        max={stops.length - 1}
        value={place}
        disabled={!tree}
        style={{ '--filled': `${(100 * place) / Math.max(1, stops.length - 1)}%` }}
        // Whoever dragged it means the arrow keys for the frames again.
        onPointerUp={(event) => event.currentTarget.blur()}
        onInput={(event) => onChange(stops[event.currentTarget.valueAsNumber])}
      />
      <output>{counted(shown, 'region')}</output>
      <button
        type="button"
        title="Back to the published level (P)"
        disabled={regions === undefined}
        onClick={() => onChange(undefined)}
      >
        <RotateCcw /> Published
      </button>
      <div class="caption">{caption()}</div>
    </section>
  );
}
