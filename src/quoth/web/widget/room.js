// Keeps the panel off the section that a link has opened, by narrowing the page's column of text.

const GAP = 20;
const NARROWEST_COLUMN = 360;
const STICKY_HEADER = 110;

/** @param {Element} element */
const boxOf = (element) => element.getBoundingClientRect();

/** What the address points at. The browser's `:target` doesn't follow a router. */
function linkedElement() {
  const name = location.hash.slice(1);
  if (!name) return document.querySelector("h1") ?? document.body;
  const decoded = new URLSearchParams(`at=${name.replace(/[+&]/g, encodeURIComponent)}`).get("at") ?? "";
  return document.getElementById(name) ?? document.getElementById(decoded) ?? document.getElementsByName(decoded)[0];
}

/** A theme's own margin for its header may hold only for `:target`. @param {Element} element */
function showFromTop(element) {
  element.scrollIntoView({ behavior: "instant" });
  scrollBy({ top: Math.min(0, boxOf(element).top - STICKY_HEADER), behavior: "instant" });
}

/** `giveWay` is called where the window is too narrow for both. @param {HTMLElement} panel @param {() => void} giveWay */
export function createRoom(panel, giveWay) {
  let followed = "";
  /** @type {Element | null | undefined} */
  let section;
  /** An animation styles an element of the site's without touching its attributes. @type {Animation | undefined} */
  let narrowing;
  const pageChanges = new MutationObserver(arrive);

  /** Whether the section is clear of the panel. */
  function narrow() {
    narrowing?.cancel();
    if (!section?.isConnected) return true;
    const column = section.closest("article, main, [role=main]") ?? document.body;
    // An empty anchor has no width of its own.
    const text = boxOf(boxOf(section).width > NARROWEST_COLUMN ? section : (section.parentElement ?? column));
    const [outer, cover] = [boxOf(column), boxOf(panel)];
    const onRight = cover.left + cover.right > innerWidth;
    const overlap = onRight ? text.right - cover.left : cover.right - text.left;
    if (overlap <= 0) return true;
    if (text.width - overlap - GAP < NARROWEST_COLUMN) return false;
    const side = onRight ? "paddingRight" : "paddingLeft";
    const padding = `${GAP + (onRight ? outer.right - cover.left : cover.right - outer.left)}px`;
    narrowing = column.animate({ boxSizing: "border-box", width: `${outer.width}px`, maxWidth: "none", [side]: padding }, { fill: "forwards" });
    return true;
  }

  /** Makes a change that rewraps the text, and keeps the reader's place in it. @param {() => unknown} change */
  function steadily(change) {
    const blocks = section?.parentElement?.querySelectorAll("h1, h2, h3, h4, p, pre") ?? [];
    const place = [...blocks].find((block) => boxOf(block).top > 0);
    const top = place ? boxOf(place).top : 0;
    change();
    if (place && scrollY) scrollBy({ top: boxOf(place).top - top, behavior: "instant" });
  }

  function arrive() {
    const linked = location.href === followed && linkedElement();
    if (linked && linked !== section) {
      section = linked;
      if (!narrow()) giveWay();
      else if (location.hash && narrowing?.playState === "finished") showFromTop(linked);
    } else if (!section?.isConnected) {
      section = document.querySelector("h1");
      steadily(narrow);
    }
  }

  addEventListener("resize", () => steadily(narrow));

  return {
    /** Keeps room from now on. @param {string} [link] The address that the reader is on the way to, or has just come to. */
    keep(link = "") {
      followed = link;
      section = undefined;
      pageChanges.observe(document.documentElement, { childList: true, subtree: true });
      // By then a link within the page has been followed.
      setTimeout(() => panel.matches("[open]") && arrive());
    },

    release() {
      pageChanges.disconnect();
      steadily(() => narrowing?.cancel());
      section = undefined;
    },
  };
}
