"use strict";
// The marking page. `data` never changes. All that a marker does goes into one `sheet` per question,
// { points, added, marks }, which is written to the browser's storage at every change.
// Only HTML that the grader has rendered and cleaned goes into innerHTML. All else is set as text.

const $ = (id) => document.getElementById(id);
const json = (id) => JSON.parse($(id).textContent);
const data = json("data");
const prefix = `rbmcourse/${data.course}/${data.assignment}/`;
const undos = [];
let question = data.questions[0], place = 0, showNames = false, stored = true;

// ---- Storage

function load(key, otherwise) {
  try { return JSON.parse(localStorage.getItem(prefix + key)) ?? otherwise; } catch { return otherwise; }
}

function store(key, value) {
  try { localStorage.setItem(prefix + key, JSON.stringify(value)); } catch { stored = false; }
}

const marker = load("marker", "#" + Math.random().toString(36).slice(2, 10));
store("marker", marker);

function loadSheets() {
  for (const q of data.questions) q.sheet = load("sheet/" + q.id, { points: [], added: [], marks: {} });
}

function change(edit, typing = false) {
  const last = undos.at(-1);
  if (!(typing && last?.typing && last.question === question && last.place === place)) {
    undos.push({ question, place, typing, before: structuredClone(question.sheet) });
  }
  edit();
  store("sheet/" + question.id, question.sheet);
  showMark();
}

// ---- Marks

function number(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : null;
}

function itemsOf(q) {
  const changed = new Map(q.sheet.points);
  const added = q.sheet.added.filter((item) => !q.items.some((other) => other.text === item.text));
  return [...q.items, ...added].map((item) => ({ ...item, points: changed.get(item.text) ?? item.points }));
}

function sum(q, earned, items = itemsOf(q)) {
  const total = items.filter((item) => earned.includes(item.text)).reduce((n, item) => n + item.points, 0);
  return Number(Math.max(0, Math.min(total, q.points)).toFixed(6));
}

// A marker's own entry, unless the answer has changed, or the gradebook has moved on since it was saved.
function entryOf(q, answer, student) {
  const entry = q.sheet.marks["#" + student.id];
  const outdated = entry?.saved && entry.base !== JSON.stringify(answer.mark);
  return entry?.read === student.read && !outdated ? entry : null;
}

function markOf(q, answer, student = answer.students[0]) {
  const { score, earned, comment, replaces } = answer.mark;
  const byItems = earned.length > 0 && score === sum(q, earned, q.items);
  const given = { earned: score === null ? [] : earned, free: byItems ? null : score, done: score !== null };
  return entryOf(q, answer, student) ?? { ...given, comment, replaces };
}

const scoreOf = (q, mark) => (mark.done ? mark.free ?? sum(q, mark.earned) : null);
const isDone = (q, answer) => answer.students.every((student) => markOf(q, answer, student).done);

// Every entry is dated, so that the grader can tell a marker's later word from their earlier one.
function write(answer, student, mark) {
  const time = "#" + new Date().toISOString(), base = JSON.stringify(answer.mark);
  question.sheet.marks["#" + student.id] = { ...mark, read: student.read, base, time, saved: false };
}

function setMark(values, typing = false) {
  const answer = question.answers[place], mark = { ...markOf(question, answer), ...values };
  change(() => answer.students.forEach((student) => write(answer, student, mark)), typing);
}

function toggle(item) {
  const { earned } = markOf(question, question.answers[place]);
  const others = earned.filter((text) => text !== item.text);
  const scored = item.points !== 0 ? { free: null, done: true } : {};  // A comment alone is not a mark.
  setMark({ earned: others.length < earned.length ? others : [...earned, item.text], ...scored });
}

function* everyone(q) {
  for (const answer of q.answers) for (const student of answer.students) yield [answer, student, markOf(q, answer, student)];
}

function setPoints(item, points) {
  change(() => {
    question.sheet.points.push([item.text, points]);
    for (const [answer, student, mark] of everyone(question)) if (mark.done) write(answer, student, mark);
  });
}

function undo() {
  const last = undos.pop();
  if (!last) return;
  ({ question, place } = last);
  const later = question.sheet.marks;
  question.sheet = last.before;
  for (const [answer, student, mark] of everyone(question)) {  // A saved file may hold what is undone.
    const now = later["#" + student.id];
    if (now && now.time !== mark.time && (mark.time || mark.done)) write(answer, student, mark);
  }
  store("sheet/" + question.id, question.sheet);
  showAnswer();
}

// ---- The file

