import { parseDate } from '@internationalized/date';
import { useMemo, useState } from 'react';
import {
  Button, ComboBox, DateInput, DatePicker, DateSegment, Dialog, DialogTrigger, Group, Heading, Input, Label, ListBox, ListBoxItem, ListLayout, Menu, MenuItem,
  MenuTrigger, Modal, Popover, Select, SelectValue, Slider, SliderThumb, SliderTrack, Switch, Text, TextField, UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent, UNSTABLE_ToastQueue as ToastQueue, UNSTABLE_ToastRegion as ToastRegion, Virtualizer,
} from 'react-aria-components';
import { CITIES, COUNTRIES, INITIAL, ROOMS, TOPPINGS } from './choices.js';
import { defineReactPage } from './harness-react.jsx';

// The library comes without styles.
const STYLES = `
  #root > div > * { margin: 12px; }
  .react-aria-Popover, .react-aria-Modal, .react-aria-Toast { background: white; border: 1px solid; }
  .react-aria-Popover .react-aria-ListBox { width: 200px; max-height: 200px; overflow: auto; }
  .react-aria-ModalOverlay { position: fixed; inset: 0; background: #0006; display: grid; place-items: center; }
  .react-aria-ToastRegion { position: fixed; right: 0; bottom: 0; }
  .react-aria-SliderTrack { width: 300px; height: 20px; background: silver; }
  .react-aria-SliderThumb { top: 50%; width: 20px; height: 20px; background: black; }`;

const list = (names) => <ListBox>{names.map((name) => <ListBoxItem key={name} id={name}>{name}</ListBoxItem>)}</ListBox>;

function Page({ values, set, refusing }) {
  const [toasts] = useState(() => new ToastQueue());
  const date = useMemo(() => (values.date ? parseDate(values.date) : null), [values.date]);
  const select = (label, name, content, props) => (
    <Select value={values[name]} onChange={set(name)} {...props}>
      <Label>{label}</Label>
      <Button><SelectValue /></Button>
      <Popover>{content}</Popover>
    </Select>
  );
  return (
    <>
      <style>{STYLES}</style>
      {select('Country', 'country', list(COUNTRIES))}
      {select('Room', 'room', <Virtualizer layout={ListLayout} layoutOptions={{ rowHeight: 25 }}>{list(ROOMS)}</Virtualizer>)}
      <ComboBox value={values.city} onChange={set('city')}>
        <Label>City</Label>
        <Input />
        <Button>▼</Button>
        <Popover>{list(CITIES)}</Popover>
      </ComboBox>
      {select('Toppings', 'toppings', list(TOPPINGS), { selectionMode: 'multiple' })}
      <ListBox aria-label="Extras" selectionMode="multiple" selectedKeys={values.extras} onSelectionChange={(keys) => set('extras')([...keys])}>
        {TOPPINGS.map((name) => <ListBoxItem key={name} id={name}>{name}</ListBoxItem>)}
      </ListBox>
      <DatePicker value={date} onChange={(day) => set('date')(day?.toString() ?? null)}>
        <Label>Arrival</Label>
        <Group><DateInput>{(segment) => <DateSegment segment={segment} />}</DateInput><Button>▼</Button></Group>
      </DatePicker>
      <Slider value={values.volume} onChange={set('volume')} onChangeEnd={(volume) => (window.committedVolume = volume)}>
        <Label>Volume</Label>
        <SliderTrack><SliderThumb /></SliderTrack>
      </Slider>
      <Switch isSelected={values.alerts} onChange={set('alerts')}>Alerts</Switch>
      <DialogTrigger>
        <Button>Edit profile</Button>
        <Modal>
          <Dialog>
            <Heading slot="title">Profile</Heading>
            <TextField value={values.nickname} onChange={set('nickname')}><Label>Nickname</Label><Input /></TextField>
            <Button slot="close">Done</Button>
          </Dialog>
        </Modal>
      </DialogTrigger>
      <MenuTrigger>
        <Button>Actions</Button>
        <Popover><Menu onAction={set('command')}>{['Rename', 'Archive'].map((name) => <MenuItem key={name} id={name} isDisabled={refusing}>{name}</MenuItem>)}</Menu></Popover>
      </MenuTrigger>
      <Button onPress={() => toasts.add('Deleted')}>Delete</Button>
      <ToastRegion queue={toasts}>
        {({ toast }) => (
          <Toast toast={toast}>
            <ToastContent><Text slot="title">{toast.content}</Text></ToastContent>
            <Button isDisabled={refusing} onPress={() => set('undone')(true)}>Undo</Button>
          </Toast>
        )}
      </ToastRegion>
    </>
  );
}

defineReactPage(Page, INITIAL);
