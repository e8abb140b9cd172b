// What is searched and what the model is told, for any reader who wants to know.
import { h } from "./dom.js";

/** @param {Context} context @param {Reach} reach @param {string[]} entries */
export function renderAbout({ say, config }, reach, entries) {
  const prompts = Object.entries(config.prompts ?? {});
  return [
    h("h3", {}, say("about")),
    h("p", {}, say("about_text")),
    h("h3", {}, say("about_scope")),
    h("p", {}, say(`scope_${reach}`), ...entries.flatMap((entry) => [" ", h("code", {}, entry)])),
    h("h3", {}, say("about_prompts")),
    prompts.length
      ? h("div", { class: "sources" }, ...prompts.map(prompt))
      : h("p", {}, say("about_no_prompts")),
  ];
}

/** @param {[string, string]} named @param {number} at */
function prompt([name, text], at) {
  return h("details", { class: "source", open: at === 0 }, h("summary", {}, name), h("div", {}, h("pre", {}, text)));
}
