// One solver for each MiniWoB task. It gets a Player and the task's instruction.
import { exactly } from './player.js';

const quoted = (query) => [...query.matchAll(/"([^"]*)"/g)].map((match) => match[1]);
const groups = (text, pattern) => pattern.exec(text).slice(1);
const ordinal = (query) => Number(groups(query, /(\d)(?:st|nd|rd|th)/)[0]) - 1;
const MONTHS = 'JanFebMarAprMayJunJulAugSepOctNovDec';

async function enter(player, text) {
  await player.fill('#area input', text);
  await player.submit();
}

async function pickDate(player, query) {
  const [month, day] = groups(query, /(\d\d)\/(\d\d)\/\d{4}/).map(Number);
  await player.click('#datepicker');
  const shown = MONTHS.indexOf((await player.text('.ui-datepicker-month')).slice(0, 3)) / 3 + 1;
  for (let turns = Math.abs(month - shown); turns > 0; turns--) {
    await player.click(month < shown ? '.ui-datepicker-prev' : '.ui-datepicker-next');
  }
  await player.call('click_element_by_role', { role: 'link', name: String(day), exact: true });
}

async function slide(player, slider, readout, wanted) {
  await player.click(`${slider} .ui-slider-handle`);
  const distance = wanted - Number(await player.text(readout));
  await player.press(distance > 0 ? 'ArrowUp' : 'ArrowDown', Math.abs(distance));
}

async function moveItem(player, from, to) {
  if (from === to) return;
  const targetSelector = `#sortable li >> nth=${to}`;
  const { width, height } = await player.call('get_element_box', { selector: targetSelector });
  const targetPosition = { x: width / 2, y: height * (to > from ? 0.8 : 0.2) };
  await player.call('drag_element_by_index', { selector: `#sortable li >> nth=${from}`, targetSelector, targetPosition });
}

async function findLink(player, query) {
  for (const nth of [0, 1, 2]) {
    await player.call('click_element_by_role', { role: 'tab', nth });
    const index = await player.indexOf(quoted(query)[0]);
    if (index !== undefined) return player.click(index);
  }
}

async function handleEmail(player, query) {
  const [sender] = groups(query, /email by (\S+) and/);
  const thread = `#main .email-thread >> has-text=${exactly(sender)}s >> nth=0`;
  const clickIcon = async (hint, scope) => {
    await player.click((await player.controls(scope)).find(({ attributes }) => attributes.includes(hint)).index);
  };
  const icon = /the (trash|star) icon/.exec(query)?.[1];
  if (icon) return clickIcon(icon, thread);
  await player.click(thread);
  const recipient = /forward that email to (.*)\./.exec(query)?.[1];
  await player.click(`#email >> text="${recipient ? 'Forward' : 'Reply'}"`);
  await player.fill(recipient ? '#forward input' : '#reply textarea', recipient ?? quoted(query)[0]);
  await clickIcon('send');
}

