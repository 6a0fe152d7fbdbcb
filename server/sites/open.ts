import { instruct, readMarks } from '../translators/wrapper';
import { placeWitness, probe, surveyAccount } from './account';
import { fetchCheckpoint } from './files/checkpoint';
import { discard, prune } from './files/cleaning';
import { collect } from './files/collect';
import { Inputs, packStored } from './files/inputs';
import { keepOutputs } from './files/keep';
import { writeAndSubmit } from './files/launch';
import { readLog } from './files/log';
import { translatorFor } from './kinds';
import { LocalRoute } from './shell/local';
import { Shells } from './shell/shells';
import type { Site, SiteOptions } from './site';
import { SshRoute } from './ssh/route';

const PRUNE_EVERY_MILLISECONDS = 6 * 3600 * 1000;

/** Touches nothing until the first call. */
export function openSite(options: SiteOptions): Site {
  const { resource, login, dataDirectory } = options;
  const translator = translatorFor(resource.kind);
  const route = resource.ssh ? new SshRoute(resource.ssh, options) : new LocalRoute(login.runAs);
  const shells = new Shells(route, resource.setup, resource.timeout);
  const inputs = new Inputs(shells);
  let nextPruning = 0;

  function pruneWhenDue(workdir: string): void {
    if (Date.now() < nextPruning) return;
    nextPruning = Date.now() + PRUNE_EVERY_MILLISECONDS;
    // No job depends on it, and the next round removes what this one could not.
    shells.converse('transfer', prune(workdir)).catch(() => {});
  }

  return {
    async survey() {
      const account = await shells.converse('control', surveyAccount(await placeWitness(dataDirectory), login.workdir));
      const survey = await shells.converse('control', translator.survey(resource));
      pruneWhenDue(account.workdir);
      return { ...survey, ...account };
    },
    probe: (needs) => shells.converse('look', probe(needs)),
    stage: (launch, files) => inputs.stage(launch, (missing, destination) => packStored(files, missing, destination)),
    submit: (launch) => shells.converse('submit', writeAndSubmit(translator, launch)),
    find: (launch) => shells.converse('control', translator.find(launch)),
    status: (tasks, settings) => shells.converse('control', translator.status(tasks, settings)),
    marks: (tasks) => shells.converse('look', readMarks(tasks)),
    cancel: (tasks, settings) => shells.converse('control', translator.cancel(tasks, settings)),
    hold: (tasks, settings) => shells.converse('control', translator.hold(tasks, settings)),
    release: (tasks, settings) => shells.converse('control', translator.release(tasks, settings)),
    instruct: (tasks, order, settings) =>
      shells.converse('control', (translator.instruct ?? instruct)(tasks, order, settings)),
    fetchCheckpoint: (task, files) => fetchCheckpoint(shells, task, (content) => files.save(content)),
    withdraw: (tasks, settings) => shells.converse('control', translator.withdraw(tasks, settings)),
    readLog: (task, stream, offset, length) => readLog(shells, task, stream, offset, length),
    collect: (tasks, patterns, files, inputs) => collect(shells, tasks, patterns, files, inputs),
    keep: (results) => shells.converse('transfer', keepOutputs(results)),
    discard: (tasks) => shells.converse('transfer', discard(tasks)),
    async connect() {
      route.reset();
      shells.close();
      await shells.run('control', { script: ':' });
    },
    signIn: (ask) => route.signIn(ask),
    leave: () => shells.close(),
    async close() {
      shells.close();
      await route.close();
    },
  };
}
