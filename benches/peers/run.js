// `make bench-peers`: tabwire beside other tools, on the same browser binary, viewport and pages.
import { overhead } from '../sections/overhead.js';
import { runSuite } from '../support/suite.js';
import { crowd } from './sections/crowd.js';
import { late } from './sections/late.js';
import { form, navigate, snapshot, step } from './sections/page-work.js';
import { cold, start } from './sections/starts.js';
import { peerVersions } from './tools/tool.js';

await runSuite({
  sections: { step, late, navigate, snapshot, form, start, overhead, cold, crowd },
  targets: 'chrome-bidi,firefox-bidi',
  versions: peerVersions(),
});
