// One item: its verdict, and each view that it was judged by.
import { ChevronRight, X } from 'lucide-preact';
import { counted } from '../../../shared/service/words.ts';
import type { ItemReport, View } from '../../server/api.ts';
import { dayAndClock } from '../format.ts';
import { shortName } from '../line/tile.tsx';
import { Awaited } from '../parts/notices.tsx';
import { TagList, verdicts } from '../parts/status.tsx';
import { Crop, useObjects } from '../parts/thumbnail.tsx';
import { place } from '../place.ts';
import { usePolled } from '../requests.ts';
import { frameLink, itemPath, listOf, type Query, runLink, useTitle } from '../route.ts';
import { PreviousAndNext } from './neighbours.tsx';
import { factsOf, Ruling } from './verdict-panels.tsx';

function ViewTile({ run, view, isWorst }: { run: string; view: View; isWorst: boolean }) {
  const found = useObjects(run, view.frame);
  const object = found?.objects.find(({ number }) => number === view.object);
  const isRejected = object?.verdict === 'reject';
  return (
    <a
      class={`tile ${isRejected ? 'rejected' : ''}`}
      href={frameLink(run, view.frame, { object: `${view.object}` })}
      title={object?.reason}
    >
      {isRejected && (
        <strong class="banner">
          <X /> Reject
        </strong>
      )}
      <Crop run={run} view={view} found={found} />
      <span class="caption">
        <span>{found && shortName(found.name)}</span>
        <span class="dim">
          {isWorst && <b class="warn toned">Worst · </b>}
          {object && (object.verdict === 'partial' ? verdicts.partial.title : `score ${object.score.toFixed(2)}`)}
        </span>
      </span>
    </a>
  );
}

function Views({ run, item, scoreLimit }: ItemReport & { run: string }) {
  return (
    <>
      <Ruling {...item} scoreLimit={scoreLimit}>
        {item.reason}
        <small>{factsOf({ ...item, touchesEdge: !item.seenWhole }).join(' · ')}</small>
      </Ruling>
      <h2>
        {counted(item.views, 'view')}
        {item.frames.length < item.views && `, of which ${item.frames.length} are kept`}
      </h2>
      <section class="views" aria-label="Views">
        {item.frames.map((frame, at) => (
          <ViewTile
            key={`${frame} ${at}`}
            run={run}
            view={{ frame, object: item.objectNumbers[at] as number }}
            isWorst={frame === item.worstFrame}
          />
        ))}
      </section>
    </>
  );
}

export function ItemView({ run, id, query }: { run: string; id: string; query: Query }) {
  const { value: report, problem } = usePolled<ItemReport>(itemPath(run, id), (known) => (known ? undefined : 500));
  const { position, model } = report?.item ?? {};
  const list = runLink(run, listOf(query));
  place.frame = { id, list };
  useTitle(`Item ${id}`);
  return (
    <div class="page">
      <header class="title">
        <h1>
          <a href={list}>{run}</a> <ChevronRight /> <span class="name">Item {report?.item.item}</span>
          {position && <TagList tags={position.tags} />}
        </h1>
        <p class="dim">{position && [`Last seen ${dayAndClock(position.time)}`, model].filter(Boolean).join(' · ')}</p>
        <PreviousAndNext id={id} pathOf={(each) => itemPath(run, each)} list={query} />
      </header>
      {report ? <Views run={run} {...report} /> : <Awaited problem={problem} />}
    </div>
  );
}
