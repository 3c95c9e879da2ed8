// The screen. Only HTML that the grader has rendered and cleaned goes into innerHTML. All else is set as text.

let question = data.questions[0];
let place = 0;
let showNames = false;
const current = () => question.answers[place];
const block = (index) => json("shared-" + index);
const isDone = (q, answer) => markOf(q, answer).done;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function outputView({ caption, figures, text }) {
  const pictures = figures.map((index) => make("img", { src: block(index), alt: "Their figure" }));
  const printed = block(text) ? [make("pre", { className: "printed" }, block(text))] : [];
  return make("figure", {}, make("figcaption", {}, caption), ...pictures, ...printed);
}

// A browser breaks no formula, and a table cannot wrap, so what is too wide is drawn smaller.
// Printed text keeps its columns in the same way, unless it would become too small to read.
function fitToWidth() {
  const smallestText = 0.6;
  for (const element of document.querySelectorAll("math, table, pre.printed")) {
    element.style.zoom = "";
    element.classList.remove("wrapped");
    const pane = element.closest(".rendered_html, figure").getBoundingClientRect();
    const start = element.matches("math") ? element.closest("li, td, blockquote") : null;
    const room = pane.right - (start?.getBoundingClientRect().left ?? pane.left) - 4;
    const width = Math.max(element.scrollWidth, element.getBoundingClientRect().width);
    if (room <= 0 || width <= room + 5) continue;
    const scale = room / width;
    if (element.matches("pre") && scale < smallestText) element.classList.add("wrapped");
    else element.style.zoom = scale;
  }
}

function showAnswer() {
  const answer = current();
  const count = answer.students.length;
  store("position" + data.part, [question.id, answer.students[0].id]);
  $("asked").innerHTML = block(answer.wording) || question.html;
  $("context").innerHTML = question.context;
  $("more").hidden = !question.context;
  $("model").innerHTML = question.model;
  $("key").innerHTML = answer.key;
  $("own-key").hidden = !answer.key;
  $("place").textContent = `Answer ${place + 1} of ${question.answers.length}` + (count > 1 ? `, from ${count} students` : "");
  const names = answer.students.map((student) => student.name).join("; ");
  const noNames = "(This page holds no names. rbmcourse mark --names makes one that does.)";
  $("name").textContent = showNames ? (data.hasNames ? names : noNames) : "";
  $("answer").innerHTML = answer.html || "<p><em>Left blank.</em> It gets 0, unless you mark it for a figure or an output.</p>";
  $("figures").replaceChildren(...answer.outputs.map(outputView));
  $("their-code").hidden = !answer.students[0].code.length;
  $("their-outputs").hidden = !answer.students[0].earlier.length;
  $("remark").hidden = true;
  showTheRest();
  showRubric();
  document.querySelector("main").scrollTop = 0;
  leaveField();
}

// Only what has been unfolded, so that the next answer comes at once.
function showTheRest() {
  const { code, earlier } = current().students[0];
  $("code").textContent = $("their-code").open ? code.map(block).join("\n\n") : "";
  $("earlier").replaceChildren(...($("their-outputs").open ? earlier.map(outputView) : []));
  fitToWidth();
}

function entryRow(index, text, toggle, ...controls) {
  const key = make("kbd", { className: index < 9 ? "" : "none" }, String(index + 1));
  const box = make("input", { type: "checkbox", onchange: () => { toggle(); showMark(); } });
  return make("div", { className: "item" }, make("label", {}, key, box, text), ...controls);
}

function itemRow(item, index) {
  const field = make("input", { className: "points", inputMode: "decimal", ariaLabel: `Points of item ${index + 1}` });
  field.oninput = showProgress;
  field.onchange = () => {
    const points = possiblePoints(field);
    if (points !== null) setPoints(question, current(), item, points);
    showMark();
  };
  const text = make("div", { className: "rendered_html", innerHTML: item.html });
  return entryRow(index, text, () => toggleItem(question, current(), item), field);
}

function remarkRow(remark, index) {
  const change = make("button", { onclick: () => openRemark(remark), title: "Reword or remove" }, remark.points ? `${remark.points} ✎` : "✎");
  change.ariaLabel = `Reword or remove remark ${index + 1}`;
  return entryRow(question.items.length + index, make("div", {}, remark.text), () => toggleRemark(question, current(), remark), change);
}

function showRubric() {
  $("items").replaceChildren(...question.items.map(itemRow), ...remarksOf(question).map(remarkRow));
  fitToWidth();
  showMark();
}

function possiblePoints(field) {
  const points = number(field.value);
  if (points !== null && Math.abs(points) <= question.points) return points;
  refusal = `"${field.value}" was refused: points are a number from −${question.points} to ${question.points}.`;
  return null;
}

