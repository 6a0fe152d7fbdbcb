import fc from 'fast-check';

const PIECES = [
  ...' \t\n\r\'"\\`$,;#*?~-=%!&|<>(){}[]\x01\x7f',
  ...['$(x)', '`x`', '$$(OpSys)', '$ENV(HOME)', '$(DOLLAR)', '\r\n', '\n#$ -l x', '\n#SBATCH -x', '\n#PBS -x', '\\n'],
  ...['a', 'EOF', 'é', '日本', '🛰', '\u0081', '\u2028'],
];

/** Text made of all that shells and schedulers give a meaning. */
export const awkwardText: fc.Arbitrary<string> = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 12 });

export const EVERY_AWKWARD_PIECE: string = PIECES.join('');
