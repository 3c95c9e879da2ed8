// The keys and the fields, and starting the page.

const leaveField = () => document.querySelector("main").focus();

function go(q, index) {
  question = q;
  place = (index + q.answers.length) % q.answers.length;
  showAnswer();
}

function nextUnmarked() {
  const start = data.questions.indexOf(question);
  for (let step = 0; step < data.questions.length; step++) {
    const q = data.questions[(start + step) % data.questions.length];
    const open = [...q.answers.keys()].filter((index) => !isDone(q, q.answers[index]));
    if (open.length) return go(q, open.find((index) => step === 0 && index > place) ?? open[0]);
  }
}

function openQuestion(index) {
  const q = data.questions[index % data.questions.length];
  go(q, Math.max(0, q.answers.findIndex((answer) => !isDone(q, answer))));
}

function typeIn(field) {
  field.focus();
  field.select();
}

let revising = null;  // The remark in the form, unless it is a new one.

function openRemark(remark) {
  revising = remark;
  $("remark").hidden = false;
  $("remark-remove").hidden = !remark;
  $("remark-keep").textContent = remark ? "Change for everyone" : "Add";
  const { text, points } = load("drafts/" + question.id)?.[remark?.id ?? ""] ?? remark ?? { text: "", points: 0 };
  $("remark-text").value = text;
  $("remark-points").value = points;
  typeIn($("remark-text"));
}

// What is typed in the form waits there, until it is kept or discarded.
function storeDraft(draft) {
  const drafts = { ...load("drafts/" + question.id), [revising?.id ?? ""]: draft };
  store("drafts/" + question.id, Object.fromEntries(Object.entries(drafts).filter(([, each]) => each?.text)));
}

function closeRemark() {
  storeDraft(null);
  $("remark").hidden = true;
  showRubric();
  leaveField();
}

// Points that were being typed are put back, before leaving the field can apply them.
function escape() {
  showMark();
  $("remark").hidden = true;
  leaveField();
}

function stepThroughItems(step) {
  const index = boxes().indexOf(document.activeElement);
  boxes().at((index < 0 ? Math.min(step, 0) : index + step) % boxes().length).focus();
}

function tickAll(items) {
  setMark(question, current(), { ticked: items.map((item) => item.id), free: null, done: true });
  showMark();
}

const actions = {
  Enter: nextUnmarked,
  ArrowLeft: () => go(question, place - 1),
  ArrowRight: () => go(question, place + 1),
  ArrowDown: () => stepThroughItems(1),
  ArrowUp: () => stepThroughItems(-1),
  0: () => tickAll([]),
  a: () => tickAll(question.items.filter((item) => pointsOf(question, item) > 0)),
  q: () => openQuestion(data.questions.indexOf(question) + 1),
  u: () => { const step = undo(); if (step) go(step.q, step.q.answers.indexOf(step.answer)); },
  c: () => $("comment").focus(),
  s: () => typeIn($("score")),
  r: () => openRemark(null),
  i: () => openRemark(null),
  p: () => typeIn(document.querySelector(".points")),
  n: () => { showNames = !showNames; showAnswer(); },
  w: () => { if (document.activeElement.matches(".points")) leaveField(); saveFile(); showProgress(); },
};

function actionFor(event) {
  const inField = event.target.matches("textarea, select, input:not([type=checkbox])");
  const typed = /^Digit\d$/.test(event.code) ? event.code[5] : event.key;  // On AZERTY too, without Shift.
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  if (event.ctrlKey || event.metaKey) return { s: actions.w, z: !inField && actions.u }[key];
  if (key === "Escape") return escape;
  // In the comment, Enter starts a new line. If it left the box, the rest of the sentence would be commands.
  if (inField) return key === "Enter" && event.target !== $("comment") && !event.target.form && leaveField;
  if (event.altKey || (key === "Enter" && event.target.matches("button, summary, a"))) return null;
  const box = boxes()[key - 1];
  return actions[key] ?? (box && (() => box.click()));
}

document.onkeydown = (event) => {
  const action = actionFor(event);
  if (action) { event.preventDefault(); action(); }
};
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => { leaveField(); actions[button.dataset.key](); };
}

$("question").onchange = () => openQuestion(Number($("question").value));
$("comment").oninput = () => { setComment(question, current(), $("comment").value); showMark(); };

// On the way to "15" comes "1". So what is not a score takes back all that was typed.
$("score").oninput = () => {
  const text = $("score").value;
  const free = number(text);
  if (undos.at(-1)?.typing === "score") undo();
  if (free !== null && free >= 0 && free <= question.points) {
    setMark(question, current(), { free, done: true }, "score");
  } else if (text.trim()) {
    refusal = `"${text}" is not counted: a score is a number from 0 to ${question.points}.`;
  } else if (markOf(question, current()).free !== null) {
    setMark(question, current(), { free: null, done: earnsAny(question, markOf(question, current())) }, "score");
  }
  showMark();
};
for (const field of [$("score"), $("comment")]) {
  field.onblur = () => {
    if (undos.length) undos.at(-1).typing = "";
    if (field === $("score")) field.value = markOf(question, current()).free ?? "";
  };
}

$("remark").onsubmit = (event) => {
  event.preventDefault();
  $("remark-points").value ||= "0";
  const remark = { text: $("remark-text").value.trim(), points: possiblePoints($("remark-points")) };
  if (remark.points === null || !remark.text) {
    typeIn($(remark.text ? "remark-points" : "remark-text"));
    return showMark();
  }
  if (revising) {
    reviseRemark(question, current(), revising, remark.text, remark.points);
  } else {
    const chosen = remarkFor(question, remark.text, remark.points);
    const hasIt = markOf(question, current()).remarks.some((given) => sameRemark(given, chosen));
    if (!hasIt) toggleRemark(question, current(), chosen);
  }
  closeRemark();
};
$("remark").oninput = () => { storeDraft({ text: $("remark-text").value, points: $("remark-points").value }); showProgress(); };
$("remark-remove").onclick = () => { reviseRemark(question, current(), revising, "", 0); closeRemark(); };
$("remark-discard").onclick = closeRemark;

for (const id of ["their-code", "their-outputs", "more"]) $(id).ontoggle = showTheRest;
window.onresize = fitToWidth;
window.onstorage = (event) => {  // Another tab is marking too.
  if (!event.key?.startsWith(prefix)) return;
  const key = event.key.slice(prefix.length);
  memory.delete(key);
  load(key);
  if (!/^(edit|remarks)\//.test(key)) return;
  undos.length = 0;
  showRubric();
};
window.onbeforeunload = (event) => {
  leaveField();
  if (unsaved().length && !(storageWorks && storageLasts)) event.preventDefault();
};

data.questions.forEach(adoptSheet);
data.questions.forEach(regroup);
for (const q of data.questions) listRemarks(q, [...q.remarks, ...q.answers.flatMap((answer) => markOf(q, answer).remarks)]);
const [lastId, lastStudent] = load("position" + data.part) ?? [];
const resumed = data.questions.find((q) => q.id === lastId);
const lastPlace = resumed?.answers.findIndex((answer) => answer.students.some((student) => student.id === lastStudent));
if (lastPlace >= 0) go(resumed, lastPlace); else openQuestion(Math.max(0, data.questions.indexOf(resumed)));
