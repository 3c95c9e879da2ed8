"use strict";
// It takes the place of Sphinx's searchtools.js. search.py makes the index, with an entry for each section.
const Search = {
  setIndex(sections) {
    const query = new URLSearchParams(location.search).get("q") ?? "";
    for (const input of document.querySelectorAll("input[name=q]")) input.value = query;
    const plain = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, " ");
    // Without its ending, a word also finds its other forms.
    const words = plain(query).split(" ").filter(Boolean).map((word) => ` ${word.replace(/(?<=.{4})(ing|ed|s)$/, "")}`);
    const count = (text, word) => ` ${plain(text)}`.split(word).length - 1;
    const found = sections
      .filter(({ title, text }) => words.length && words.every((word) => count(`${title} ${text}`, word)))
      .map((section) => ({ ...section, score: words.reduce((sum, word) => sum + 10 * count(section.title, word) + Math.min(count(section.text, word), 5), 0) }))
      .sort((a, b) => b.score - a.score);

    const element = (tag, parent, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
    const results = document.getElementById("search-results");
    element("h1", results, { textContent: "Search" });
    element("p", results, { textContent: found.length ? `Sections with “${query}”: ${found.length}.` : `No section has “${query}”.` });
    const list = element("ul", results, { className: "search" });
    for (const { address, title, text } of found.slice(0, 50)) {
      const item = element("li", list, {});
      element("a", item, { href: address, textContent: title });
      const place = Math.max(` ${plain(text)}`.indexOf(words[0]), 0);
      const start = place > 80 ? text.indexOf(" ", place - 80) : 0;
      element("p", item, { className: "context", textContent: `${start ? "…" : ""}${text.slice(start, start + 220).replace(/ \S*$/, "")} …` });
    }
  },
};
