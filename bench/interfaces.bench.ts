// The library, `run`, the queue and the feed. PART=model, features, camera or methods runs one part; the last takes the longest.
for (const part of process.env.PART?.split(',') ?? ['model', 'features', 'camera', 'methods'])
  await import(`./interfaces/${part}.ts`);
