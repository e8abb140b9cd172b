// `Index.pages_in`: which pages a scope allows.

/** @param {string} text */
export function unquote(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {string} path */
const trimmed = (path) => path.replace(/^\.\//, "").replace(/^\/+|\/+$/g, "");
/** @param {string} path */
const asFolder = (path) => path && `${path}/`;

/** The same for the forms of one address that hosts treat alike. @param {string} url */
export function urlPath(url) {
  const path = unquote(url.replace(/^(?:[a-z][\w+.-]*:)?\/\/[^/?#]*|[?#].*/gi, ""));
  return trimmed(path.replace(/\.html$/, "").replace(/index$/, ""));
}

/** Entries of one kind are alternatives, and each kind given must hold. @param {Store} store @param {string[]} scope */
export async function pagesIn(store, scope) {
  if (!scope.length) return undefined;
  const of = (/** @type {string} */ kind) => scope.filter((entry) => entry.startsWith(kind)).map((entry) => entry.slice(kind.length));
  const [urls, versions, languages] = [of("url:"), of("version:"), of("lang:")];
  const places = scope.filter((entry) => !/^(?:url|version|lang):/.test(entry)).map((place) => asFolder(trimmed(place)));
  const addresses = urls.filter((url) => !url.endsWith("*")).map(urlPath);
  const below = urls.filter((url) => url.endsWith("*")).map((url) => asFolder(urlPath(url.slice(0, -1))));
  return (await store.pages()).map(([name, url, lang, version]) => {
    const path = urlPath(url);
    const placed =
      places.some((place) => `${name}/`.startsWith(place)) ||
      addresses.includes(path) ||
      below.some((folder) => `${path}/`.startsWith(folder));
    return (
      (placed || !(places.length + urls.length)) &&
      (!languages.length || languages.some((wanted) => `${lang}-`.toLowerCase().startsWith(`${wanted}-`.toLowerCase()))) &&
      (!versions.length || versions.includes(version))
    );
  });
}
