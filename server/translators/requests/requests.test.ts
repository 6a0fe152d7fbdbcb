import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { requestFormatOf } from '../../model/formats';
import type { Observation } from '../../model/observation';
import { observationFile } from '../../model/observation-file';
import { decodeXml } from '../../model/xml-text';
import { separation } from '../../sky';
import { writeLco } from '../lco/write';
import { readRtmlReply, writeRtml, writeRtmlAbort } from '../rtml';
import { readRequests } from '.';

const NOW = Date.UTC(2027, 2, 1);
const HOUR = 3_600_000;
const read = (text: string) => readRequests(requestFormatOf(text)!, text, NOW, 'file');
const observationsIn = (text: string) => read(text).jobs.map(({ observe }) => observationFile.parse(observe));

const hundredths = (least: number, most: number) =>
  fc.integer({ min: least * 100, max: most * 100 }).map((value) => value / 100);
const maybe = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined });
const observations: fc.Arbitrary<Observation> = fc.record({
  target: fc.record({
    name: fc.stringMatching(/^a[<>&"'é;#\w]{0,20}$/),
    ra: hundredths(0, 359),
    dec: hundredths(-90, 90),
  }),
  exposures: fc.array(
    fc.record({
      type: fc.constant('light' as const),
      filter: fc.constantFrom('R', 'gp', 'H-alpha', '<O&III>'),
      seconds: hundredths(1, 900),
      count: fc.integer({ min: 1, max: 9 }),
      binning: fc.integer({ min: 1, max: 4 }),
    }),
    { minLength: 1, maxLength: 3 },
  ),
  windows: fc
    .integer({ min: 1, max: 3 })
    .map((length) =>
      Array.from({ length }, (_, day) => ({ start: NOW + day * 24 * HOUR, end: NOW + (day * 24 + 10) * HOUR })),
    ),
  maxAirmass: hundredths(1, 5),
  minMoonSeparation: hundredths(0, 90),
  maxMoonIllumination: maybe(fc.constantFrom(0, 0.4)),
  twilight: fc.constant('astronomical' as const),
  minAperture: fc.constant(1),
  priority: fc.integer({ min: 3, max: 10 }),
  urgent: fc.constant(false),
});
const [sample] = fc.sample(observations, { numRuns: 1, seed: 1 }) as [Observation];
const repeat = { everySeconds: 3600, withinSeconds: 901, count: 3 };

describe('RTML', () => {
  const version2 = (
    schedule = '',
    coordinates = '<Declination units="dms">-00 30 00</Declination>',
    head = '',
  ) => `<?xml version="1.0"?>
<!DOCTYPE RTML SYSTEM "rtml2.2.dtd"${head}>
<RTML version="2.2" type="request"><Project>comets</Project>
  <Observation>
    <Target type="toop"><TargetName> Field 7 </TargetName>
      <Coordinates><RightAscension units="hms">01 30 00</RightAscension>${coordinates}</Coordinates>
      <Device type="camera">Any camera will do.<Filter><FilterType type="V"/></Filter></Device></Target>
    <Schedule priority="2"><Exposure units="ms"><Count>2</Count>1500</Exposure>
      ${schedule}</Schedule>
  </Observation>
</RTML>`;
  const version3 = (content: string, mode = 'request') =>
    `<r:RTML xmlns:r="http://www.ivoa.net/xml/RTML/v3.3a" version="3.3a" mode="${mode}" uid="rtml://7">${content}</r:RTML>`;
  const target = (id: string, hours: number) =>
    `<Target id="${id}"><Coordinates><RightAscension><Value>${hours}</Value></RightAscension>
     <Declination><Degrees>-00</Degrees><Arcminutes>30</Arcminutes><Arcseconds>0</Arcseconds></Declination></Coordinates></Target>`;
  const exposure = '<Exposure><Value units="seconds">5</Value></Exposure>';

  test('reads back what it writes', () => {
    fc.assert(
      fc.property(observations, maybe(fc.constant(repeat)), (plain, repeat) => {
        const { target, ...written } = { ...plain, repeat };
        const [{ target: back, ...rest }] = observationsIn(
          writeRtml({ ...written, target }, { uid: 'a', time: NOW }),
        ) as [Observation];
        expect(rest).toEqual(written);
        expect([back!.name, separation(back!, target!) < 1e-5]).toEqual([target!.name, true]);
      }),
      { numRuns: 50 },
    );
    const calibration = observationFile.parse({
      exposures: [{ type: 'bias' }, { type: 'dark', time: '5s' }],
      urgent: true,
      priority: 10,
    });
    expect(observationsIn(writeRtml([calibration, calibration], { uid: 'a', time: NOW }))).toEqual([
      calibration,
      calibration,
    ]);
  });

  test('reads version 2, with its prose and its times without a zone', () => {
    const constraints = `<MoonConstraint distance="600" units="arcmin" maxPhase="0.5"/>
      <TimeConstraint><EndDateTime>2027.03.02T23:00:00</EndDateTime></TimeConstraint>`;
    expect(read(version2(constraints))).toEqual({
      notes: [expect.stringContaining('the project "comets" is left out')],
      jobs: [
        {
          name: 'Field 7',
          observe: {
            target: { name: 'Field 7', ra: 22.5, dec: -0.5 },
            exposures: [{ filter: 'V', time: '1.5s', count: 2 }],
            windows: [{ start: '2027-03-01T00:00:00Z', end: '2027-03-02T23:00:00Z' }],
            minMoonSeparation: 10,
            maxMoonIllumination: 0.5,
            priority: 9,
            urgent: true,
          },
        },
      ],
    });
  });

  test('follows references, and hands constraints down to inner schedules', () => {
    const inner = ['b', 'a'].map((id) => `<Schedule><Target ref="${id}"/>${exposure}</Schedule>`).join('');
    const text = version3(
      `${target('a', 1)}${target('b', 2.5)}<Schedule><AirmassConstraint maximum="1.5"/>${inner}</Schedule>`,
    );
    expect(observationsIn(text)).toMatchObject(
      [37.5, 15].map((ra) => ({ target: { ra, dec: -0.5 }, maxAirmass: 1.5 })),
    );
  });

  test.each([
    [
      version2('<SeeingConstraint maximum="1"/><PhaseConstraint/>'),
      /file:9: SeeingConstraint: cannot be honoured\nfile:9: PhaseConstraint/,
    ],
    [version2('<AirmassConstraint minimum="2"/>'), 'AirmassConstraint: a minimum cannot be honoured'],
    [version2('<Exposure type="snr">5</Exposure>'), 'signal-to-noise'],
    [version2('<constructor/>'), 'constructor: cannot be honoured'],
    [version2('', '<Declination>+91 00 00</Declination>'), 'file:6: Declination: a declination is from -90 to +90'],
    [version2().replace('01 30', '25 30'), 'RightAscension: a right ascension is from 0 to 24 hours'],
    [version2().replace(' units="hms">01 30 00', '>1.5'), 'may be hours or degrees'],
    [version2('', '<Declination>1</Declination><Equinox>B1950</Equinox>'), 'B1950, not being J2000'],
    [version2('', ''), 'no Target with a RightAscension and a Declination'],
    [
      version2(
        '<TimeConstraint><StartDateTime>2027-03-05</StartDateTime><EndDateTime>2027-03-02</EndDateTime></TimeConstraint>',
      ),
      'before it starts',
    ],
    [version2('&a;', undefined, ' [<!ENTITY a "b">]'), 'file:2: defines entities of its own'],
    [version2('&nbsp;'), 'file:9: malformed XML'],
    [version2().replace('</RTML>', ''), 'malformed XML'],
    [version2('<a>'.repeat(100)), 'nested more than 40 deep'],
    [version2().replace('"request"', '"update"'), '"update", not a request'],
    [version2().replace('"2.2"', '"2.3"'), 'is RTML 2.3'],
    ['<?xml version="1.0"?><html/>', 'not RTML'],
    [
      version3(`<Schedule>${target('a', 1)}<Device type="spectrograph"/>${exposure}</Schedule>`),
      'the type spectrograph cannot be honoured',
    ],
    [version3(`${target('a', 1)}${target('b', 2)}<Schedule>${exposure}</Schedule>`), 'which of 2 targets'],
    [version3('<Schedule><Target ref="x"/></Schedule>'), 'no Target with the id "x"'],
    [version3('<Schedule><Setup id="s"><Setup ref="s"/></Setup></Schedule>'), 'in circles'],
    [version3('<Schedule id="s"><Schedule ref="s"/></Schedule>'), 'in circles'],
  ])('refuses case %#', (text, message) => expect(() => read(text)).toThrow(message));

  test('a damaged document is read, or refused with its place', () => {
    const whole = writeRtml({ ...sample, repeat }, { uid: 'a', time: NOW });
    fc.assert(
      fc.property(fc.nat(whole.length), fc.nat(60), fc.constantFrom('', '0', '-', '<a/>'), (at, length, text) => {
        try {
          return (
            readRequests('rtml', whole.slice(0, at) + text + whole.slice(at + length), NOW, 'file').jobs.length > 0
          );
        } catch (error) {
          return (error as Error).message.startsWith('file');
        }
      }),
    );
  });

  test('honours the declared encoding', () => {
    const text = version2().replace('Field 7', 'Pléiades');
    const encoded = [
      Buffer.from(text.replace('?>', ' encoding="ISO-8859-1"?>'), 'latin1'),
      Buffer.from(`\uFEFF${text}`, 'utf16le'),
      Buffer.from(`\uFEFF${text}`),
    ];
    for (const bytes of encoded) expect(read(decodeXml(bytes)).jobs[0]!.name).toBe('Pléiades');
  });

  test('reads the replies of both versions', () => {
    const rejection =
      '<History><Entry><Rejection reason="not available"/><Description>Clouds</Description></Entry></History>';
    expect(readRtmlReply(version3(rejection, 'reject'))).toEqual({
      uid: '7',
      state: 'rejected',
      reason: 'not available; Clouds',
      images: [],
    });
    const image = '<Schedule><Observation><ImageData><Uri>a.fits</Uri></ImageData></Observation></Schedule>';
    expect(readRtmlReply(version3(image, 'complete'))).toEqual({
      uid: '7',
      state: 'completed',
      images: [{ url: 'a.fits' }],
    });
    const update = `<RTML version="2.2" type="update"><IntelligentAgent> 7 </IntelligentAgent>
      <Observation><ImageData>b.fits</ImageData><ImageData>None as yet.</ImageData></Observation></RTML>`;
    expect(readRtmlReply(update)).toEqual({ uid: '7', state: 'updated', images: [{ url: 'b.fits' }] });
    expect(readRtmlReply(writeRtmlAbort('7', NOW))).toMatchObject({ uid: '7', state: 'failed' });
    expect(() => readRtmlReply(version3(''))).toThrow('not a reply');
  });
});

describe('Las Cumbres', () => {
  const group = (configuration = {}, request = {}) =>
    JSON.stringify(
      {
        name: 'Field 7',
        requests: [
          {
            windows: [{ start: '2027-03-01 00:00:00', end: '2027-03-03 00:00:00' }],
            configurations: [
              {
                type: 'EXPOSE',
                target: { type: 'ICRS', ra: 22.5, dec: -0.5, hour_angle: null },
                instrument_configs: [{ exposure_time: 5, exposure_count: 2, optical_elements: { filter: 'V' } }],
                ...configuration,
              },
            ],
            ...request,
          },
        ],
      },
      null,
      2,
    );

  test('reads back what it writes', () => {
    fc.assert(
      fc.property(observations, (written) => {
        expect(observationsIn(writeLco([written], { time: NOW }))).toEqual([written]);
      }),
      { numRuns: 50 },
    );
  });

  test("takes the portal's defaults, its repeats and its cadence", () => {
    const cadence = { start: '2027-03-01T00:00Z', end: '2027-03-02T00:00Z', period: 6, jitter: 0.5 };
    expect(observationsIn(group({}, { configuration_repeats: 2, cadence }))).toMatchObject([
      {
        maxAirmass: 1.6,
        minMoonSeparation: 30,
        exposures: [{ count: 2 }, { count: 2 }],
        repeat: { everySeconds: 21_600, withinSeconds: 1800, count: 4 },
      },
    ]);
  });

  test('writes a request for each visit, and says what it could not write', () => {
    const notes: string[] = [];
    const exposures = [{ ...sample.exposures[0]!, filter: 'g' }];
    const { operator, requests } = JSON.parse(
      writeLco([{ ...sample, exposures, repeat, twilight: 'civil' }], { time: NOW, note: (text) => notes.push(text) }),
    );
    expect([operator, requests.length]).toEqual(['MANY', 3]);
    expect(requests[2]).toMatchObject({
      windows: [{ start: '2027-03-01T02:00:00Z', end: '2027-03-01T02:15:01Z' }],
      configurations: [{ instrument_configs: [{ optical_elements: { filter: 'gp' } }] }],
    });
    expect(notes).toEqual([expect.stringContaining('twilight'), expect.stringContaining('--project')]);
    expect(() => writeLco([{ ...sample, minAperture: 2 }], { time: NOW })).toThrow('--instrument');
  });

  test.each([
    [
      group({ constraints: { max_seeing: 1 } }),
      /file:\d+: requests.0.configurations.0.constraints.max_seeing: cannot be honoured/,
    ],
    [group({ type: 'SPECTRUM' }), 'SPECTRUM cannot be honoured'],
    [group({ target: { type: 'ORBITAL_ELEMENTS' } }), 'ORBITAL_ELEMENTS cannot be honoured'],
    [group({ target: { ra: 1, dec: 91 } }), 'target.dec: a declination is from -90 to +90'],
    [group({ target: { ra: 1, dec: 1, proper_motion_ra: 50 } }), 'proper_motion_ra'],
    [group({ target: undefined }), 'target: is required'],
    [group({ guiding_config: { mode: 'ON', optional: false } }), 'guiding that is not optional'],
    [
      group({}, { windows: [{ start: '2027-03-05', end: '2027-03-02' }] }),
      /file:\d+: requests.0.windows: the window ends .* before it starts/,
    ],
  ])('refuses case %#', (text, message) => expect(() => read(text)).toThrow(message));
});
