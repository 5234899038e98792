/**
 * V8 lets garbage grow to several times what is live, and a listing or a backlog can stay live all night.
 * Setting a flag slows the loading of Node's own modules, so a short run is spared it.
 */
export function keepHeapTight(): void {
  const tighten = async () => (await import('node:v8')).setFlagsFromString('--heap-growing-percent=30');
  setTimeout(() => void tighten(), 500).unref();
}
