"use strict";
// Redraws the page's formulas. MathJax is large, so a page with none does not load it.
const formulas = document.querySelectorAll(".tex");
const mathjaxAddress = new URL("mathjax.js", document.currentScript.src);
window.formulasDrawn = new Promise((done) => {
  if (!formulas.length) return done();
  window.MathJax = {
    options: { enableMenu: false },
    startup: {
      typeset: false,
      pageReady() {
        for (const formula of formulas) {
          formula.replaceChildren(MathJax.tex2svg(formula.dataset.tex, { display: formula.dataset.display === "block" }));
        }
        MathJax.startup.document.updateDocument();
        done();
      },
    },
  };
  document.head.append(Object.assign(document.createElement("script"), { src: mathjaxAddress, onerror: done }));
});
