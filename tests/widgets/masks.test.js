import assert from 'node:assert/strict';
import { widgetTests } from './suite.js';

const FIELDS = [
  { label: 'Phone', value: '5551234567', unmasked: '5551234567' },
  { label: 'Phone', value: '(555) 765-4321', unmasked: '5557654321' },
  { label: 'Plate', value: 'ab1234', unmasked: 'AB1234' },
  { label: 'Birthday', value: '25/12/1990', unmasked: '25/12/1990' },
  { label: 'Price', value: '1234.50', unmasked: '1234.50' },
];

widgetTests('Inputmask', (test) => {
  test('masked fields take their text, with or without the fixed characters', async (page) => {
    await page.show('inputmask.js');
    for (const { label, value, unmasked } of FIELDS) {
      await page.fill(label, value);
      assert.equal((await page.state())[label], unmasked);
    }
  });

  test('text that a mask cuts or drops gives an error', async (page) => {
    await page.show('inputmask.js');
    await page.refused('fill_form', { fields: [{ label: 'Phone', value: '555123456789' }] });
    await page.refused('fill_form', { fields: [{ label: 'Plate', value: '12-ABCD' }] });
  });

  test('masks that refuse every character give an error', async (page) => {
    await page.show('inputmask.js', { refusing: true });
    for (const { label, value } of FIELDS) await page.refused('fill_form', { fields: [{ label, value }] });
  });
});
