// No Docker engine is needed: these check that the files agree with each other, and run the demo's commands.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { commands } from '../../src/cli/commands/index.ts';
import { flagOf } from '../../src/shared/settings/resolve-settings.ts';
import { folderWith } from '../support/archive.ts';
import { segline, startSegline } from '../support/cli.ts';
import { startWebhook } from '../support/feed.ts';
import { until } from '../support/until.ts';

const read = (path) => parse(readFileSync(path, 'utf8'), { merge: true });
const { services } = read('docker-compose.yml');
const commandOf = ({ command = '' }) => (Array.isArray(command) ? command : command.split(' '));
const all = (field) => Object.values(services).flatMap((service) => service[field] ?? []);

it('publishes every port on loopback only', () => {
  expect(all('ports').length).toBeGreaterThan(4);
  expect(all('ports').filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
});

it('mounts only folders that exist', () => {
  const folders = all('volumes').flatMap((volume) => /^\.[^:]+/.exec(volume) ?? []);
  expect([...new Set(folders)].map((folder) => existsSync(folder))).toEqual([true, true, true, true]);
});

it("has Prometheus scrape each service at its command's own port", async () => {
  const targets = read('deploy/prometheus/prometheus.yml').scrape_configs.flatMap(
    (job) => job.static_configs?.[0].targets ?? job.dns_sd_configs.map(({ names, port }) => `${names[0]}:${port}`),
  );
  const served = ['worker', 'feed', 'monitor'].map(async (name) => {
    const { default: definition } = await commands[services[name].command[0]].load();
    return `${name}:${String(definition.settings.port.parse(undefined))}`;
  });
  expect(targets).toEqual(await Promise.all(served));
});

it.for([
  ['feed', ['model', 'grades', 'mm-per-pixel', 'track']],
  ['worker', ['concurrency']],
])('passes on to the %s only variables that it reads, among them %j', async ([name, needed]) => {
  const { settings } = (await commands[name].load()).default;
  const passed = Object.entries(services[name].environment)
    .filter(([, value]) => value === null)
    .map(([variable]) => variable.replace('SEGLINE_', '').replaceAll('_', '-').toLowerCase());
  expect(Object.keys(settings).map(flagOf)).toEqual(expect.arrayContaining(passed));
  expect(passed).toEqual(expect.arrayContaining(needed));
});

it('lets no feed that Docker starts again take up a paused run', () => {
  const feeds = Object.values(services)
    .map(commandOf)
    .filter(([name]) => name === 'feed');
  expect(feeds.map((words) => words.includes('--stay-paused'))).toEqual([true, true]);
});

it('has a demo that passes some items and rejects others', { timeout: 180_000 }, async (context) => {
  const [top, hook] = [folderWith(), await startWebhook()];
  mkdirSync(join(top, 'frames'));
  const wordsOf = (name) =>
    commandOf(services[name]).map((word) =>
      word.replace(/^\/(?=frames|models)/, `${top}/`).replace(/^\/(?=examples)/, ''),
    );
  for (const name of ['demo-examples', 'demo-teacher']) {
    const { status, stderr } = await segline(wordsOf(name));
    expect(status, stderr).toBe(0);
  }
  const feed = startSegline([...wordsOf('demo-feed'), '--out', join(top, 'out'), '--port', '0', '--webhook', hook.url]);
  context.onTestFinished(() => feed.stop('SIGKILL'));
  await feed.says(/Following/);
  const simulator = startSegline([...wordsOf('simulator'), '--rate', '20']);
  context.onTestFinished(() => simulator.stop('SIGKILL'));
  const has = (wanted) => hook.messages.some(({ type, verdict }) => type === 'item' && verdict === wanted);
  await until('both verdicts', () => has('pass') && has('reject'), 120_000);
});
