import Inputmask from 'inputmask';
import { definePage } from './harness.js';

const MASKS = {
  Phone: { mask: '(999) 999-9999' },
  Plate: { mask: 'AA-9999' },
  Birthday: { alias: 'datetime', inputFormat: 'dd/MM/yyyy' },
  Price: { alias: 'currency', prefix: '$ ' },
};

definePage((container, refusing) => {
  container.innerHTML = Object.keys(MASKS).map((name) => `<p><label>${name} <input name=${name}></label>`).join('');
  const inputs = [...container.querySelectorAll('input')];
  for (const input of inputs) Inputmask({ ...MASKS[input.name], ...(refusing && { preValidation: () => false }) }).mask(input);
  return { state: () => Object.fromEntries(inputs.map((input) => [input.name, input.inputmask.unmaskedvalue()])) };
});
