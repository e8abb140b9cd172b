// Between the addresses in the index and those of the site that the reader is on.

/** @param {string | undefined} docsUrl */
export const docsBase = (docsUrl) => new URL((docsUrl || "/").replace(/\/?$/, "/"), location.href);

/** "" for an address that is unsafe or leads nowhere. @param {string} url @param {string | undefined} docsUrl @param {Form} form */
export function resolveLink(url, docsUrl, form) {
  try {
    const address = new URL(url, docsBase(docsUrl));
    // A chat page at the root of its host has no docs beside it.
    const nowhere = form === "page" && !docsUrl && location.pathname === "/" && address.origin === location.origin;
    return url && !nowhere && /^(https?|mailto):$/.test(address.protocol) ? address.href : "";
  } catch {
    return "";
  }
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
