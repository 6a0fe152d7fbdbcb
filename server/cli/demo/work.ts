// What the demo runs. It needs only a shell and awk, and mostly sleeps, so that it stays light and stays in sight.
import type { JobFile } from '../../model/job-file';
import type { TemplateFile } from '../../model/template';
import type { WorkflowFile } from '../../model/workflow-file';

/** They are all this computer, so each offers more than it has to itself. */
export const MACHINES: Record<string, object> = {
  altair: { cpus: 4, memory: '8G', attributes: { Mips: 2400 } },
  deneb: { cpus: 2, memory: '4G', attributes: { Mips: 1800 } },
  vega: { cpus: 8, memory: '32G', attributes: { Mips: 3600 } },
};

export const SHARING = {
  queues: [
    { name: 'short', slots: 8, maxTime: '30m' },
    { name: 'long', slots: 6 },
  ],
  projects: [
    { name: 'fractals', tickets: 60 },
    { name: 'statistics', tickets: 40 },
  ],
  limits: [{ name: 'each-user', per: 'user', cpus: 32 }],
};

export const ESTIMATE_PI: TemplateFile = {
  name: 'estimate-pi',
  description: 'Throws darts at a square and counts those that land in the circle',
  parameters: {
    DARTS: { label: 'Darts', type: 'integer', min: 1000, max: 10_000_000, default: 20_000 },
    SEED: { label: 'Seed', help: 'Sweep it for independent estimates.', type: 'integer', default: 1 },
  },
  job: {
    script: `awk -v darts="$DARTS" -v seed="$SEED" 'BEGIN {
  srand(seed)
  for (n = 0; n < darts; n++) inside += rand() ^ 2 + rand() ^ 2 < 1
  print "darts,seed,pi"
  print darts "," seed "," 4 * inside / darts
}' | tee estimate.csv
sleep $((4 + SEED % 5 * 4))
`,
    outputs: ['estimate.csv'],
    queue: 'short',
    project: 'statistics',
  },
};

export const RANDOM_WALK: TemplateFile = {
  name: 'random-walk',
  description: 'Walks at random, reports where it is, and draws its path',
  parameters: {
    STEPS: { label: 'Steps', help: 'It takes one a second.', type: 'integer', min: 1, max: 3600, default: 30 },
    COLOUR: { label: 'Colour', choices: ['teal', 'indigo', 'crimson'], default: 'teal' },
    MEMORY: { label: 'Memory', default: '500M' },
  },
  job: {
    script: `x=0 y=0 path=0,0
for step in $(seq "$STEPS"); do
  x=$((x + RANDOM % 9 - 4)) y=$((y + RANDOM % 9 - 4))
  path="$path $x,$y"
  echo "step $step of $STEPS: at $x, $y"
  sleep 1
done
cat > path.svg <<END
<svg xmlns="http://www.w3.org/2000/svg" width="400" viewBox="-50 -50 100 100">
  <polyline points="$path" fill="none" stroke="$COLOUR" stroke-width="0.5"/>
</svg>
END
`,
    memory: '{{MEMORY}}',
    cpus: 2,
    outputs: ['path.svg'],
    project: 'statistics',
  },
};

const STRIPS = 4;

const STRIP_SCRIPT = `mkdir -p strips
awk -v strip="$STRIP" 'BEGIN {
  for (row = 30 * strip; row < 30 * strip + 30; row++) for (column = 0; column < 200; column++) {
    x = y = 0
    for (n = 0; n < 40 && x * x + y * y < 4; n++) {
      t = x * x - y * y + column / 50 - 2.6
      y = 2 * x * y + row / 50 - 1.2
      x = t
    }
    if (n > 3) printf "<path d=\\"M%d %dh1v1h-1\\" fill=\\"hsl(%d 70%% %d%%)\\"/>\\n", column, row, 200 - 3 * n, n < 40 ? 10 + 2 * n : 6
  }
}' > "strips/$STRIP.txt"
sleep $((2 + STRIP))
`;

const strips = Array.from({ length: STRIPS }, (_, strip) => `strip-${strip}`);

export const MANDELBROT: WorkflowFile = {
  name: 'mandelbrot',
  defaults: { project: 'fractals', queue: 'short', estimate: '4s' },
  tasks: {
    ...Object.fromEntries(
      strips.map((name, STRIP) => [name, { script: STRIP_SCRIPT, env: { STRIP }, outputs: ['strips/'] }]),
    ),
    picture: {
      after: strips,
      script: `{
  echo '<svg xmlns="http://www.w3.org/2000/svg" width="700" viewBox="0 0 200 120" shape-rendering="crispEdges">'
  echo '<rect width="200" height="120" fill="#082230"/>'
  cat strips/*
  echo '</svg>'
} > mandelbrot.svg
wc -l strips/* | tee sizes.txt
sleep 2
`,
      outputs: ['mandelbrot.svg', 'sizes.txt'],
    },
    area: {
      after: strips,
      script: `awk '/ 6%/ { inside++ } END { print "The set has an area of about", inside / 2500 }' strips/* | tee area.txt\nsleep 3\n`,
      outputs: ['area.txt'],
    },
  },
};

/** Each of these ends up needing its owner, in its own way. */
export const TROUBLED: JobFile[] = [
  {
    name: 'sort-catalogue',
    script: 'echo "Sorting the catalogue"\nsleep 2\nsort catalogue.csv\n',
    project: 'fractals',
  },
  { name: 'deep-zoom', script: 'echo "Zooming"', cpus: 4, memory: '900G', project: 'fractals', queue: 'long' },
];
