// The labelling page in a real browser. Each part also runs alone: `npx tsx bench/label/sorting.ts`.
await import('./label/sorting.ts');
await import('./label/marking.ts');
await import('./label/speed.ts');
