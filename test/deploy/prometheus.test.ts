import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { cameraBounds } from '../../src/shared/contracts/camera.ts';
import { cameraBuckets } from '../../src/shared/service/metrics.ts';
import { jsonLines, killCommands, segline, startWorker } from '../support/cli.ts';
import { renameInto, startWebhook } from '../support/feed.ts';
import { startServing } from '../support/monitor.ts';
import { onPath } from '../support/programs.ts';
import { freePort, missingProgram, redisProgram, startProgram, startRedis } from '../support/servers.ts';
import { until } from '../support/until.ts';

const [prometheus, promtool] = ['prometheus', 'promtool'].map(
  (name) => onPath(name) ?? missingProgram(name, 'Install it, as with "apt-get install prometheus".'),
);
const textOf = (path) => readFileSync(path, 'utf8');
const config = parse(textOf('deploy/prometheus/prometheus.yml'));
const rules = parse(textOf('deploy/prometheus/alerts.yml')).groups.flatMap((group) => group.rules);
const alerts = rules.filter((rule) => rule.alert);
const manual = textOf('docs/alerts.md');

function expectClean(words, input?) {
  const { status, stdout, stderr } = spawnSync(promtool, words, { input, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

describe.skipIf(!promtool)('the alerts', () => {
  it('are in a valid configuration', () => expectClean(['check', 'config', 'deploy/prometheus/prometheus.yml']));
  it('fire and stay silent as their tests say', () =>
    expectClean(['test', 'rules', 'deploy/prometheus/alerts.test.yml']));

  it("have the camera's bounds that /healthz has, each on the edge of a bucket", () => {
    const inRules = alerts.flatMap(({ expr }) => expr.match(/figure="\w+"} [<>] [\d.]+/g) ?? []);
    const bounds = Object.entries(cameraBounds)
      .flatMap(([figure, { least, most }]) => [[figure, '<', least] as const, [figure, '>', most] as const])
      .filter(([, , bound]) => bound > 0 && Number.isFinite(bound));
    expect(inRules.sort()).toEqual(
      bounds.map(([figure, sign, bound]) => `figure="${figure}"} ${sign} ${bound}`).sort(),
    );
    expect(cameraBuckets).toEqual(expect.arrayContaining(bounds.map(([, , bound]) => bound)));
  });

  it.each(alerts)('$alert is tested, documented, and says what to do', ({ alert, annotations }) => {
    expect(textOf('deploy/prometheus/alerts.test.yml')).toContain(`alertname="${alert}"`);
    expect(manual).toContain(`\`${alert}\``);
    expect(annotations.action).toMatch(/\w/);
  });
});

describe.skipIf(!prometheus || !promtool || !redisProgram())(
  'Prometheus, with a feed, two workers and the monitor',
  () => {
    const folder = mkdtempSync(join(tmpdir(), 'segline-prometheus-'));
    const [belt, archive, out, examples, model] = ['belt', 'archive', 'results', 'examples', 'model.json'].map((name) =>
      join(folder, name),
    );
    const moving = join(folder, 'moving');
    const simulate = (into, count, ...flags) =>
      segline(['simulate', into, '--count', `${count}`, '--width', '128', '--height', '128', ...flags]);
    let redis, server, port, feed, tracking, monitor, workers;

    async function query(expression) {
      const answer = await fetch(`http://127.0.0.1:${port}/api/v1/query?${new URLSearchParams({ query: expression })}`);
      const { data, error } = await answer.json();
      if (error) throw new Error(`${expression}: ${error}`);
      return data.result.map(({ value }) => Number(value[1]));
    }
    const eventually = (expression) => expect.poll(() => query(expression), { timeout: 40_000, message: expression });
    const portOf = ({ url }) => new URL(url).port;
    const metricsOf = async ({ url }) => (await fetch(`${url}/metrics`)).text();

    beforeAll(async () => {
      [redis] = await Promise.all([
        startRedis(),
        simulate(belt, 3),
        simulate(archive, 30),
        simulate(examples, 20, '--examples'),
      ]);
      await segline(['teach', examples, '--model', model]);
      const shared = ['--out', out, '--redis', redis.url];
      const judging = ['--settle', '200ms', '--model', model, '--webhook', (await startWebhook()).url];
      mkdirSync(moving);
      [feed, tracking, monitor] = await Promise.all([
        startServing(['feed', belt, ...shared, '--line', 'a', '--run', 'belt', ...judging]),
        startServing(['feed', moving, ...shared, '--line', 't', '--run', 'moving', '--track', ...judging]),
        startServing(['monitor', ...shared]),
      ]);
      const workerPorts = [await freePort(), await freePort()];
      const targets = { feed: [feed, tracking].map(portOf), monitor: [portOf(monitor)], worker: workerPorts };
      // The shipped jobs and rules, with loopback addresses in place of compose's names.
      const local = {
        global: { scrape_interval: '500ms', evaluation_interval: '1s' },
        rule_files: config.rule_files.map((name) => resolve('deploy/prometheus', name)),
        scrape_configs: config.scrape_configs.map(({ job_name }) => ({
          job_name,
          static_configs: [{ targets: targets[job_name].map((each) => `127.0.0.1:${each}`) }],
        })),
      };
      writeFileSync(join(folder, 'prometheus.yml'), stringify(local));
      port = await freePort();
      const args = [
        `--config.file=${folder}/prometheus.yml`,
        `--storage.tsdb.path=${folder}/data`,
        `--web.listen-address=127.0.0.1:${port}`,
      ];
      const isReady = () =>
        fetch(`http://127.0.0.1:${port}/-/ready`).then(
          ({ ok }) => ok,
          () => false,
        );
      server = await startProgram(prometheus, args, isReady);
      workers = workerPorts.map((each) => () => startWorker(redis.url, ['--port', `${each}`, '--line', 'a']));
    });
    afterAll(async () => {
      killCommands();
      await Promise.all([server?.stop(), redis?.stop()]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    });

    it('sees the frames wait while there is no worker', async () => {
      await eventually('segline_queue_workers').toEqual([0]);
      await eventually('sum(segline_queue_jobs)').toEqual([3]);
      await eventually('segline_backlog_frames{line="a"}').toEqual([3]);
      await eventually('max(segline_queue_oldest_seconds) > bool 1').toEqual([1]);
      await eventually('max(segline_backlog_oldest_seconds) > bool 1').toEqual([1]);
    });

    it("counts the store's frames, each once", async () => {
      workers = await Promise.all(workers.map((start) => start()));
      await eventually('sum(segline_frames_total{job="worker", line="a", status="failed"} == bool 0)').toEqual([4]);
      await eventually('segline_queue_workers').toEqual([2]);

      writeFileSync(join(belt, 'broken.png'), 'not a picture');
      await Promise.all([
        simulate(belt, 30),
        segline(['run', archive, '--out', out, '--redis', redis.url, '--line', 'a']),
      ]);
      const stored = (name) => readdirSync(out, { recursive: true }).filter((path) => path.endsWith(`/${name}`));
      await until('every outcome', () => stored('result.json').length === 63 && stored('failure.json').length === 1);

      // A result is in a draft folder until its frame is counted.
      await eventually('sum(segline_frames_total)').toEqual([64]);
      const results = stored('result.json').flatMap((path) => jsonLines(textOf(join(out, path))));
      const sumOf = (measure) => [results.reduce((sum, result) => sum + Number(measure(result)), 0)];
      await eventually('sum(segline_frames_total{status="failed"})').toEqual([1]);
      // What a feed finds at its start waits behind live frames, as an archive does.
      await eventually('sum(segline_frames_total{kind="archive"})').toEqual([30 + 3]);
      await eventually('sum(segline_pixels_total)').toEqual([63 * 128 * 128]);
      await eventually('sum(segline_merges_total)').toEqual(sumOf((result) => result.mergeCount));
      await eventually('sum(segline_regions_sum)').toEqual(sumOf((result) => result.regionCount));
      await eventually('sum(segline_salient_frames_total)').toEqual(sumOf((result) => result.salientCount > 0));
      const rejectsIn = ({ objects = [] }) => objects.filter(({ verdict }) => verdict === 'reject').length;
      expect(sumOf(rejectsIn)[0]).toBeGreaterThan(0);
      await eventually('sum(segline_objects_total{verdict="reject"})').toEqual(sumOf(rejectsIn));
      await eventually('sum(segline_objects_total)').toEqual(sumOf(({ objects = [] }) => objects.length));
      await eventually('sum(segline_score_count)').toEqual([33]);
      await eventually('sum(segline_stage_seconds_count{stage="judge"})').toEqual([33]);
      await eventually('count(segline_pool_busy_seconds_total > 0)').toEqual([2]);
      await eventually('segline_queue_jobs{state="waiting"}').toEqual([0]);
    });

    it("has each frame's verdict in the feed's log too", async () => {
      const judged = () => jsonLines(feed.output.stderr).filter(({ verdict, score }) => verdict && score >= 0);
      await expect.poll(() => judged().length, { timeout: 20_000 }).toBe(33);
    });

    it('counts the frames of a line that no worker was told of', async () => {
      await segline(['run', join(belt, 'broken.png'), '--out', out, '--redis', redis.url, '--line', 'b']);
      await eventually('sum(segline_frames_total{line="b", status="failed"})').toEqual([1]);
    });

    it('follows the camera, and names what to check for a covered lens', async () => {
      await eventually('line:segline_camera_ratio:median{line="a"} > bool 0.7').toEqual([1, 1, 1, 1, 1]);
      await eventually('count(ALERTS{alertname=~"Segline(Light|Picture|FramesUnfit).*"})').toEqual([]);
      const black = sharp({ create: { width: 128, height: 128, channels: 3, background: '#060606' } });
      for (const name of ['w', 'x', 'y', 'z']) renameInto(belt, `${name}.png`, await black.png().toBuffer());
      await eventually('sum(segline_unfit_frames_total)').toEqual([4]);
      await eventually('ALERTS{alertname="SeglineFramesUnfit", line="a", check=~"lens|lamps"}').toEqual([1]);
    });

    it("counts a tracking line's items, each once", async () => {
      await segline(['simulate', moving, ...'--width 128 --height 128 --speed 24 --items 4 --rate 20'.split(' ')]);
      await eventually('sum by (line) (segline_items_total)').toEqual([4]);
      await eventually('segline_item_views_total > bool 8').toEqual([1]);
    });

    it('names the model in use after a switch', async () => {
      const next = join(folder, 'next.json');
      copyFileSync(model, next);
      await segline(['switch', 'moving', '--out', out, '--model', next, '--score-limit', '1.5']);
      await eventually('segline_switches_total{line="t"}').toEqual([1]);
      await eventually('segline_model_info{line="t", model=~"next.json@.+"}').toEqual([1]);
    });

    it('has data for every query of the dashboard', async () => {
      const { panels, annotations } = JSON.parse(textOf('deploy/grafana/dashboards/segline.json'));
      const expressions = [...annotations.list, ...panels.flatMap((panel) => panel.targets ?? [])].map(
        ({ expr }) => expr,
      );
      expect(expressions.length).toBeGreaterThan(20);
      for (const expression of expressions) {
        const filled = expression.replaceAll('$line', 'a|t').replaceAll(/\$__(rate_interval|range)|30s/g, '5m');
        expect((await query(filled)).some(Number.isFinite), filled).toBe(true);
      }
    });

    it('gets metrics that promtool passes, that the manual lists, and that the alerts name', async () => {
      const texts = await Promise.all([feed, tracking, monitor, ...workers].map(metricsOf));
      for (const text of texts) expectClean(['check', 'metrics'], text);
      const namesIn = (text) =>
        new Set(text.match(/(?<![:\w])segline_\w+/g)?.map((name) => name.replace(/_(bucket|sum|count)$/, '')));
      const served = namesIn(texts.join('\n'));
      expect(namesIn(manual)).toEqual(served);
      expect([...served]).toEqual(expect.arrayContaining([...namesIn(rules.map(({ expr }) => expr).join('\n'))]));
    });

    it('is told that Redis is away, and gets no stale figures', async () => {
      await redis.stop();
      await eventually('segline_queue_up').toEqual([0]);
      expect(await query('segline_queue_jobs or segline_queue_workers or segline_queue_oldest_seconds')).toEqual([]);
      expect((await fetch(`${monitor.url}/api/line`)).ok).toBe(true);
      await redis.start();
      await eventually('segline_queue_up').toEqual([1]);
    });
  },
);
