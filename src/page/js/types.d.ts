// The shapes that page code shares, most of them with the service.

type Point = { x: number; y: number };
type Box = Point & { width: number; height: number };
type Area = { left: number; top: number; right: number; bottom: number };
/** Maps a frame's viewport into an outer one: `outer = origin + inner * scale`. */
type Placement = Point & { scaleX: number; scaleY: number };
type Span = { offset: number; maxChars: number };

type TextPattern = { mode: 'contains' | 'equals' | 'exact' | 'regex'; value: string; flags?: string };
type CssStep = { combinator: ' ' | '>' | '+' | '~'; compound: string; hasText?: TextPattern[]; visible?: boolean };
type Part =
  | { kind: 'css'; alternatives: CssStep[][] }
  | { kind: 'text' | 'label' | 'placeholder' | 'hasText'; pattern: TextPattern }
  | { kind: 'role'; role: string; name?: TextPattern | null; states?: Record<string, string> }
  | { kind: 'testid' | 'xpath'; value: string }
  | { kind: 'nth'; position: number }
  | { kind: 'visible'; visible: boolean };
type Query = { index?: number; handle?: number; parts?: Part[] };
/** Each element with how well it fits, in document order. */
type Matches = Map<Element, number>;

/** `state` is what was in the way, and `data` has fields for the error reply. */
type NotReady = { outcome: 'miss'; state: string; detail?: string; data?: object };

interface Actionability {
  /** Act on the field that the element stands for. */
  field?: boolean;
  visible?: boolean;
  enabled?: boolean;
  editable?: boolean;
  still?: boolean;
  /** Scroll it into view and find a point to hit. */
  point?: boolean;
  uncovered?: boolean;
  /** The point to hit, from its top left corner. */
  position?: Point | null;
}

/** Sends text to the service. Only hooks that came as a BiDi preload script have one. */
declare const send: ((text: string) => void) | undefined;

/** A person may be using this browser too. Only the hooks have it. */
declare const attended: boolean;

/** A trusted event, as the gate describes it. `listenerDepth` is how far above its target a `click` listener is, or -1. */
type InputFacts = Point & { type: string; key?: string; inputType?: string; listenerDepth: number };
/** What becomes of the event: hidden from the page, its default cancelled, or its content replaced. */
type Ruling = { hide?: boolean; cancel?: boolean; content?: { text: string; html?: string } };
