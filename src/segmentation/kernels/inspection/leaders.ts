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

  @inline offer(score: f32, item: i32 = 0): void {
    let place = this.count;
    for (; place > 0 && this.scores[place - 1] < score; place--) {
      this.scores[place] = this.scores[place - 1];
      this.items[place] = this.items[place - 1];
    }
    this.scores[place] = score;
    this.items[place] = item;
    this.count = min(this.count + 1, this.capacity);
  }

  /** The score that this share of them lie below. */
  quantile(share: f32): f32 {
    return this.scores[this.count - 1 - i32(share * f32(this.count))];
  }
}
