// Browsers that are not the service's own children.
export { startContainer } from './container.js';
export { startGrid } from './grid.js';
export { startDelayedLink } from './relay.js';
