import { Button, DatePicker, Dropdown, Form, Input, Modal, notification, Select, Slider, Switch } from 'antd';
import dayjs from 'dayjs';
import { useMemo, useState } from 'react';
import { CITIES, COUNTRIES, INITIAL, ROOMS, TOPPINGS } from './choices.js';
import { defineReactPage } from './harness-react.jsx';

// Values differ from labels, as they do on most pages.
const options = (names) => names.map((label) => ({ label, value: `id:${label}` }));
const toValue = (label) => (Array.isArray(label) ? label.map(toValue) : `id:${label}`);
const toLabel = (value) => (Array.isArray(value) ? value.map(toLabel) : value.slice(3));

function Page({ values, set, refusing }) {
  const [open, setOpen] = useState(false);
  const [toasts, toastHolder] = notification.useNotification();
  const date = useMemo(() => (values.date ? dayjs(values.date) : null), [values.date]);
  const select = (label, name, names, props) => (
    <Form.Item label={label} htmlFor={name}>
      <Select id={name} options={options(names)} value={toValue(values[name])} onChange={(value) => set(name)(toLabel(value))} {...props} />
    </Form.Item>
  );
  return (
    <Form style={{ width: 400 }}>
      {select('Country', 'country', COUNTRIES)}
      {select('Room', 'room', ROOMS)}
      {select('City', 'city', CITIES, { showSearch: { optionFilterProp: 'label' } })}
      {select('Toppings', 'toppings', TOPPINGS, { mode: 'multiple', showSearch: false })}
      {select('Extras', 'extras', TOPPINGS, { mode: 'multiple', showSearch: { optionFilterProp: 'label' } })}
      <Form.Item label="Arrival" htmlFor="date">
        <DatePicker id="date" value={date} onChange={(day) => set('date')(day?.format('YYYY-MM-DD') ?? null)} />
      </Form.Item>
      <Slider ariaLabelForHandle="Volume" value={values.volume} onChange={set('volume')} />
      <Form.Item label="Alerts" htmlFor="alerts"><Switch id="alerts" checked={values.alerts} onChange={set('alerts')} /></Form.Item>
      <Button onClick={() => setOpen(true)}>Edit profile</Button>
      <Modal title="Profile" open={open} okText="Done" onOk={() => setOpen(false)}>
        <Input aria-label="Nickname" value={values.nickname} onChange={(event) => set('nickname')(event.target.value)} />
      </Modal>
      <Dropdown trigger={['click']} menu={{ items: ['Rename', 'Archive'].map((key) => ({ key, label: key, disabled: refusing })), onClick: ({ key }) => set('command')(key) }}>
        <Button>Actions</Button>
      </Dropdown>
      <Button onClick={() => toasts.open({ title: 'Deleted', duration: 0, actions: <Button disabled={refusing} onClick={() => set('undone')(true)}>Undo</Button> })}>Delete</Button>
      {toastHolder}
    </Form>
  );
}

defineReactPage(Page, INITIAL);
