// Whether each item is counted once and judged rightly, and what tracking costs.
// PARTS=eggs,lemons,rolling,gaps,speed chooses among its tables.
import { hasData } from '../test/support/data.ts';

const parts = process.env.PARTS?.split(',') ?? [...(hasData ? ['eggs', 'lemons'] : []), 'rolling', 'gaps', 'speed'];
for (const part of parts) await import(`./items/${part}.ts`);
