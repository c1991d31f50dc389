// The state, and the parts of the server's answers that the page reads (see /openapi.json).

type Table = { headings: { title: string; meaning: string }[]; rows: string[][] };
type Choice = { name: string; note: string; labels: number[] };
type Overlay = { caption: string; structure: string; labels: number[] };
type Boundary = { position: number; before: string; after: string; uncertainty: number | null };
type Silhouettes = { silhouette?: number | null; silhouettes?: (number | null)[] };
type Failure = { file: string; message: string };

type Result = Silhouettes & {
  file: string;
  chain: string;
  model: number;
  molecule: string;
  method: string;
  parameters: Record<string, unknown>;
  ranges: string;
  labels: number[];
  domains: { number: number; pieces: { start: string }[] }[];
  boundaries: Boundary[];
  level: number;
  alternative: number | null;
  edited: boolean;
};

type Presentation = {
  result: Result;
  headline: string;
  subject: string;
  origin: string;
  facts: Record<string, string>;
  table: Table;
  motion: Table | null;
  overlay: Overlay | null;
  sequences: { name: string; sequence: string; dot_bracket: string; warning: string }[];
  levels: Choice[];
  alternatives: Choice[];
  palette: string[];
  command?: string;
};

type ChainView = {
  names: string[];
  sequence: string;
  breaks: number[];
  plane: number[][];
  contacts: { size: number; cells: number[] };
  secondary: {
    places: number[][];
    pairs: number[][];
    nested: boolean[];
    numbered: number[];
    number_places: number[][];
  } | null;
  structure: string | null;
};

type Assessment = {
  assessment: { models: { file: string; model: number }[]; errors: Failure[] };
  tables: Record<string, Table>;
  order: number[][];
  command?: string;
};

/** A result with its chain. Views label it from itself, never from the form. */
type Shown = Presentation & { view: ChainView; work?: Work };

/** What every view of a result renders, in the app and in the report. */
type Scene = {
  shown: Shown | null;
  silhouettes: Silhouettes | null;
  assessment: Assessment | null;
  overlay: Overlay | null;
  sequence: number;
  assessed: number;
};

type Pointed = { positions?: number[]; label?: number } | null;

type Store<T> = {
  readonly state: T;
  set(changes: Partial<T>): void;
  watch(listener: (state: T) => void): void;
};

/** What a view of a result may ask for. The report cannot edit. */
type Viewing = {
  store: Store<Scene>;
  pointer: Store<{ pointed: Pointed }>;
  choose(level: number, alternative: number): void;
  superpose(table: number, model: number): void;
  canSuperpose(table: number, model: number): boolean;
  move?(boundary: Boundary, position: (now: number) => number): void;
};

type Edit =
  | { action: "move"; start: string; to: string }
  | { action: "merge"; one: number; other: number }
  | { action: "join"; one: string; other: string }
  | { action: "split"; start: string }
  | { action: "ranges"; ranges: string };

/** All that the user chose and corrected. Undo and the address each hold one of these. */
type Work = {
  upload: string;
  checksum: string;
  name: string;
  task: string;
  file: number;
  model: number | null;
  assembly: string | null;
  molecule: string;
  chain: string;
  atom: string;
  method: string;
  parameters: Record<string, Record<string, string | boolean>>;
  level: number;
  alternative: number;
  edits: Edit[];
};

type Listed = { name: string; length: number };
type Contents = {
  id: string;
  name: string;
  checksum: string;
  files: string[];
  extras: string[];
  models: number[];
  assemblies: string[];
  chains: Record<string, Listed[]>;
  paired: Listed[];
};

type Parameter = {
  name: string;
  kind: string;
  default: string | number | boolean | null;
  protein: string | number | boolean | null;
  help: string;
  unit: string;
  words: string[];
  allowed: string;
  shared: boolean;
};

type Catalogue = {
  default: string;
  methods: { name: string; summary: string; parameters: Parameter[] }[];
  upload_bytes: number;
};

type Problem = { message: string; parameter?: string | null; retry?: () => void };

type State = Scene & {
  catalogue: Catalogue;
  work: Work | null;
  past: Work[];
  future: Work[];
  contents: Contents | null;
  jobs: Record<string, { label: string; share?: number }>;
  problem: Problem | null;
  notice: string;
  drafts: Record<string, string | undefined>;
  compared: string[];
  comparison: { rows: { method: string; labels: number[] }[]; agreement: number[][] } | null;
  scores: Record<string, number> | null;
};

// biome-ignore lint/suspicious/noExplicitAny: Mol*'s prebuilt viewer comes without types
declare var molstar: any;
