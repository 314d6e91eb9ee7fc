// `make bench`: the release build through its WebSocket, beside the bare drivers.
import { core } from './sections/core.js';
import { frontends } from './sections/frontends.js';
import { elsewhere } from './sections/elsewhere.js';
import { live } from './sections/live.js';
import { overhead } from './sections/overhead.js';
import { recording } from './sections/recording.js';
import { registry } from './sections/registry/index.js';
import { snapshot } from './sections/snapshot.js';
import { late, step } from './sections/step.js';
import { runSuite } from './support/suite.js';

await runSuite({
  sections: { overhead, core, step, late, snapshot, recording, elsewhere, frontends, live, registry },
  targets: 'chrome-bidi,chrome-classic,firefox-bidi,firefox-classic',
});
