"use strict";
// What scrolls sideways on a narrow screen has to be within reach of the keyboard.
const reachable = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
});
for (const block of document.querySelectorAll("pre, .formula, .table-wrapper, .output, .highlight")) reachable.observe(block);

function asButton(element, name, action) {
  Object.assign(element, { tabIndex: 0, role: "button", ariaLabel: name });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
}

// The theme's menus open by labels of hidden checkboxes, which no key reaches.
for (const [id, name, drawer] of [["__navigation", "Menu", ".sidebar-drawer"], ["__toc", "Contents of this page", ".toc-drawer"]]) {
  const checkbox = document.getElementById(id);
  const icons = [...document.querySelectorAll(`label[for=${id}]:not(.overlay)`)];
  for (const icon of icons) {
    asButton(icon, name, () => {
      checkbox.checked = !checkbox.checked;
      if (checkbox.checked) document.querySelector(`${drawer} a`)?.focus({ preventScroll: true });
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !checkbox.checked) return;
    checkbox.checked = false;
    icons.find((icon) => icon.offsetParent)?.focus();
  });
}

// On a phone, a tap shows a figure at its full size, where it scrolls sideways.
if (matchMedia("(max-width: 46em)").matches) {
  for (const image of document.querySelectorAll("article img")) {
    const frame = document.createElement("span");
    frame.className = "frame";
    image.replaceWith(frame);
    frame.append(image);
    const toggle = (event) => {
      const share = event ? event.offsetX / image.clientWidth : 0;
      frame.ariaPressed = frame.classList.toggle("enlarged");
      frame.scrollLeft = share * image.clientWidth - frame.clientWidth / 2;
    };
    image.addEventListener("click", toggle);
    asButton(frame, `Enlarge: ${image.alt}`, toggle);
  }
}

// From a disk, a browser shows a notebook as text in place of saving it. A script beside it has the same text.
for (const link of document.querySelectorAll("a[download][href$='.ipynb']")) {
  link.addEventListener("click", (event) => {
    if (location.protocol !== "file:") return;
    event.preventDefault();
    window.saveNotebook = (text) => {
      const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
      Object.assign(document.createElement("a"), { href, download: link.download }).click();
    };
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}
