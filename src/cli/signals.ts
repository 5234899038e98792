/** Aborts at the first SIGINT or SIGTERM, so that the frames in hand can be finished. A later one ends the process. */
export function stopSignal(onStop?: () => void): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const stop = () => {
    // One Ctrl-C arrives twice under npm: from the terminal, and passed on.
    if (firstAt && Date.now() - firstAt > 500) process.exit(1);
    if (firstAt) return;
    firstAt = Date.now();
    onStop?.();
    controller.abort();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}
