// No Docker engine is needed: these check that the files agree with each other.
import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { commands } from '../../src/cli/commands/index.ts';

const read = (path) => parse(readFileSync(path, 'utf8'), { merge: true });
const { services } = read('docker-compose.yml');
const all = (field) => Object.values(services).flatMap((service) => service[field] ?? []);

it('publishes every port on loopback only', () => {
  expect(all('ports').length).toBeGreaterThan(4);
  expect(all('ports').filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
});

it('mounts only folders that exist', () => {
  const folders = all('volumes').flatMap((volume) => /^\.[^:]+/.exec(volume) ?? []);
  expect(folders.map(existsSync)).toEqual([true, true, true]);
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
