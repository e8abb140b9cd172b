// Between the addresses in the index and those of the site that the reader is on.

/** @param {string | undefined} docsUrl */
export const docsBase = (docsUrl) => new URL((docsUrl || "/").replace(/\/?$/, "/"), location.href);

const VIEWED = "quoth-page";

/** The page of the index that a link's fragment names, or "". @param {string} hash */
export const viewedAddress = (hash) => new URLSearchParams(hash.slice(1)).get(VIEWED) ?? "";

/** @param {Source} source */
export const nameOf = (source) => [...new Set([source.title, source.above, source.heading])].filter(Boolean).join(" › ") || source.page;

/**
 * Where a link or a source leads: to the site, or with no site to the page in the index. "" if it is unsafe or empty.
 * @param {Place} place @param {string | undefined} docsUrl @param {Form} form @param {URL} chatPage
 */
export function resolveLink(place, docsUrl, form, chatPage) {
  const { url, page } = typeof place === "string" ? { url: place, page: "" } : place;
  /** @param {string} address */
  const viewed = (address) => address && new URL(`#${new URLSearchParams({ [VIEWED]: address })}`, chatPage).href;
  if (!url) return viewed(page);
  if (!URL.canParse(url, docsBase(docsUrl))) return "";
  const address = new URL(url, docsBase(docsUrl));
  if (!/^(https?|mailto):$/.test(address.protocol)) return "";
  // The server's own chat page has no docs beside it, and the name of a source file is no address on a site.
  const alone = form === "page" && ["/", chatPage.pathname].includes(location.pathname.replace(/index\.html$/, ""));
  const relative = !URL.canParse(url) && !url.startsWith("//");
  return !docsUrl && relative && (alone || /\.(mdx?|markdown|rst)$/i.test(address.pathname)) ? viewed(url) : address.href;
}

/** The scope entries for where the reader is now. @param {Reach} reach @param {string | undefined} docsUrl */
export function scopeEntries(reach, docsUrl) {
  if (reach === "all") return [];
  const path = reach === "page" ? location.pathname : `${section()}*`;
  const base = docsBase(docsUrl).pathname;
  // The index may know its pages with the site's base path or without it.
  const paths = new Set([path, path.startsWith(base) ? path.slice(base.length - 1) : path]);
  return [...paths].map((each) => `url:${each}`);
}

/** Whether the section is less than the whole site. @param {string | undefined} docsUrl */
export function hasSection(docsUrl) {
  return !docsBase(docsUrl).pathname.startsWith(section());
}

/** The page's own folder if it links to pages below itself, as a section's first page does; else the folder above. */
function section() {
  /** @param {string} path */
  const asFolder = (path) => path.replace(/(\/index)?\.html$/, "").replace(/\/?$/, "/");
  const own = asFolder(location.pathname);
  const leads = [...document.links].some((link) => {
    const path = asFolder(link.pathname);
    return link.origin === location.origin && path !== own && path.startsWith(own);
  });
  return leads ? own : own.replace(/[^/]+\/$/, "");
}
