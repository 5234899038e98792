// How well taught models tell good from bad. `PARTS=lemons,paper,tiles,cubes,time` chooses among its parts.
import { hasData } from '../test/support/data.ts';
import { reportLines } from './quality/lines.ts';

if (hasData) await reportLines(process.env.PARTS?.split(','));
