// How well taught models tell good from bad, beside PatchCore. `PARTS=lemons,bottles,time` chooses among the parts in quality/lines.ts.
import { hasData } from '../test/support/data.ts';
import { reportLines } from './quality/lines.ts';

if (hasData) await reportLines(process.env.PARTS?.split(','));
