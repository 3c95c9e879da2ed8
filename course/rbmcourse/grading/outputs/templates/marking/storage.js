"use strict";
// The page shows the gradebook's table as it was, in `data`, and over it this browser's own edits.
// Of those it keeps the latest for each question, field and student. Each is a row of the file that W saves.

const $ = (id) => document.getElementById(id);
const json = (id) => JSON.parse($(id).textContent);
const data = json("data");
const prefix = `rbmcourse/${data.course}/${data.assignment}/`;
const BYTES_PER_MARK = 500;
const memory = new Map();  // It serves even where the browser stores nothing.
let storageWorks = true;

function load(key) {
  if (!memory.has(key)) {
    try { memory.set(key, JSON.parse(localStorage.getItem(prefix + key))); } catch { memory.set(key, null); }
  }
  return memory.get(key);
}

function store(key, value) {
  memory.set(key, value);
  try {
    if (value === null) localStorage.removeItem(prefix + key);
    else localStorage.setItem(prefix + key, JSON.stringify(value));
  } catch {
    storageWorks = false;
  }
}

// A page cannot tell a private window. It can tell that nothing has lasted from an earlier visit.
function storageHasLasted() {
  try {
    if (!load("marker")) sessionStorage.setItem(prefix + "new", "yes");
    return !sessionStorage.getItem(prefix + "new");
  } catch {
    return false;
  }
}

function tryStorage() {
  const students = data.questions.flatMap((q) => q.answers.flatMap((answer) => answer.students));
  const toCome = students.length * BYTES_PER_MARK;
  store("trial", "x".repeat(toCome));
  store("trial", null);
}

const storageLasts = storageHasLasted();
const marker = load("marker") ?? "#" + Math.random().toString(36).slice(2, 10);
store("marker", marker);
try {
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) load(key.slice(prefix.length));
} catch {
  storageWorks = false;
}
tryStorage();

// ---- Edits

// A slot is what one edit sets. `table` is what the page was given for it: an answer's mark, or an item.
function slot(q, field, student, answer, table) {
  return { q, field, student, answer, table, key: `edit/${JSON.stringify([q.id, field, student || answer])}` };
}

const studentSlot = (q, field, answer, student) => slot(q, field, student.id, student.read, answer.mark);
const itemSlot = (q, item) => slot(q, "points", "", item.version, item);
const remarkSlot = (q, id) => slot(q, "remark", "", id, q.revised[id] ?? { replaces: "", imported: [] });

// All of this browser's edits, even those that were made on another page of this assignment.
const editKeys = () => [...memory.keys()].filter((key) => key.startsWith("edit/") && load(key));

// Unless the table already holds it, or it is about another version of the answer or of the question.
function ownEdit({ q, field, answer, table, key }) {
  const edit = load(key);
  if (!edit || table.imported.includes(`${field} ${marker} ${edit.time}`)) return null;
  const [read, wording] = edit.answer.split(":");
  return read === answer.split(":")[0] && (!wording || q.wordings.includes(wording)) ? edit : null;
}

// Later than the last one, even if the clock has been set back.
function nextTime() {
  store("clock", Math.max(Date.now(), (load("clock") ?? 0) + 1));
  return "#" + new Date(load("clock")).toISOString();
}

// An edit replaces only what the screen showed. An earlier edit of one's own hides the table's word,
// except that another's score is shown in a warning.
function write(slot, value, time) {
  const { q, field, answer, table, key } = slot;
  const last = load(key);
  const shown = field === "mark" || !ownEdit(slot) ? table.replaces : "";
  const seen = new Set(`${last?.replaces ?? ""} ${shown}`.split(" ").filter(Boolean));
  const everSaved = Boolean(last?.everSaved);
  store(key, { ...value, outOf: q.points, answer, replaces: [...seen].join(" "), time, saved: false, everSaved });
}

const unsaved = () => editKeys().filter((key) => load(key).saved === false);

// ---- The file

function csvCell(value) {
  const text = typeof value === "number" ? String(value) : (value ?? "").replace(/^(?=\s*[=+\-@])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function saveFile() {
  const rows = ["student,question,field,score,comment,out of,items,assignment,answer,replaces,marker,time"];
  for (const key of editKeys().sort()) {
    const edit = load(key);
    const [questionId, field, about] = JSON.parse(key.slice("edit/".length));
    const student = ["mark", "comment"].includes(field) ? about : "";
    const said = [student, questionId, field, edit.score, edit.text, edit.outOf, JSON.stringify(edit.ticks ?? [])];
    const occasion = [data.assignment, "#" + edit.answer, edit.replaces, marker, edit.time];
    rows.push([...said, ...occasion].map(csvCell).join(","));
    store(key, { ...edit, saved: true, everSaved: true });
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(["\ufeff" + rows.join("\r\n") + "\r\n"], { type: "text/csv" }));
  link.download = `marks-${data.assignment}${data.part}.csv`;
  link.click();
}
