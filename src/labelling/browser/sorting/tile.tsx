import { Check, CircleHelp, ImageOff, WandSparkles } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { verdicts } from '../../../monitor/browser/parts/status.tsx';
import { counted } from '../../../shared/service/words.ts';
import type { Picture } from '../../api.ts';
import { doubtAbout, verdictAt } from '../../sheets.ts';
import { KindBadge, kinds } from '../parts/kinds.tsx';
import { pictureAddress } from '../session.ts';

export function Thumbnail({ address, name }: { address: string; name?: string }) {
  const [missing, setMissing] = useState<string>();
  return (
    <span class="thumbnail" title={name}>
      {missing === address ? (
        <ImageOff aria-label="It cannot be shown" />
      ) : (
        <img src={address} alt="" loading="lazy" draggable={false} onError={() => setMissing(address)} />
      )}
    </span>
  );
}

interface TileProps {
  picture: Picture;
  limit: number;
  /** The run's verdict is shown, and not the latest model's. */
  showsRun: boolean;
  showsObjects: boolean;
  isSelected: boolean;
  isAtCursor: boolean;
  onClick: (event: MouseEvent) => void;
  onOpen: () => void;
}

export function Tile({ picture, limit, showsRun, showsObjects, isSelected, isAtCursor, onClick, onOpen }: TileProps) {
  const { id, name, kind, marks } = picture;
  const judged = showsRun ? picture.before : picture.judged;
  const verdict = verdictAt(judged, showsRun ? 1 : limit);
  const doubt = doubtAbout(picture, limit);
  const figure = showsObjects ? counted(judged?.objectCount ?? 0, 'object') : judged?.score?.toFixed(2);
  return (
    <div
      id={`tile-${id}`}
      class={`picture ${kind ? `labelled ${kinds[kind].tone}` : ''} ${isAtCursor ? 'at-cursor' : ''}`}
      role="option"
      aria-label={name}
      aria-selected={isSelected}
      title={[name, judged?.reason, doubt].filter(Boolean).join('\n')}
      onClick={onClick}
      onDblClick={onOpen}
    >
      <Thumbnail address={pictureAddress(id, showsObjects ? 'objects' : 'thumbnail')} />
      {isSelected && <Check class="tick" />}
      {verdict && (
        <span class={`score toned ${verdicts[verdict].tone}`}>
          {verdict === 'pass' || verdict === 'reject' ? `${showsObjects ? '' : `${verdict} `}${figure}` : verdict}
        </span>
      )}
      {kind && (
        <KindBadge kind={kind}>
          {marks.length > 0 && <WandSparkles aria-label={`Marked: ${marks.join(', ')}`} />}
          {doubt && <CircleHelp aria-label={doubt} />}
        </KindBadge>
      )}
    </div>
  );
}
