// A browser's field for numbers drops a decimal comma, and formgrader cuts the 25 that is left to full marks.
// So the fields take text, and what is not a possible score is refused.
document.addEventListener("DOMContentLoaded", () => {
  for (const field of document.querySelectorAll("input.score, input.extra-credit")) {
    field.type = "text";
    field.inputMode = "decimal";
  }
});

function acceptScore(field, maximum) {
  const text = field.value.trim().replace(",", ".");
  const possible = text === "" || (/^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= maximum);
  const range = maximum < Infinity ? `from 0 to ${maximum}` : "of 0 or more";
  field.setCustomValidity(possible ? "" : `"${field.value}" was not saved. Type a number ${range}.`);
  if (possible) field.value = text;
  return field.reportValidity();
}

const saveAnything = GradeUI.prototype.save;
GradeUI.prototype.save = function () {
  const maximum = this.model.get("max_score");
  if (acceptScore(this.$score[0], maximum) && acceptScore(this.$extra_credit[0], Infinity)) saveAnything.call(this);
  else this.render();
};

// Each save sends back the version that the last one returned, so a box's saves go one at a time.
// The server refuses one from a page that is out of date. See stale_saves.py.
for (const Model of [Grade, Comment]) {
  Model.prototype.save = function (changes) {
    this.set(changes);
    const send = () => new Promise((resolve) => {
      Backbone.Model.prototype.save.call(this, changes, { success: resolve, error: (_, reply) => { refuse(reply); resolve(); } });
    });
    this.saving = (this.saving ?? Promise.resolve()).then(send);
  };
}

function refuse(reply) {
  const cause = reply.status === 409 ? "This mark or comment has changed since you opened the page." : "The server did not take it.";
  const banner = document.getElementById("not-saved") ?? document.body.appendChild(document.createElement("div"));
  Object.assign(banner, { id: "not-saved", className: "alert alert-danger", role: "alert" });
  banner.style.cssText = "position: fixed; inset: 0 0 auto; z-index: 2000; font-weight: bold; text-align: center";
  banner.textContent = `Your last change was not saved. ${cause} Copy what you typed, reload the page, and enter it again.`;
  window.addEventListener("beforeunload", (event) => event.preventDefault(), { once: true });
}
