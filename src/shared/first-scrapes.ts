const countingSample = /^(segline_\w+_(?:total|bucket|sum|count)(?:\{.*\})?) \S+$/gm;
// A process that Prometheus finds later than this has a past that is no news.
const youngSeconds = 120;

/**
 * Prometheus counts only what a series gains after its first sample, and a line's series begin with its first frame.
 * The function that this returns takes each scrape's text, and shows a series that is new since the last one at zero.
 */
export function zeroAtFirstScrape(uptime = () => process.uptime()): (text: string) => string {
  let known: Set<string> | undefined;
  return (text) => {
    const earlier = known ?? (uptime() < youngSeconds ? new Set() : undefined);
    const current = new Set<string>();
    known = current;
    return text.replace(countingSample, (sample, series: string) => {
      current.add(series);
      return earlier && !earlier.has(series) ? `${series} 0` : sample;
    });
  };
}
