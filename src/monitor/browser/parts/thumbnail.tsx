import { FileWarning, Hourglass, ImageOff } from 'lucide-preact';
import { useState } from 'preact/hooks';
import { errorOf } from '../../../shared/contracts/result.ts';
import type { FrameRow } from '../../server/api.ts';
import { framePath } from '../route.ts';

export const previewAddress = (run: string, id: string) => `api/${framePath(run, id)}/preview`;

export function Thumbnail({ run, frame: { id, outcome }, isLazy }: { run: string; frame: FrameRow; isLazy?: boolean }) {
  const [isMissing, setMissing] = useState(false);
  function picture() {
    if (!outcome) return <Hourglass />;
    if (errorOf(outcome)) return <FileWarning />;
    if (isMissing) return <ImageOff aria-label="The preview was removed" />;
    return (
      <img loading={isLazy ? 'lazy' : 'eager'} src={previewAddress(run, id)} alt="" onError={() => setMissing(true)} />
    );
  }
  return <span class="thumbnail">{picture()}</span>;
}
