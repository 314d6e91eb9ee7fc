import {
  ElButton, ElDatePicker, ElDialog, ElDropdown, ElDropdownItem, ElDropdownMenu, ElForm, ElFormItem, ElInput, ElNotification, ElOption, ElSelect, ElSelectV2, ElSlider, ElSwitch,
} from 'element-plus';
import 'element-plus/dist/index.css';
import { createApp, h, reactive, ref } from 'vue';
import { CITIES, COUNTRIES, INITIAL, ROOMS, TOPPINGS } from './choices.js';
import { definePage } from './harness.js';

definePage((container, refusing) => {
  const values = reactive(structuredClone(INITIAL));
  const open = ref(false);
  // Some of these controls keep a copy of their value, so a page refuses a change by taking it back.
  const set = (name) => (value) => {
    values[name] = value;
    if (refusing) setTimeout(() => (values[name] = structuredClone(INITIAL[name])));
  };
  const field = (label, name, component, props, content) =>
    h(ElFormItem, { label }, () => h(component, { modelValue: values[name], 'onUpdate:modelValue': set(name), ...props }, content));
  const options = (names) => () => names.map((name) => h(ElOption, { label: name, value: name }));
  const button = (text, onClick, disabled) => h(ElButton, { onClick, disabled }, () => text);
  const menu = () => h(ElDropdownMenu, () => ['Rename', 'Archive'].map((command) => h(ElDropdownItem, { command, disabled: refusing }, () => command)));
  const content = () => [
    field('Country', 'country', ElSelect, {}, options(COUNTRIES)),
    field('Room', 'room', ElSelectV2, { options: ROOMS.map((name) => ({ label: name, value: name })) }),
    field('City', 'city', ElSelect, { filterable: true }, options(CITIES)),
    field('Toppings', 'toppings', ElSelect, { multiple: true }, options(TOPPINGS)),
    field('Extras', 'extras', ElSelect, { multiple: true, filterable: true }, options(TOPPINGS)),
    field('Arrival', 'date', ElDatePicker, { valueFormat: 'YYYY-MM-DD' }),
    field('Volume', 'volume', ElSlider),
    field('Alerts', 'alerts', ElSwitch),
    button('Edit profile', () => (open.value = true)),
    h(ElDialog, { title: 'Profile', modelValue: open.value }, () => [field('Nickname', 'nickname', ElInput), button('Done', () => (open.value = false))]),
    h(ElDropdown, { trigger: 'click', onCommand: set('command') }, { default: () => button('Actions'), dropdown: menu }),
    button('Delete', () => ElNotification({ title: 'Deleted', duration: 0, message: button('Undo', () => set('undone')(true), refusing) })),
  ];
  const app = createApp({ render: () => h(ElForm, { style: 'width: 400px' }, content) });
  app.mount(container);
  const destroy = () => {
    ElNotification.closeAll();
    app.unmount();
  };
  return { state: () => JSON.parse(JSON.stringify(values)), destroy };
});
