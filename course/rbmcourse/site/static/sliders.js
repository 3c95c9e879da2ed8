"use strict";
// Every position of a figure's sliders has a picture, named after it. It is fetched when it is first needed.
for (const figure of document.querySelectorAll(".sliders")) {
  const inputs = [...figure.querySelectorAll("input")];
  const follow = () => {
    for (const input of inputs) {
      input.ariaValueText = input.nextElementSibling.textContent = JSON.parse(input.dataset.labels)[input.value];
    }
    figure.querySelector("img").src = `${figure.dataset.stem}${inputs.map((input) => input.value).join("-")}.webp`;
  };
  figure.addEventListener("input", follow);
  follow();
}

// What scrolls sideways on a narrow screen has to be within reach of the keyboard.
const reachable = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});
for (const block of document.querySelectorAll("pre, .formula, .table-wrapper, .output, .highlight")) reachable.observe(block);