function* entries() {
  for (const q of data.questions) {
    for (const [, student, mark] of everyone(q)) if (mark.time && (mark.done || mark.comment)) yield [q, student, mark];
  }
}

function saveFile() {
  const cell = (value) => `"${String(value ?? "").replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
  const rows = ["student,question,score,comment,out of,items,assignment,answer,replaces,marker,time"];
  for (const [q, student, mark] of entries()) {
    const items = itemsOf(q).map(({ text, points }) => ({ text, points, earned: mark.earned.includes(text) }));
    const used = mark.free === null || mark.earned.length > 0 ? items : [];
    rows.push([student.id, q.id, scoreOf(q, mark), mark.comment, q.points, JSON.stringify(used), data.assignment,
      "#" + student.read, mark.replaces, marker, mark.time].map(cell).join(","));
    mark.saved = true;
  }
  const file = new Blob(["\ufeff" + rows.join("\r\n") + "\r\n"], { type: "text/csv" });
  make("a", { href: URL.createObjectURL(file), download: `marks-${data.assignment}${data.part}.csv` }).click();
  for (const q of data.questions) store("sheet/" + q.id, q.sheet);
  showMark();
}

// ---- The screen

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function showAnswer() {
  const answer = question.answers[place], [first] = answer.students, count = answer.students.length;
  store("position" + data.part, [question.id, place]);
  const wording = json("shared-" + answer.wording);
  $("asked").innerHTML = wording || question.html;
  $("context").innerHTML = question.context;
  $("model").innerHTML = question.model;
  $("answer").innerHTML = answer.html || "<p><em>Left blank.</em></p>";
  $("figures").replaceChildren(...answer.figures.map((n) => make("img", { src: json("shared-" + n), alt: "Their figure" })));
  for (const id of ["printed", "code"]) $(id).textContent = json("shared-" + first[id]);
  $("more").hidden = !question.context;
  $("printed").hidden = !$("printed").textContent;
  $("their-code").hidden = !$("code").textContent;
  $("place").textContent = `Answer ${place + 1} of ${question.answers.length}` + (count > 1 ? `, from ${count} students` : "");
  $("name").textContent = showNames ? answer.students.map((student) => student.name).join("; ") : "";
  const twins = first.twins.length, who = showNames ? first.twins.join(", ") : `${twins} other student(s)`;
  const warnings = [
    answer.mark.warning,
    wording && "They had an earlier wording of the question, now shown on the left. The model answer and rubric are today's.",
    first.model && `${Math.round(100 * first.model)}% of the wording matches the model answer.`,
    twins && `The same as the answer of ${who}, apart from spacing and case.`,
  ];
  $("warnings").replaceChildren(...warnings.filter(Boolean).map((text) => make("p", {}, text)));
  $("items").replaceChildren(...itemsOf(question).map(itemRow));
  $("new-item").hidden = true;
  document.querySelector("main").scrollTop = 0;
  leaveField();
  showMark();
}

function itemRow(item, index) {
  const box = make("input", { type: "checkbox", onchange: () => toggle(itemsOf(question)[index]) });
  const text = item.html ? make("span", { innerHTML: item.html }) : make("span", {}, item.text);
  const points = make("input", { className: "points", inputMode: "decimal", ariaLabel: `Points of item ${index + 1}` });
  points.onchange = () => (number(points.value) === null ? showMark() : setPoints(item, number(points.value)));
  return make("div", { className: "item" }, make("label", {}, make("kbd", {}, String(index + 1)), box, text), points);
}

function showMark() {
  const mark = markOf(question, question.answers[place]), score = scoreOf(question, mark);
  itemsOf(question).forEach((item, index) => {
    const [box, points] = $("items").children[index]?.querySelectorAll("input") ?? [{}, {}];
    box.checked = mark.earned.includes(item.text);
    points.value = item.points;
  });
  $("total").textContent = score === null ? `Not marked, out of ${question.points}` : `${score} / ${question.points}`;
  if (document.activeElement !== $("score")) $("score").value = mark.free ?? "";
  if (document.activeElement !== $("comment")) $("comment").value = mark.comment;

  const left = data.questions.map((q) => q.answers.filter((answer) => !isDone(q, answer)).length);
  const all = data.questions.reduce((n, q) => n + q.answers.length, 0), done = all - left.reduce((a, b) => a + b);
  $("question").replaceChildren(...data.questions.map((q, i) => new Option(`${q.title} (${left[i]} left)`, i, false, q === question)));
  Object.assign($("bar"), { max: all, value: done });
  $("progress").textContent = done < all ? `${done} of ${all} marked` :
    `All marked. Save the file, then: rbmcourse grade ${data.assignment} --marks FILE`;
  const unsaved = [...entries()].filter(([, , entry]) => !entry.saved).length;
  $("save").className = unsaved || !stored ? "unsaved" : "";
  $("save").textContent = (unsaved ? `${unsaved} mark(s) not saved to a file: press W` : "Nothing unsaved") +
    (stored ? "" : ". This browser keeps nothing, so save before you close it");
}

// ---- The keys

const leaveField = () => document.querySelector("main").focus();

function go(q, index) {
  [question, place] = [q, (index + q.answers.length) % q.answers.length];
  showAnswer();
}

function nextUnmarked(start = data.questions.indexOf(question), from = place + 1) {
  for (let step = 0; step < data.questions.length; step++) {
    const q = data.questions[(start + step) % data.questions.length];
    const open = [...q.answers.keys()].filter((index) => !isDone(q, q.answers[index]));
    if (open.length) return go(q, open.find((index) => step === 0 && index >= from) ?? open[0]);
  }
}

function openQuestion(index) {
  const q = data.questions[index % data.questions.length];
  go(q, Math.max(0, q.answers.findIndex((answer) => !isDone(q, answer))));
}

function newItem(points) {
  Object.assign($("new-item"), { hidden: false }).reset();
  $("new-points").value = points;
  $("new-text").focus();
}

const actions = {
  Enter: () => nextUnmarked(),
  ArrowLeft: () => go(question, place - 1),
  ArrowRight: () => go(question, place + 1),
  0: () => setMark({ earned: [], free: null, done: true }),
  a: () => setMark({ earned: itemsOf(question).filter((i) => i.points > 0).map((i) => i.text), free: null, done: true }),
  q: () => openQuestion(data.questions.indexOf(question) + 1),
  u: undo,
  c: () => $("comment").focus(),
  s: () => { $("score").focus(); $("score").select(); },
  i: () => newItem(""),
  r: () => newItem("0"),
  p: () => { const first = document.querySelector(".points"); first.focus(); first.select(); },
  n: () => { showNames = !showNames; showAnswer(); },
  w: saveFile,
};

document.onkeydown = (event) => {
  const field = event.target.matches("textarea, select, input:not([type=checkbox])");
  let key = /^Digit\d$/.test(event.code) ? event.code[5] : event.key;  // On AZERTY too, without Shift.
  key = key.length === 1 ? key.toLowerCase() : key;
  let action = actions[key] ?? (itemsOf(question)[key - 1] && (() => toggle(itemsOf(question)[key - 1])));
  if (event.ctrlKey || event.metaKey) action = { s: saveFile, z: !field && undo }[key];
  else if (key === "Escape") action = () => { $("new-item").hidden = true; leaveField(); };
  else if (field) action = key === "Enter" && !event.shiftKey && !event.target.form && leaveField;
  else if (event.altKey || (key === "Enter" && event.target.matches("button, summary, a"))) return;
  if (action) { event.preventDefault(); action(); }
};

$("question").onchange = () => openQuestion(Number($("question").value));
$("comment").oninput = () => setMark({ comment: $("comment").value }, true);
$("score").oninput = () => {
  const text = $("score").value, free = number(text), valid = free !== null && free >= 0 && free <= question.points;
  const { earned } = markOf(question, question.answers[place]);
  setMark(valid ? { free, done: true } : { free: null, done: earned.length > 0 }, true);
  if (text && !valid) $("total").textContent = `A score is a number from 0 to ${question.points}`;
};
$("new-item").onsubmit = (event) => {
  event.preventDefault();
  const item = { text: $("new-text").value.trim(), points: number($("new-points").value) };
  if (item.points === null) return $("new-points").focus();
  if (!itemsOf(question).some((other) => other.text === item.text)) change(() => question.sheet.added.push(item));
  toggle(item);
  showAnswer();
};
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => { leaveField(); actions[button.dataset.key](); };
}
window.onstorage = (event) => {  // Another tab is marking too.
  if (!event.key?.startsWith(prefix + "sheet/")) return;
  undos.length = 0;
  loadSheets();
  showAnswer();
};
window.onbeforeunload = (event) => { if (!stored) event.preventDefault(); };

loadSheets();
const [lastId, lastPlace] = load("position" + data.part, []);
const resumed = data.questions.find((q) => q.id === lastId);
if (resumed) go(resumed, lastPlace); else openQuestion(0);
