// The database, and `pg3d studio` on a port of its own.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

export const PATIENCE_MS = 120000; // WebGL runs in software

/** The test server trusts its users, so this is only something for the studio to keep to itself. */
export const PASSWORD = 'correct-horse-battery';

export function sql(query: string, database = process.env.PGDATABASE ?? 'postgres'): string {
  const options = ['-qXAt', '-v', 'ON_ERROR_STOP=1', '-c', 'SET client_min_messages = error'];
  return execFileSync('psql', [...options, '-d', database, '-c', query], { encoding: 'utf8' }).trim();
}

export async function eventually(holds: () => unknown, what: string): Promise<void> {
  for (const began = Date.now(); !(await holds());) {
    assert.ok(Date.now() - began < PATIENCE_MS, `never came true: ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

export function until(condition: string): Promise<void> {
  return eventually(() => sql(`SELECT ${condition}`) === 't', condition);
}

export async function withoutDatabase(meanwhile: () => Promise<void>): Promise<void> {
  const database = process.env.PGDATABASE ?? '';
  sql(`ALTER DATABASE ${database} ALLOW_CONNECTIONS false`, 'template1');
  try {
    sql(
      `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '${database}'`,
      'template1',
    );
    await meanwhile();
  } finally {
    sql(`ALTER DATABASE ${database} ALLOW_CONNECTIONS true`, 'template1');
  }
}

/** A new database with the extensions, which the next calls use. */
export function createDatabase(name: string): void {
  sql(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`, 'template1');
  sql(`CREATE DATABASE ${name}`, 'template1');
  process.env.PGDATABASE = name;
  sql('CREATE EXTENSION pg3d CASCADE; CREATE EXTENSION postgis_raster');
}

/** The tutorial's two lots, as the page itself makes them. */
export function createLots(): void {
  sql(
    /CREATE TABLE lots.*?\)\)'\);/s.exec(readFileSync('docs/tutorial.md', 'utf8'))?.[0] ?? 'SELECT no_lots',
  );
}

export function program(name: string, variable: string): string {
  return process.env[variable] ?? execFileSync('which', [name], { encoding: 'utf8' }).trim();
}

const stops: (() => Promise<unknown>)[] = [];

/** One that is left running, as after a failure, would keep Node from ending. */
export async function stopStudios(): Promise<void> {
  for (const stop of stops) await stop();
}

export async function startStudio(port = '0'): Promise<{ address: string; stop: () => Promise<unknown> }> {
  const env = { ...process.env, PGPASSWORD: PASSWORD };
  const studio = spawn('build/pg3d', ['studio', '--listen', port], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(studio, 'exit');
  const stop = () => (studio.kill(), ended);
  stops.push(stop);
  process.on('exit', () => studio.kill());
  const printed = await Promise.race([once(studio.stdout, 'data'), ended]);
  assert.equal(studio.exitCode, null, 'pg3d studio did not start');
  return { address: String(printed).trim(), stop };
}
