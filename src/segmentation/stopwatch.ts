/** Each call gives the milliseconds since the one before. */
export function stopwatch(): () => number {
  let last = performance.now();
  return () => {
    const previous = last;
    last = performance.now();
    return last - previous;
  };
}
