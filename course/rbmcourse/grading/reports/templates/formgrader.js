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
