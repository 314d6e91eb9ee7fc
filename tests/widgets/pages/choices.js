// What the component libraries' pages have in common, so that one set of tests fits them all.

export const COUNTRIES = ['Chile', 'Niger', 'Nigeria', 'Peru', 'Spain'];
/** Long enough for a list to draw only a part, where its library does that. */
export const ROOMS = Array.from({ length: 300 }, (_, number) => `Room ${number}`);
export const CITIES = ['Lima', 'Limassol', 'Madrid', 'Oslo', 'Santiago', 'Santiago de Cuba'];
export const TOPPINGS = ['Basil', 'Ham', 'Olives', 'Onion'];

export const INITIAL = {
  country: 'Chile',
  room: 'Room 150',
  city: 'Oslo',
  toppings: ['Ham', 'Onion'],
  extras: ['Ham', 'Onion'],
  date: '2030-01-15',
  volume: 30,
  alerts: false,
  nickname: '',
  command: '',
  undone: false,
};
