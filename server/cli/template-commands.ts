// The options and help of `gridbroker template`.
import type { Command } from 'commander';
import { addVariable, withSubmitFlags } from './job-flags';
import { run } from './run';

export function addTemplateCommands(
  program: Command,
  online: (parent: Command, usage: string, description: string) => Command,
): void {
  const template = program
    .command('template')
    .description('keep jobs with parameters, share them, and submit them singly or as sweeps');
  online(template, 'list', 'list your templates and those that others share').action(run('template', 'list'));
  online(template, 'show <template>', 'print its file; give the name of one of yours, or an id').action(
    run('template', 'show'),
  );
  online(template, 'save <file>', 'save a template file with its inputs, replacing yours of that name')
    .option('--share', 'let every user see and run it')
    .action(run('template', 'save'));
  withSubmitFlags(online(template, 'submit <template>', 'fill it in and submit it'))
    .option('--set <NAME=value>', "a parameter's value; may be repeated", addVariable)
    .option('--sweep <NAME=values>', 'a job for each of g,r,i or 1..10; may be repeated', addVariable)
    .action(run('template', 'submit'));
  online(template, 'share <template>', 'let every user see and run it').action(run('template', 'share'));
  online(template, 'unshare <template>', 'keep it to its owner').action(run('template', 'unshare'));
  online(template, 'remove <template>', 'remove it; its jobs stay').action(run('template', 'remove'));
}
