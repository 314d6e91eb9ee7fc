import { Autocomplete, Button, Dialog, DialogActions, DialogTitle, FormControlLabel, Menu, MenuItem, Slider, Snackbar, Stack, Switch, TextField } from '@mui/material';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import dayjs from 'dayjs';
import { useMemo, useState } from 'react';
import { CITIES, COUNTRIES, INITIAL, ROOMS, TOPPINGS } from './choices.js';
import { defineReactPage } from './harness-react.jsx';

const items = (names) => names.map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>);

function Page({ values, set, refusing }) {
  const [open, setOpen] = useState(null);
  const [anchor, setAnchor] = useState(null);
  const date = useMemo(() => (values.date ? dayjs(values.date) : null), [values.date]);
  const byEvent = (name) => (event) => set(name)(event.target.value);
  const byValue = (name) => (_, value) => set(name)(value);
  return (
    <Stack spacing={2} sx={{ width: 400, p: 2 }}>
      <TextField select label="Country" value={values.country} onChange={byEvent('country')}>{items(COUNTRIES)}</TextField>
      <TextField select label="Room" value={values.room} onChange={byEvent('room')}>{items(ROOMS)}</TextField>
      <Autocomplete options={CITIES} value={values.city} onChange={byValue('city')} renderInput={(params) => <TextField {...params} label="City" />} />
      <TextField select label="Toppings" slotProps={{ select: { multiple: true } }} value={values.toppings} onChange={byEvent('toppings')}>{items(TOPPINGS)}</TextField>
      <Autocomplete multiple options={TOPPINGS} value={values.extras} onChange={byValue('extras')} renderInput={(params) => <TextField {...params} label="Extras" />} />
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DatePicker label="Arrival" value={date} onChange={(day) => set('date')(day?.isValid() ? day.format('YYYY-MM-DD') : null)} />
      </LocalizationProvider>
      <Slider aria-label="Volume" value={values.volume} onChange={byValue('volume')} />
      <FormControlLabel label="Alerts" control={<Switch checked={values.alerts} onChange={byValue('alerts')} />} />
      <Button onClick={() => setOpen('dialog')}>Edit profile</Button>
      <Dialog open={open === 'dialog'}>
        <DialogTitle>Profile</DialogTitle>
        <TextField label="Nickname" value={values.nickname} onChange={byEvent('nickname')} />
        <DialogActions><Button onClick={() => setOpen(null)}>Done</Button></DialogActions>
      </Dialog>
      <Button aria-haspopup="menu" onClick={(event) => setAnchor(event.currentTarget)}>Actions</Button>
      <Menu open={anchor !== null} anchorEl={anchor} onClose={() => setAnchor(null)}>
        {['Rename', 'Archive'].map((name) => <MenuItem key={name} disabled={refusing} onClick={() => { set('command')(name); setAnchor(null); }}>{name}</MenuItem>)}
      </Menu>
      <Button onClick={() => setOpen('toast')}>Delete</Button>
      <Snackbar open={open === 'toast'} message="Deleted" action={<Button disabled={refusing} onClick={() => set('undone')(true)}>Undo</Button>} />
    </Stack>
  );
}

defineReactPage(Page, INITIAL);
