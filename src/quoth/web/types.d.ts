/** What a page may set, on the script tag, on `window.Quoth` or on a `<quoth-chat>`. */
interface Options {
  title?: string;
  starters?: string[];
  strings?: Record<string, string>;
  theme?: string;
  docsUrl?: string;
  server?: string;
  scope?: string[];
  launcher?: boolean;
  shortcut?: boolean;
  token?: Secret;
  credential?: Secret;
}

type Secret = string | null | (() => string | null | undefined | Promise<string | null | undefined>);

interface Window {
  Quoth?: Options & {
    open?(question?: string): Promise<void>;
    close?(): Promise<void>;
    reset?(): Promise<void>;
  };
  trustedTypes?: { createPolicy(name: string, rules: HtmlPolicy): HtmlPolicy };
}

interface HtmlPolicy {
  createHTML(html: string): string;
}

/** Whatever answers. The rest of the widget knows nothing of where answers come from. */
interface Backend {
  config(): Promise<Config>;
  /** Rejects with an error whose `kind`, if it has one, is the key of the string that explains it. */
  ask(ask: Ask, onStatus: (status: Status) => void, signal: AbortSignal): Promise<Answer>;
  feedback(feedback: Feedback): Promise<void>;
  /** The page of the index that has this name or URL. Rejects as `ask` does. */
  page(address: string, signal: AbortSignal): Promise<RenderedPage>;
}

interface RenderedPage {
  page: string;
  title: string;
  sections: { heading: string; depth: number; anchor: string; html: string }[];
}

/** A link's address, or a source, whose `url` may be empty. */
type Place = string | { page: string; url: string };

interface Config {
  title?: string;
  starters?: string[];
  /** Where the docs are rehearsed and the owner has set no starters. */
  rehearsed_starters?: string[];
  strings?: Record<string, string>;
  theme?: string;
  docs_url?: string;
  prompts?: Record<string, string>;
  feedback?: boolean;
}

interface Ask {
  question: string;
  history: { role: "user" | "assistant"; content: string }[];
  scope: string[];
  selection?: string;
  state?: string;
  /** The address of the page that the reader is on. */
  page?: string;
  escalate?: boolean;
}

interface Status {
  step: string;
  text: string;
  /** The `pointed` answer to show while a model writes. */
  passages?: Answer;
}

interface Feedback {
  id: string;
  helpful: boolean;
  comment?: string;
}

interface Source {
  page: string;
  url: string;
  title: string;
  heading: string;
  quote: string;
  html: string;
  match?: string;
  context_html?: string;
  above?: string;
}

interface Answer {
  id?: string;
  outcome: "quoted" | "written" | "fetched" | "asked" | "pointed" | "declined" | "greeted" | "blocked";
  text: string;
  html: string;
  reason?: string | null;
  retrieved?: { page: string; url: string; title: string; heading: string; score: number }[];
  confidence?: number;
  calibrated?: boolean;
  sources?: Source[];
  suggestions?: string[];
  choices?: string[];
  state?: string | null;
  partial?: boolean;
  checks?: { name: string; passed: boolean }[];
  notices?: string[];
}

type Reach = "all" | "section" | "page";

/** A question and what became of it. With no answer and no error, it is under way or was stopped. */
interface Turn {
  question: string;
  selection?: string;
  reach?: Reach;
  /** The reader turned down a quote, and this is the same question again. */
  escalate?: boolean;
  answer?: Answer;
  /** What is shown while a model writes, and stays if no answer comes. */
  passages?: Answer;
  /** Where it was asked, for as long as the next page should ask it again. */
  unfinished?: { scope: string[]; page: string };
  /** The key of a string. */
  error?: string;
  helpful?: boolean;
}

/** The loader, as the chat sees it. */
interface Site {
  address: string;
  /** The page that the script was loaded on. */
  firstPage: string;
  /** Answers come from the files beside the script. */
  exported?: boolean;
  options(): Options[];
  marked(): string;
  configured(config: Config): void;
  toggled(open: boolean): void;
}

interface Opening {
  question?: string;
  selection?: string;
  fromLauncher?: boolean;
  /** The panel was open on the page before, so it comes back, and takes the focus only if `engaged`. */
  resumed?: boolean;
  /** The reader last clicked or focused the widget, and not the page. */
  engaged?: boolean;
  /** What had the focus before. */
  opener?: Element | null;
  /** What was typed while the chat loaded, and whether Enter followed. */
  draft?: string;
  send?: boolean;
}

type Form = "panel" | "inline" | "page";
type Say = (key: string, values?: Record<string, string | number>) => string;

/** What every part of the chat is given. */
interface Context {
  form: Form;
  site: Site;
  backend: Backend;
  config: Config;
  options(): Options;
  say: Say;
  screen: ReturnType<typeof import("./widget/screen.js").createScreen>;
  limits: { question: number; selection: number; history: number; message: number };
  /** The address that a link in an answer leads to, or "" if it is unsafe or leads nowhere. */
  resolve(place: Place): string;
  announce(text: string): void;
}

interface ScreenData {
  tokens: string[];
  rules: { value: "encoded" | "random" | "literal" | "strong"; pattern: string }[];
  harmless_name: string;
  placeholder: string;
  reference: string;
  ordinary: string;
  social: Record<string, string>;
}

type Main = typeof import("./widget/main.js");
type Chat = ReturnType<typeof import("./widget/chat.js").createChat>;
type Panel = ReturnType<typeof import("./widget/panel.js").createPanel>;
