import { type GradingWorkspace, inGradingWorkspace } from '../workspace.ts';

export type Workspace = GradingWorkspace;

/** The planes that are held at once while one object that fills the frame is judged. */
export const bytesPerCell = 200;

/** Lends an empty workspace to work on so many cells. */
export const inWorkspace = <Result>(cells: number, work: (workspace: Workspace) => Result): Result =>
  inGradingWorkspace(bytesPerCell * cells, work);
