type Numbers = Record<string, number>;
type Kind = "lookup" | "generative" | "diagnostic" | "vague" | "dependent";
/** Each of the question's terms, with its weight times its rarity. */
type Worth = Map<string, number>;
/** For each term, how often each passage holds it. */
type Postings = Map<string, Map<number, number>>;
/** Start and end, in code points. */
type Span = [number, number];
type Guards = Pick<Context, "screen" | "limits">;
type PassageTerms = ReturnType<typeof import("./widget/engine/features.js").passageTerms>;
type Store = Awaited<ReturnType<typeof import("./widget/engine/store.js").openStore>>;

/** export.json, from export/build.py. */
interface Pointer {
  widget: string;
  index: string;
  root: string;
  config: Config;
  server: string;
  writing: Writing | null;
}

/** From export/proxy.py. */
interface Writing {
  address: string;
  model: string;
  prompt: string;
  seconds: number;
  promptTokens: number;
  replyTokens: number;
  passageTokens: number;
  historyTokens: number;
  declineFirst: boolean;
  strings: Record<string, string>;
}

/** From export/rules.py. */
interface Rules {
  terms: { stopwords: string[]; light_words: string[]; legacy: string; plain_letters: Record<string, string>; pasted: Record<string, string> };
  language: { bias: number; weights: Numbers };
  intent: { classes: Record<string, string>; heads: Record<string, { bias: number; weights: Numbers }>; thresholds: Numbers };
  ranking: Record<`${"fuse" | "rank"}${"" | "_rehearsed"}`, Numbers>;
  retrieval: { depth: number; page_weight: number; context_weight: number };
  gate: { right: Numbers; covered: Numbers; rehearsed: { right: Numbers; covered: Numbers } };
  thresholds: { quote: number; decline: number; margin: number; coverage: number; thin: number; calibrated: boolean };
  followUp: number;
  editions: SiteEditions | null;
  synonyms: Record<string, string>;
  pins: [string, number][];
  sure?: QuestionShards;
  strings: Record<string, string>;
}

/** From export/sure_questions.py. */
interface QuestionShards {
  askedShards: number;
  sectionsInShard: number;
}

/** The fields of search/editions.py's `Editions`. */
interface SiteEditions {
  versions: { name: string; aliases: string[]; series: number; current: boolean }[];
  versionOf: number[];
  languages: string[];
  languageOf: number[];
  copies: number[][];
  untranslated: number[];
  versionName: string;
  words: Record<string, string>;
}

/** From export/shards.py. */
interface Layout {
  lengths: number[];
  passagesOfSections: number[];
  sectionsOfPages: number[];
  sectionsOfTopics: number[];
  passagesOfShards: number[];
  termShards: number;
  rehearsed: boolean;
}

/** What every step of a turn is given. */
interface Engine extends ReturnType<typeof import("./widget/engine/terms.js").createLanguage> {
  store: Store;
  rules: Rules;
  say: Say;
  /** Only where the docs are rehearsed. */
  sure?: Sure;
  intent: ReturnType<typeof import("./widget/engine/intent.js").createIntent>;
}

interface Sure {
  passageFor(turn: Admitted): Promise<number | undefined>;
  quotable(found: Found): Promise<Found>;
  followUps(turn: Admitted, found: Found, text: string): Promise<string[]>;
  inPlaceOf(turn: Admitted, found: Found, names: string[], byTitle: string[]): Promise<string[]>;
}

interface Admitted extends Ask {
  /** The pages that `lookUp` has searched, unless it searched all. */
  searched?: boolean[];
  selection: string;
  notices: string[];
}

interface Section {
  number: number;
  page: string;
  url: string;
  title: string;
  heading: string;
  trail: string[];
  above: string;
  substance: number;
  changelog: number;
  legacy: number;
}

interface Passage {
  section: Section;
  start: number;
  end: number;
  markdown: string;
  /** The header of the table that the passage starts in. */
  header: string;
  /** Its share of the section's text and of its packed units. */
  text: string;
  units: number[];
  /** What its kind, size and place add to its score. */
  traits: number;
}

interface Unit {
  kind: string;
  start: number;
  end: number;
}

/** All of a section's text. */
interface Whole {
  units: Unit[];
  length: number;
  cut(start: number, end: number): string;
}

interface Query {
  text: string;
  context: string;
  weights: Map<string, number>;
  names: Set<string>;
  english: boolean;
  pasted: boolean;
}

interface Hit {
  passage: number;
  /** Of the section. */
  number: number;
  page: number;
  /** Its page, or its part of a very long one. None if no search found it. */
  topic?: number;
  features: Numbers;
  score: number;
  share: number;
}

interface Found {
  query: Query;
  worth: Worth;
  postings: Postings;
  questions?: Awaited<ReturnType<typeof import("./widget/engine/rehearsed.js").matchQuestions>>;
  hits: Hit[];
}

interface Verdict {
  action: "quote" | "escalate" | "decline";
  reason: string | null;
  confidence: number;
}

interface Judged {
  found: Found;
  verdict: Verdict;
}

interface Excerpt {
  section: Section;
  whole: Whole;
  spans: Span[];
  insideCode?: boolean;
}

/** An excerpt as the model reads it. */
interface Shown extends Excerpt {
  text: string;
  framed: string;
}

/** Parsed Markdown. A node with no tag is only its children. */
interface Tree {
  tag: string;
  children: (Tree | string)[];
  href?: string;
  language?: string;
  start?: number;
  loose?: boolean;
  /** A blank line stands before the block. */
  apart?: boolean;
  /** The link is a citation of this source. */
  source?: number;
}
