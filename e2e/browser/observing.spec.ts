import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { readHeader } from '../../server/sites/telescopes/fits';
import { formatDec, formatRa, separation } from '../../server/sky';
import { risingAt, siteAt, startObservatories } from '../support/observatories';
import { scratch } from '../support/server';
import { card, expectAccessible, field, fill, goTo, pickFiles, press, test, title } from './fixtures';

const RTML = `<RTML version="2.2" type="request"><Observation>
  <Target><Coordinates><RightAscension units="hms">01 30 00</RightAscension>
    <Declination units="dms">-00 30 00</Declination></Coordinates></Target>
  <Schedule><Exposure units="seconds">5</Exposure></Schedule>
</Observation></RTML>`;

test('from the form to a previewed FITS, at the one observatory where the target is up', { tag: '@real' }, async ({
  page,
  server,
}) => {
  await using observatories = await startObservatories();
  const site = siteAt('midnight', 45);
  await server.api.resources.add.mutate({ file: observatories.south.resource(siteAt('midnight', -45)) });
  await page.goto('/new-telescope');
  await fill(page, {
    ...{ Name: 'north', Host: '127.0.0.1', Port: String(observatories.north.port) },
    ...{ Latitude: '45 00 00 N', Longitude: String(site.longitude), Filters: 'Red: R\nGreen: G, V' },
  });
  await page.getByText('Limits and times').click();
  await fill(page, { Settling: '0s' });
  await press(page, 'Add telescope');
  await expect(title(page)).toHaveText('north Ready');
  await expect(card(page, 'Site and instrument')).toContainText('Aperture0.12 m');
  await expect(card(page, 'Weather')).toContainText('Good');

  await goTo(page, 'Observe');
  await pickFiles(page, 'Open a YAML, RTML or LCO file', `${scratch({ 'a.rtml': RTML })}/a.rtml`);
  await expect(field(page, 'Declination')).toHaveValue('-00:30:00.00');
  const target = risingAt(site, 62);
  await fill(page, { Object: '<b>star', 'Right ascension': formatRa(target.ra, ' '), Declination: '91' });
  await expect(field(page, 'Declination')).toHaveAttribute('aria-invalid', 'true');
  await fill(page, { Declination: formatDec(target.dec), Filter: 'V', 'Exposure time': '0.5s', Binning: '2x2' });
  const prospects = (name: string) => card(page, 'Where and when').getByRole('listitem', { name });
  await expect(prospects('north')).toContainText('It can be observed now.');
  await expect(prospects('north')).toContainText(/Up to 7\d° in the dark/);
  await expect(prospects('south')).toContainText(/Not possible.*Below the horizon/);
  await press(page, 'Submit observation');

  await expect(title(page)).toContainText('Succeeded');
  await expect(card(page, 'Details')).toContainText('Resourcenorth');
  const preview = page.getByRole('img', { name: 'Preview of frame-001-V.fits' });
  await expect.poll(() => preview.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBeGreaterThan(100);
  await preview.click();
  await expect(page.getByRole('dialog')).toContainText('Object<b>star');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download FITS').click()]);
  const { RA, DEC } = readHeader(readFileSync(await download.path()));
  expect(separation({ ra: Number(RA), dec: Number(DEC) }, target)).toBeLessThan(1 / 60);
  await page.keyboard.press('Escape');

  // It is still open, so losing it is an alarm, on whichever page.
  observatories.north.kill();
  await expect(page.getByRole('alert').getByRole('link', { name: 'Alarm at north' })).toBeVisible();
  await expectAccessible(page);

  await goTo(page, 'Nights');
  const south = page.getByRole('listitem', { name: 'south' });
  await press(south, 'Stop all commands');
  await press(page.getByRole('dialog'), 'Stop');
  await expect(south).toContainText('Stopped');
  await press(south, 'Allow commands');
  await expect(south).toContainText('Ready');
});
