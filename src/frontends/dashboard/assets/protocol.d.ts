// The parts of the protocol's replies and events that this page reads.

interface Tab {
  tabId: string;
  index: number;
  url: string;
  title: string;
  current: boolean;
}

interface TaskSummary {
  id: string;
  url?: string;
  title?: string;
  controlled?: boolean;
  browser?: { type: string; version: string; headless: boolean; wire: string };
}

interface LiveFrame {
  image: string;
  viewportWidth: number;
  viewportHeight: number;
}

interface Started {
  method: string;
  startedAt: number;
}

interface HistoryEntry extends Started {
  seq: number;
  params: Record<string, unknown>;
  ok: boolean;
  durationMs: number;
  errorCode?: string;
  msg?: string;
}

interface ConsoleLine {
  level: string;
  text: string;
}

interface Question {
  prompt: string;
  status: string;
  imageBase64?: string;
}

interface HumanRequest extends Question {
  id: string;
  requestId: string;
  expiresAt: number;
  steps?: (Question & { stepId: string })[];
}

interface Schema {
  type?: string | string[];
  description?: string;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

interface MethodSchema {
  method: string;
  summary: string;
  example: object;
  params: Schema;
}
