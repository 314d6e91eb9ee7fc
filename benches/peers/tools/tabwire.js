import { startTabwire } from '../../support/tabwire.js';

/** One message for the whole form; the click's reply comes when the receipt has settled. @param {import('./tool.js').Field[]} fields @param {string} submit */
const formBatch = (fields, submit) => ({
  commands: [
    { fill_form: { fields: fields.map(({ selector, kind, value }) => ({ selector, value: kind === 'checkbox' || value })) } },
    { click_element_by_selector: { selector: submit } },
  ],
});

/** @type {import('./tool.js').Tool} */
export const tabwire = {
  name: 'tabwire',
  browsers: ['chrome', 'firefox'],
  async start(scope, target, { cold } = {}) {
    const service = await startTabwire(scope, target, cold ? [] : ['--warm', target.browser]);
    return {
      pid: service.pid,
      async open({ isolated }) {
        const task = await service.start({ isolated });
        return {
          ...task,
          title: async () => (await task.call('get_title')).title,
          submitForm: (fields, submit) => task.call('commands', formBatch(fields, submit)),
        };
      },
    };
  },
};
