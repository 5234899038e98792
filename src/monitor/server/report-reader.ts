import { type ProducerReport, readProducers } from '../../runs/record/producer-status.ts';
import type { Run } from '../../runs/record/run-file.ts';

/**
 * Reads a run's reports again and again. A producer's clock may be off by more than its silence may last,
 * so each report's time is kept between the reading that lacked it and the one that found it.
 */
export class ReportReader {
  /** By the folder and the time that a report gives itself. */
  #times = new Map<string, number>();
  #askedAt = 0;

  async read(run: Run): Promise<ProducerReport[]> {
    const askedAt = Date.now();
    const reports = await readProducers(run);
    const times = new Map<string, number>();
    const timed = reports.map((report) => {
      const key = `${report.feed?.folder} ${report.reportedAt}`;
      // One that could not be read the last time may be of any age.
      const earliest = reports.length === this.#times.size ? this.#askedAt : 0;
      const reportedAt = this.#times.get(key) ?? Math.min(Date.now(), Math.max(earliest, report.reportedAt));
      times.set(key, reportedAt);
      return { ...report, reportedAt };
    });
    [this.#times, this.#askedAt] = [times, askedAt];
    return timed;
  }
}
