// An index that was built with no `base_url` takes the site to be at its host's root. This puts the sub-path back.
import { docsBase } from "../links.js";
import { urlPath } from "./scope.js";

const HREF = /(?<=<a [^<>]*href=")[^"]+/g;

/** @param {string} url */
const fromRoot = (url) => /^\/(?!\/)/.test(url);

/**
 * The answer, with its links to the site's pages under the site's root. Links to the rest of the host stay.
 * @param {Answer} answer @param {Store} store @param {string | undefined} docsUrl @returns {Promise<Answer>}
 */
export async function underSite(answer, store, docsUrl) {
  const base = docsBase(docsUrl);
  const sections = [...(answer.sources ?? []), ...(answer.retrieved ?? [])].map(({ url }) => url).filter(fromRoot);
  if (sections.every((url) => url.startsWith(base.pathname))) return answer;

  const addresses = (await store.pages()).map(([, url]) => url).filter((url) => URL.canParse(url, base));
  /** @param {string} url */
  const inside = (url) => (fromRoot(url) ? `.${url}` : url);
  /** @param {string} url */
  const pathOf = (url) => urlPath(new URL(url, base).pathname);
  let pages = new Set(addresses.map(pathOf));
  // The export's own index may lack the sub-path too. The page that the reader is on tells.
  const moved = new Set(addresses.map(inside).map(pathOf));
  if (!pages.has(pathOf(location.pathname)) && moved.has(pathOf(location.pathname))) pages = moved;

  /** @param {string} url */
  const misplaced = (url) => fromRoot(url) && !pages.has(pathOf(url)) && pages.has(pathOf(inside(url)));
  if (!sections.some(misplaced)) return answer;
  // A server may have pages that the export leaves out.
  for (const url of sections) if (!url.startsWith(base.pathname)) pages.add(pathOf(inside(url)));

  /** @param {string} url */
  const placed = (url) => (misplaced(url) ? inside(url) : url);
  const sources = answer.sources?.map((source) => ({
    ...source,
    url: placed(source.url),
    html: source.html.replace(HREF, placed),
    context_html: source.context_html?.replace(HREF, placed),
  }));
  return { ...answer, sources, html: answer.html.replace(HREF, placed) };
}
