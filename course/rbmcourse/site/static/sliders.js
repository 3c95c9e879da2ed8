"use strict";
// Every position of a figure's sliders has a picture, named after it.
for (const figure of document.querySelectorAll(".sliders")) {
  const inputs = [...figure.querySelectorAll("input")];
  const image = figure.querySelector("img");
  const captions = JSON.parse(figure.dataset.captions);
  const part = (name, ...children) => {
    const element = figure.appendChild(document.createElement("div"));
    element.className = name;
    element.append(...children);
    return element;
  };
  part("knobs", ...figure.querySelectorAll("label"));
  part("picture", image);
  const caption = part("caption");
  const address = (position) => `${figure.dataset.stem}${position.join("-")}.webp`;
  const position = () => inputs.map((input) => Number(input.value));

  // Those that one slider can reach from here are loaded ahead, nearest first and two at a time.
  const ahead = new Map();
  let waiting = [];
  let loading = 0;
  const loadNext = () => {
    waiting = waiting.filter((source) => !ahead.has(source));
    while (loading < 2 && waiting.length) {
      const picture = new Image();
      ahead.set(waiting[0], picture);
      loading++;
      picture.onload = picture.onerror = () => { loading--; loadNext(); };
      picture.src = waiting.shift();
    }
  };
  const loadAhead = () => {
    const here = position();
    const reachable = inputs.flatMap((input, slider) =>
      Array.from({ length: Number(input.max) + 1 }, (_, index) => ({
        distance: Math.abs(index - here[slider]),
        source: address(here.with(slider, index)),
      })));
    waiting = [...new Set(reachable.sort((a, b) => a.distance - b.distance).map((each) => each.source))];
    loadNext();
  };

  const showValues = () => {
    const values = inputs.map((input) => {
      const value = JSON.parse(input.dataset.labels)[input.value];
      input.ariaValueText = input.nextElementSibling.textContent = value;
      return `${input.parentElement.firstChild.textContent.trim()} = ${value}`;
    });
    caption.textContent = [values.join(", "), captions[position().join("-")]].filter(Boolean).join(". ");
  };
  figure.addEventListener("input", () => {
    showValues();
    image.src = address(position());
    figure.classList.toggle("stale", !image.complete);
    loadAhead();
  });
  image.addEventListener("load", () => figure.classList.toggle("stale", !image.complete));
  image.addEventListener("error", () => figure.classList.add("stale"));
  showValues();
  new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && loadAhead()).observe(figure);
}
