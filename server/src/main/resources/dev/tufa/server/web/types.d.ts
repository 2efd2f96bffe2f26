// What the routes under /console/ answer, and the editor, which is loaded as a plain script.

declare const ace: typeof import('ace-builds');

type Child = import('preact').ComponentChildren;
type Key = Record<string, string | null>;
type Span = [from: number, to: number];
type Query = Record<string, string | undefined>;
type Changes = Record<string, string | number | null | undefined>;

interface Status {
  now: number;
  user: string;
  role: 'read' | 'write' | 'admin';
  objects: number;
  isDurable: boolean;
  troubles: Trouble[];
}

interface Trouble {
  kind: string;
  name: string;
  status: string;
  severity: string;
  cause: string;
}

interface Entry {
  name: string;
  sql: string;
  kind: string;
  rows: number | null;
  isTimed: boolean;
  source: string | null;
  keys: string[];
  definition: string | null;
  columns: string[];
}

interface Outline {
  name: string;
  sql: string;
  ruleSql: string;
  isSettled: boolean;
  columns: Field[];
}

interface Field {
  name: string;
  sql: string;
  isNumeric: boolean;
  isDiscrete: boolean;
  role: 'time' | 'key' | 'value' | '';
}

interface Finding {
  time: number;
  key: Key;
  what: string;
  since: number | null;
  details: string;
}

interface Incident {
  rule: string;
  ruleSql: string;
  source: string;
  key: Key;
  where: string;
  since: number;
  severity: string;
  rank: number;
  message: string;
  details: string;
  clear: Finding | null;
  shelvedUntil: number | null;
  acknowledgement: { user: string; time: number } | null;
}

interface IncidentList {
  total: number;
  items: Incident[];
  counts: Record<string, number | undefined>;
  openByRule: Record<string, number | undefined>;
  severities: string[];
  behind: string[];
}

interface Delivery {
  sink: string;
  type: string;
  status: string;
  lastError: string | null;
  steps: { state: string; outcome: 'DELIVERED' | 'WAITING' | 'REJECTED' | 'PASSED'; cause: string | null }[];
}

/** A thinned series. A null value breaks the line. */
interface Trace {
  rows: number;
  anomalies: number;
  time: number[];
  value: (number | null)[];
  expected: (number | null)[];
  lower: (number | null)[];
  upper: (number | null)[];
  score: (number | null)[];
  kind: (string | null)[];
}

interface Mark {
  rule: string;
  what: string;
  isIncident: boolean;
  start: number;
  end: number | null;
  isDraft?: boolean;
}

interface KeyChart {
  from: number | null;
  to: number | null;
  newest: number | null;
  traces: Trace[];
  marks: Mark[];
  markCount: number;
}

interface Member {
  key: Key;
  rows: number;
  newest: number | null;
  open: number;
  score: number | null;
}

interface Side {
  count: number;
  onlyHere: number;
  newest: { finding: Finding; isOnlyHere: boolean }[];
}

interface Backtest {
  kind: string;
  name: string;
  effect: 'CREATE' | 'REPLACE' | 'NOTHING' | 'REFUSED';
  source: string | null;
  keys: string[];
  found: Side | null;
  saved: Side | null;
}

interface Place {
  line: number;
  column: number;
}

/** An error in a text, and where it is if that is known. */
interface Fault {
  message: string;
  place: Place | null;
}

interface Rows {
  columns: { name: string; type: string }[];
  rows: unknown[][];
}

interface Answers {
  status: Status;
  objects: Entry[];
  outline: Outline;
  incidents: IncidentList;
  deliveries: Delivery[];
  fleet: { total: number; items: { member: Member; trace: Trace }[]; scoredRows: number | null };
  chart: KeyChart;
  backtest: Backtest;
  split: { sql: string; start: Place }[];
  sql: Rows;
}

interface Live<T> {
  data: T | null;
  error: Error | null;
  /** Whether the data answers an earlier request about the same subject. */
  isOutdated: boolean;
}

interface PageProps {
  query: Query;
  status: Status;
  /** The counts of open incidents, once they are known. */
  summary: IncidentList | null;
}
