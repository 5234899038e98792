// The entry point of a pool process.
import { keepSharpFrugal } from '../../imaging/load-sharp.ts';
import { serveTasks } from './serve-tasks.ts';
import { tasks } from './tasks.ts';

keepSharpFrugal();
serveTasks(tasks);