let refusal = "";  // Of what was last typed. It is shown once.

function showMark() {
  const answer = current();
  const mark = markOf(question, answer);
  const score = scoreOf(question, mark);
  const ticks = [
    ...question.items.map((item) => mark.ticked.includes(item.id)),
    ...remarksOf(question).map((remark) => mark.remarks.some((given) => sameRemark(given, remark))),
  ];
  boxes().forEach((box, index) => { box.checked = ticks[index]; });
  document.querySelectorAll(".points").forEach((field, index) => { field.value = pointsOf(question, question.items[index]); });
  $("total").textContent = score === null ? `Not marked, out of ${question.points}` : `${score} / ${question.points}`;
  if (document.activeElement !== $("score")) $("score").value = mark.free ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = commentOf(question, answer);
  say($("warnings"), answerWarnings(answer));
  say($("rubric-warnings"), [refusal, ...rubricWarnings(mark)]);
  refusal = "";
  showProgress();
}

const boxes = () => [...$("items").querySelectorAll("[type=checkbox]")];
const say = (where, texts) => where.replaceChildren(...texts.filter(Boolean).map((text) => make("p", {}, text)));

function answerWarnings(answer) {
  const { model, twins } = answer.students[0];
  const who = showNames && data.hasNames ? twins.join(", ") : `${twins.length} other student(s)`;
  const { score, comment, warnings } = answer.mark;
  const differs = score !== scoreOf(question, markOf(question, answer));
  return [
    ...warnings,
    differs && isOvertaken(question, "mark", answer) &&
      `Since you marked this, someone else has given ${score ?? "their word"}. It will be pending unless you mark it again.`,
    comment && isOvertaken(question, "comment", answer) && `Since you commented, someone else has written: ${comment}`,
    block(answer.wording) && "They had an earlier wording of the question, shown above. The model answer and rubric are today's.",
    model && `${Math.round(100 * model)}% of the wording matches the model answer.`,
    twins.length && `The same as the answer of ${who}, apart from spacing and case.`,
  ];
}

function rubricWarnings(mark) {
  const all = rounded(question.items.reduce((total, item) => total + Math.max(0, pointsOf(question, item)), 0));
  const disputed = question.items.filter((item) => item.disputed.length && !ownEdit(itemSlot(question, item)));
  return [
    Math.abs(all - question.points) > 1e-5 && `The items add up to ${all}, and the question has ${question.points}.`,
    mark.free !== null && earned(question, mark).some(Boolean) && "The free score counts, and not what is ticked.",
    ...remarksOf(question).filter(({ id }) => question.revised[id]?.disputed.length && !ownEdit(remarkSlot(question, id)))
      .map(({ id, text }) => `Markers gave "${text}" different points: ${question.revised[id].disputed.join(" and ")}. Change it to the right ones.`),
    ...disputed.map((item) =>
      `Markers gave item ${question.items.indexOf(item) + 1} different points: ${item.disputed.join(" and ")}. Type the right ones.`),
  ];
}

// What has been typed, and is not yet an edit.
function unfinished() {
  const fields = [...document.querySelectorAll(".points")];
  if (fields.some((field, index) => field.value !== String(pointsOf(question, question.items[index])))) {
    return "Press Enter to keep these points";
  }
  const q = data.questions.find((each) => Object.keys(load("drafts/" + each.id) ?? {}).length);
  if (!q) return "";
  const how = "" in load("drafts/" + q.id) ? "press R" : "press its ✎";
  return `A remark is typed and not kept: ${q === question ? how : `go to ${q.title}`}`;
}

function showProgress() {
  const left = data.questions.map((q) => q.answers.filter((answer) => !isDone(q, answer)).length);
  const all = data.questions.reduce((total, q) => total + q.answers.length, 0);
  const done = all - left.reduce((total, count) => total + count);
  $("question").replaceChildren(...data.questions.map((q, i) => new Option(`${q.title} (${left[i]} left)`, i, false, q === question)));
  Object.assign($("bar"), { max: all, value: done });
  $("progress").textContent = done < all ? `${done} of ${all} marked` :
    `All marked. Save the file, then: rbmcourse grade ${data.assignment} --marks FILE`;
  const count = unsaved().length;
  const states = [count && `${count} change(s) not saved to a file: press W`, unfinished()].filter(Boolean);
  $("save").className = states.length ? "unsaved" : "";
  $("save").textContent = states.join(". ") || "Nothing unsaved";
  $("storage").hidden = storageWorks && storageLasts;
  $("storage").className = storageWorks ? "" : "broken";
  $("storage").textContent = storageWorks ?
    "Nothing is stored here from an earlier visit. If this is a private window, it will not keep your marks: press W before you close it." :
    "This browser cannot keep your marks: its storage is full or turned off. Press W before you close or reload the page.";
}
