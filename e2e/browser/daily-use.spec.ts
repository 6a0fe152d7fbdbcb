import { expect } from '@playwright/test';
import { card, expectAccessible, field, fill, goTo, press, test, title } from './fixtures';

const SCRIPT = `echo "$WHO|$SEED"; seq 100000; echo The End
mkdir -p out/deep; echo "<b>$WHO</b>" > out/deep/note.txt
echo '<svg xmlns="http://www.w3.org/2000/svg" width="33" height="9" onload="throw 1"/>' > out/plot.svg
[ "$SEED" != 2 ]`;

test('a template is made, swept, found failing on the overview, and its logs and files are read', async ({ page }) => {
  await fill(page, { Script: SCRIPT, 'Output files': 'out' });
  await page.getByText('Software and data').click();
  await fill(page, { Variables: 'WHO=world' });
  await press(page, 'Save as a template');
  await fill(page.getByRole('dialog'), { Name: 'greet' });
  await press(page, 'Save template');
  await expect(field(page, 'WHO')).toHaveValue('world');

  await page.getByRole('link', { name: 'Edit' }).click();
  await press(page, 'Add a parameter');
  const seed = field(page, 'Parameter 2');
  await field(seed, 'Type').selectOption('Whole number');
  await fill(seed, { Variable: 'SEED', Label: 'Seed', Most: '5' });
  await fill(page, { Script: 'echo {{SEED}}' });
  await expect(field(page, 'Script')).toHaveAccessibleDescription(/write "\$SEED"/);
  await fill(page, { Script: SCRIPT });
  await press(page, 'Save template');

  await expect(title(page)).toHaveText('greet');
  await press(page, 'Submit job');
  await expect(field(page, 'Seed')).toBeFocused();
  await field(page, 'Sweep Seed').check();
  await fill(page, { WHO: '$(id); "', Seed: '1..6' });
  await expect(field(page, 'Seed')).toHaveAccessibleDescription('6 is above the most, 5');
  await fill(page, { Seed: '1..2' });
  await press(page, 'Submit 2 jobs');
  await expect(title(page)).toHaveText('1 greet Failed');

  await goTo(page, 'Overview');
  await expect(card(page, 'Needs you')).toContainText('1 of 2 jobs failed');
  await expect(card(page, 'Room')).toContainText('local');
  await page.keyboard.press('Control+k');
  await field(page, 'Page or job').fill('GREE');
  await expect(page.getByRole('option', { name: '1 greet' })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: '1.1 SEED=1' }).click();

  const log = field(page, 'stdout');
  await expect(log).toContainText('The End');
  await expect(log).not.toContainText('$(id)');
  await fill(page, { 'Search the output': '$(ID)' });
  await press(page, '$(id); "|1');
  await expect(log.locator('mark')).toHaveText('$(id); "|1');
  await press(page, 'Follow the end');
  await expect(log).toContainText('The End');

  await press(page, 'out/');
  await press(page, 'plot.svg');
  await expect(page.getByRole('img', { name: 'out/plot.svg' })).toHaveJSProperty('naturalWidth', 33);
  await press(page, 'deep/');
  await press(page, 'note.txt');
  await page.reload();
  await expect(field(page, 'out/deep/note.txt')).toHaveText('<b>$(id); "</b>');
  await expect(page.getByText('1 matching line')).toBeVisible();
  await expectAccessible(page);

  await page.goto('/registry/local');
  await page.getByTitle('Its latest jobs').click();
  await expect(page.getByRole('table', { name: 'Jobs on the node' })).toContainText('1.2 greet');
});
