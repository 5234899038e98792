import { ChevronLeft, ChevronRight } from 'lucide-preact';
import { grouped } from '../../../shared/service/words.ts';

interface PagesProps {
  label: string;
  count: number;
  size: number;
  page: number;
  turnTo: (page: number) => void;
}

export function Pages({ label, count, size, page, turnTo }: PagesProps) {
  return (
    <nav class="pages" aria-label={label}>
      <span class="dim" role="status">
        {grouped((page - 1) * size + 1)}–{grouped(Math.min(count, page * size))} of {grouped(count)}
      </span>
      <button type="button" aria-label="Previous page" disabled={page === 1} onClick={() => turnTo(page - 1)}>
        <ChevronLeft />
      </button>
      <button type="button" aria-label="Next page" disabled={page * size >= count} onClick={() => turnTo(page + 1)}>
        <ChevronRight />
      </button>
    </nav>
  );
}
