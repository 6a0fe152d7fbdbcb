#!/usr/bin/env node
// Snakemake's --cluster-cancel takes a program with no arguments of its own.
process.argv.splice(2, 0, 'cancel');
await import('../dist/cli.js');