export const solvers = {
  async 'book-flight'(player, query) {
    const [goal, from, to] = groups(query, /the (\w+) one-way flight from: (.*) to: (.*) on /);
    for (const [field, place] of [['From:', from], ['To:', to]]) {
      await player.fill(`placeholder=${field}`, place);
      await player.click(`.ui-autocomplete li:visible >> has-text=/${place.replace(/\W/g, '.')}/ >> nth=0`);
    }
    await pickDate(player, query);
    await player.click('role=button[name="Search"]');
    const offers = [...(await player.text('#results')).matchAll(/(\d+)h (\d+)m\s+Book flight for \$(\d+)/g)];
    const costs = offers.map(([, hours, minutes, price]) => (goal === 'cheapest' ? Number(price) : hours * 60 + Number(minutes)));
    await player.call('click_element_by_role', { role: 'button', name: 'Book flight', nth: costs.indexOf(Math.min(...costs)) });
  },

  async 'choose-date'(player, query) {
    await pickDate(player, query);
    await player.submit();
  },

  async 'choose-list'(player, query) {
    await player.call('select_dropdown_option', { selector: 'select', text: groups(query, /Select (.*) from/)[0] });
    await player.submit();
  },

  'click-button': async (player, query) => player.click(await player.indexOf(quoted(query)[0])),

  async 'click-checkboxes'(player, query) {
    const names = groups(query, /Select (.*) and click/)[0].split(', ');
    for (const { index, text } of await player.controls()) {
      if (names.includes(text)) await player.call('check_element_by_index', { index });
    }
    await player.submit();
  },

  'click-collapsible-2': findLink,

  'click-dialog-2': (player, query) => player.click(`role=dialog >> role=button[name="${quoted(query)[0].replace('x', 'Close')}"]`),

  'click-link': async (player, query) => player.click(await player.indexOf(quoted(query)[0])),

  async 'click-menu'(player, query) {
    const path = query.replace('Select ', '').split('>').map((name) => `role=menuitem[name=${exactly(name)}]`);
    for (const selector of path.slice(0, -1)) await player.call('hover_element_by_index', { selector });
    await player.click(path.at(-1));
  },

  async 'click-option'(player, query) {
    await player.click(`label=${exactly(groups(query, /Select (.*) and click/)[0])}`);
    await player.submit();
  },

  async 'click-scroll-list'(player, query) {
    await player.call('select_dropdown_option', { selector: 'select', text: groups(query, /Select (.*) from/)[0].split(', ') });
    await player.submit();
  },

  'click-tab-2': findLink,

  async 'copy-paste'(player) {
    for (const [selector, keys] of [['textarea', ['Control+a', 'Control+c']], ['#area input', ['Control+v']]]) {
      await player.click(selector);
      for (const key of keys) await player.press(key);
    }
    await player.submit();
  },

  async 'drag-box'(player) {
    await player.call('drag_element_by_index', { selector: 'text="s"', targetSelector: 'text="L"' });
    await player.submit();
  },

  async 'drag-items'(player, query) {
    const [name, where] = groups(query, /Drag (\S+) (.*)/);
    const from = (await player.text('#sortable')).split(/\s+/).indexOf(name);
    const named = { top: 0, bottom: 4, down: from + 1, up: from - 1 }[/top|bottom|down|up/.exec(where)];
    await moveItem(player, from, named ?? ordinal(where));
  },

  async 'drag-sort-numbers'(player) {
    for (const place of [0, 1, 2]) {
      const numbers = (await player.text('#sortable')).split(/\s+/).map(Number);
      await moveItem(player, numbers.indexOf(Math.min(...numbers.slice(place)), place), place);
    }
    await player.submit();
  },

  'email-inbox': handleEmail,
  'email-inbox-delete': handleEmail,
  'email-inbox-forward': handleEmail,
  'email-inbox-reply': handleEmail,

  'enter-date': (player, query) => enter(player, query.replace(/.*(\d\d)\/(\d\d)\/(\d{4}).*/, '$3-$1-$2')),

  'enter-text': (player, query) => enter(player, quoted(query)[0]),

  'enter-time'(player, query) {
    const [hours, minutes, half] = groups(query, /(\d+):(\d\d)\s([AP])M/);
    return enter(player, `${String((hours % 12) + (half === 'P' ? 12 : 0)).padStart(2, '0')}:${minutes}`);
  },

  'focus-text-2': (player, query) => player.click(`role=textbox >> nth=${ordinal(query)}`),

  async 'guess-number'(player) {
    for (let [low, high] = [0, 9]; low <= high; ) {
      const guess = (low + high) >> 1;
      await enter(player, String(guess));
      const feedback = await player.text('#feedback');
      if (feedback.includes('Correct')) return;
      [low, high] = feedback.includes('lower') ? [low, guess - 1] : [guess + 1, high];
    }
  },

  async 'highlight-text'(player) {
    await player.call('mouse_click_by_selector', { selector: '#randomText', clickCount: 3 });
    await player.submit();
  },

  async 'login-user'(player, query) {
    const [user, password] = quoted(query);
    await player.call('fill_form', { fields: [{ label: 'Username', value: user }, { label: 'Password', value: password }] });
    await player.call('click_element_by_text', { text: 'Login', exact: true });
  },

  async 'navigate-tree'(player, query) {
    const wanted = `#tree >> text=${exactly(quoted(query)[0])} >> visible=true`;
    while ((await player.count(wanted)) === 0) await player.click('.expandable-hitarea:visible >> nth=0');
    await player.click(`${wanted} >> nth=0`);
  },

  async 'read-table'(player, query) {
    const { markdown } = await player.call('extract_markdown', { selector: 'table' });
    const [key] = groups(query, /value of (.*) into/);
    await enter(player, groups(markdown, new RegExp(`^\\| ${key} \\| (.*) \\|$`, 'm'))[0]);
  },

  'scroll-text': async (player) => enter(player, (await player.text('textarea')).split(/\s+/).at(-1)),

  async 'search-engine'(player, query) {
    await player.fill('role=textbox', quoted(query)[0]);
    await player.click('role=button[name="Search"]');
    await player.click(`#pagination >> text="${Math.floor(ordinal(query) / 3) + 1}"`);
    await player.click(`#page-content >> role=link >> nth=${ordinal(query) % 3}`);
  },

  async 'social-media'(player, query) {
    const post = `.media >> has-text=${exactly(groups(query, /user (\S+),/)[0])}s >> nth=0`;
    const [action] = quoted(query);
    const icons = await player.controls(post);
    const icon = (hint) => icons.find(({ attributes }) => attributes.includes(hint.toLowerCase()));
    await player.click((icon(action) ?? icon('more')).index);
    if (!icon(action)) await player.click(`${post} >> text=${action}`);
  },

  async terminal(player, query) {
    await player.click('#terminal');
    await player.call('keyboard_type', { text: 'ls\n' });
    const extension = /extension (\.\S+)/.exec(query)?.[1];
    const files = (await player.text('.output >> nth=-1')).split(' ');
    const file = files.find((name) => (extension ? name.endsWith(extension) : !name.includes('.')));
    await player.call('keyboard_type', { text: `rm ${file}\n` });
  },

  async 'use-autocomplete'(player, query) {
    const [start, end = ''] = quoted(query);
    await player.call('input_text_by_label', { label: 'Tags', text: start });
    const suggestions = await player.controls('.ui-autocomplete');
    await player.click(suggestions.find(({ text }) => text.startsWith(start) && text.endsWith(end)).index);
    await player.submit();
  },

  async 'use-slider'(player, query) {
    await slide(player, '#slider', '#val', Number(groups(query, /Select (\S+)/)[0]));
    await player.submit();
  },

  async 'use-spinner'(player, query) {
    const wanted = Number(groups(query, /Select (\S+)/)[0]);
    for (let step = 0; step < Math.abs(wanted); step++) await player.click(wanted > 0 ? '.ui-spinner-up' : '.ui-spinner-down');
    await player.submit();
  },
};
