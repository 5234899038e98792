import { Span, span } from '../span';

/** The items with the highest scores so far, best first. Of equal ones, the earlier leads. For short lists only. */
@unmanaged
export class Leaders {
  count: i32 = 0;
  scores: Span<f32>;
  items: Span<i32>;

  constructor(private capacity: i32) {
    this.scores = span<f32>(capacity + 1);
    this.items = span<i32>(capacity + 1);
  }

  @inline offer(score: f32, item: i32): void {
    if (this.count < this.capacity || this.scores[this.count - 1] < score) this.insert(score, item);
  }

  private insert(score: f32, item: i32): void {
    const scores = this.scores;
    const items = this.items;
    let place = this.count;
    for (; place >= 4 && scores[place - 4] < score; place -= 4) {
      v128.store(scores.addressOf(place - 3), v128.load(scores.addressOf(place - 4)));
      v128.store(items.addressOf(place - 3), v128.load(items.addressOf(place - 4)));
    }
    for (; place > 0 && scores[place - 1] < score; place--) {
      scores[place] = scores[place - 1];
      items[place] = items[place - 1];
    }
    scores[place] = score;
    items[place] = item;
    this.count = min(this.count + 1, this.capacity);
  }
}
