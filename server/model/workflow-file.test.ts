import fc from 'fast-check';
import { expect, test } from 'vitest';
import { validate } from './fields';
import { sortGraph } from './graph';
import { kindOf } from './workflow';
import { readWorkflow, toTaskFile, workflowFile } from './workflow-file';
import { graphOf } from './workflow-views';

test.each([
  [
    'a: {script: x, after: c}\n  b: {script: x, after: a}\n  c: {script: x, after: b}',
    /w:2: .*a after c after b after a/,
  ],
  ['add: {script: x}\n  b:\n    script: x\n    after: [ad]', /w:5: .*no task "ad"; did you mean "add"/],
  ['a: {script: x}\n  a: {script: y}', /w:3: .*"a" is there twice/],
  ['a: {script: x, estimat: 1m}', /w:2: tasks.a.estimat: .*did you mean "estimate"/],
  ['a: {script: x, memory: 8}', /w:2: tasks.a.memory/],
  ['a.b: {script: x}', /is not a task name/],
  [
    'a: {script: x, outputs: o}\n  b: {script: x, outputs: o}\n  c: {script: x, after: [a, b]}',
    /w:4: .*both supply "o"/,
  ],
  ['a: {script: x, outputs: o}\n  b: {script: x, after: a, workdir: /w}', /w:3: .*cannot go into a workdir/],
  ['a: {script: x, outputs: o}\n  b: {script: x, after: a, inputs: o}', /w:3: .*"o" comes from a/],
])('refuses %j', (tasks, message) => {
  expect(() => readWorkflow(`tasks:\n  ${tasks}\n`, 'w')).toThrow(message);
});

test('tasks take the defaults that they do not override, and can be written back', () => {
  const { tasks } = validate(workflowFile, {
    defaults: { memory: '1G', env: { A: 1, B: 2 }, estimate: '1m' },
    tasks: { a: { script: 'x', memoryPerCpu: '2M', env: { B: 3 } }, b: { script: 'y', after: 'a' } },
  });
  expect(tasks[0]).toMatchObject({ estimateSeconds: 60, spec: { memoryBytes: undefined, env: { A: '1', B: '3' } } });
  expect(tasks[1]).toMatchObject({ after: ['a'], spec: { memoryBytes: 2 ** 30, after: [] } });
  const written = Object.fromEntries(tasks.map((task) => [task.name, toTaskFile(task)]));
  expect(validate(workflowFile, { tasks: written }).tasks).toEqual(tasks);
});

test('anchors may be merged, and used by any number of tasks', () => {
  const tasks = Array.from({ length: 500 }, (_, at) => `  t${at}: {<<: *first, after: first, cpus: 3}`);
  const { value } = readWorkflow(['tasks:', '  first: &first {script: x, cpus: 2}', ...tasks].join('\n'));
  expect(value.tasks.at(-1)).toMatchObject({ name: 't499', spec: { script: 'x', cpus: 3 } });
});

test('a small file cannot stand for gigabytes of tasks or edges', () => {
  const names = Array.from({ length: 2002 }, (_, at) => `t${at}`);
  const tasks = Object.fromEntries(names.map((name) => [name, { script: 'x' }]));
  const defaults = { env: { A: 'a'.repeat(100_000) } };
  expect(() => validate(workflowFile, { defaults, tasks })).toThrow(/defaults: .*128 MiB/);
  for (const name of names.slice(1001)) Object.assign(tasks[name]!, { after: names.slice(0, 1001) });
  expect(() => validate(workflowFile, { tasks })).toThrow('1,000,000 edges');
});

test('any graph is either put in order, or has a real cycle named', () => {
  const graphs = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(graphs, fc.boolean(), (edges, isAcyclic) => {
      const parents = edges.map((own, node) => own.filter((parent) => !isAcyclic || parent > node));
      const sorted = sortGraph(parents);
      if ('order' in sorted) {
        const { order } = sorted;
        expect(new Set(order).size).toBe(8);
        for (const [at, node] of order.entries())
          expect(order.slice(0, at)).toEqual(expect.arrayContaining(parents[node]!));
      } else {
        const { cycle } = sorted;
        expect(cycle.length).toBeGreaterThan(0);
        for (const [at, node] of cycle.entries()) expect(parents[node]).toContain(cycle[(at + 1) % cycle.length]);
      }
    }),
  );
});

test('a chain 100,000 deep is folded into one box, and found when it is a ring', () => {
  const tasks = Array.from({ length: 100_000 }, (_, at) => ({ name: `step_${at}`, after: [`step_${at + 1}`] }));
  expect(graphOf(tasks, false, [])).toMatchObject([{ label: 'step', taskCount: 100_000, parents: [] }]);
  expect(sortGraph(tasks.map((_, at) => [(at + 1) % 100_000]))).toHaveProperty('cycle.length', 100_000);
});

test('a kind is a name up to its number', () => {
  expect(['align_07', 'align-chr2', 'make_index', 'fit3', '1st'].map(kindOf)).toEqual([
    'align',
    'align',
    'make_index',
    'fit',
    '1st',
  ]);
});
