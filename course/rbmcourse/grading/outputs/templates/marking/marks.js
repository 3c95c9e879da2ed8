// What a marker can do. A mark is { ticked, remarks, free, done }: `free` is a score that overrides the sum.

const undos = [];
const rounded = (points) => Number(points.toFixed(6));
const scaled = (points, edit, q) => rounded(edit.outOf ? (points * q.points) / edit.outOf : points);
const sameRemark = (a, b) => a.id === b.id;
// As edits.py makes it, in with_id.
const remarkId = (text, points, outOf) => `${Math.floor((1000 * points) / (outOf || 1) + 1000.5)}-${text.replace(/[:\s]/g, "_")}`;

function number(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? rounded(Number(plain)) : null;
}

// ---- Reading

function pointsOf(q, item) {
  const edit = ownEdit(itemSlot(q, item));
  return edit ? scaled(edit.score, edit, q) : item.points;
}

function earned(q, mark) {
  const items = q.items.filter((item) => mark.ticked.includes(item.id));
  return [...items.map((item) => pointsOf(q, item)), ...mark.remarks.map((remark) => remark.points)];
}

function scoreOf(q, mark) {
  const sum = earned(q, mark).reduce((total, points) => total + points, 0);
  return mark.done ? mark.free ?? rounded(Math.max(0, Math.min(sum, q.points))) : null;
}

// With its latest words and points. One that has been removed has no text.
function revised(q, remark) {
  const edit = ownEdit(remarkSlot(q, remark.id));
  const { text, points } = edit ? { text: edit.text, points: scaled(edit.score, edit, q) } : q.revised[remark.id] ?? remark;
  return { id: remark.id, text, points };
}

function markAsGiven(q, answer, student) {
  const edit = ownEdit(studentSlot(q, "mark", answer, student));
  if (!edit) {
    const { score, byRubric, ticked, remarks } = answer.mark;
    return { ticked, remarks, free: byRubric ? null : score, done: score !== null };
  }
  const ticks = edit.ticks.filter((tick) => tick.earned);
  const asRemark = ({ remark, text, points }) =>
    ({ id: remark ?? remarkId(text, points, edit.outOf), text, points: scaled(points, edit, q) });
  return {
    ticked: ticks.filter((tick) => tick.id).map((tick) => tick.id),
    remarks: ticks.filter((tick) => !tick.id).map(asRemark),
    free: edit.isFree ? scaled(edit.score, edit, q) : null,
    done: edit.score !== null,
  };
}

// A mark that rested on a remark alone goes when that remark is removed.
function markOf(q, answer, student = answer.students[0]) {
  const given = markAsGiven(q, answer, student);
  const mark = { ...given, remarks: given.remarks.map((remark) => revised(q, remark)).filter((remark) => remark.text) };
  const lostPoints = given.remarks.some((remark) => remark.points > 0 && !revised(q, remark).text);
  return { ...mark, done: given.done && !(given.free === null && lostPoints && !earnsAny(q, mark)) };
}

function commentOf(q, answer, student = answer.students[0]) {
  return ownEdit(studentSlot(q, "comment", answer, student))?.text ?? answer.mark.comment;
}

// Whether the table has a word on this that the marker had not seen when they gave their own.
function isOvertaken(q, field, answer) {
  const edit = ownEdit(studentSlot(q, field, answer, answer.students[0]));
  const others = answer.mark.inForce[field].filter((other) => other.marker !== marker);
  const namesScores = /^\d/.test(edit?.replaces);  // As the page of format 2 did.
  return Boolean(edit) && !namesScores && others.some((other) => !edit.replaces.includes(other.id));
}

// Students with one answer are marked together, unless this browser has already marked them apart.
function regroup(q) {
  q.answers = q.answers.flatMap((answer) => {
    const groups = new Map();
    for (const student of answer.students) {
      const given = JSON.stringify([markOf(q, answer, student), commentOf(q, answer, student)]);
      groups.set(given, [...(groups.get(given) ?? []), student]);
    }
    return [...groups.values()].map((students) => ({ ...answer, students }));
  });
}

// The browser keeps the list, and new remarks go at its end, so a key keeps its meaning from page to page.
function listRemarks(q, more) {
  const listed = [...(load("remarks/" + q.id) ?? [])];
  for (const remark of more) {
    if (!listed.some((other) => sameRemark(other, remark))) listed.push({ ...remark, outOf: q.points });
  }
  store("remarks/" + q.id, listed);
}

function remarksOf(q) {
  const listed = (load("remarks/" + q.id) ?? []).map((remark) => ({ ...remark, points: scaled(remark.points, remark, q) }));
  return listed.map((remark) => revised(q, remark)).filter((remark) => remark.text);
}

// The listed remark with these words and points, or else a new one.
function remarkFor(q, text, points) {
  const listed = remarksOf(q).find((remark) => remark.text === text && remark.points === points);
  let id = remarkId(text, points, q.points);
  while (q.revised[id] || load("remarks/" + q.id).some((remark) => remark.id === id)) id += "+";
  return listed ?? { id, text, points };
}

// ---- Changing

function asEdit(q, mark) {
  const byRubric = mark.done && mark.free === null;
  const items = q.items.map((item) => ({ id: item.id, text: "", points: pointsOf(q, item), earned: mark.ticked.includes(item.id) }));
  const remarks = mark.remarks.map(({ id, text, points }) => ({ id: "", remark: id, text, points, earned: true }));
  const ticks = [...items.filter((tick) => byRubric || tick.earned), ...remarks];
  return { score: scoreOf(q, mark), isFree: mark.free !== null, ticks };
}

function markChanges(q, answer, mark) {
  return answer.students.map((student) => ({
    slot: studentSlot(q, "mark", answer, student),
    from: asEdit(q, markOf(q, answer, student)),
    to: asEdit(q, mark),
  }));
}

// One step to undo. Keystrokes in one field count as one, by `typing`.
function apply(q, answer, changes, typing = "") {
  const last = undos.at(-1);
  if (!(typing && last?.typing === typing && last.answer === answer)) {
    const before = changes.map((change) => ({ ...change, stored: load(change.slot.key) }));
    undos.push({ q, answer, typing, before, remarks: load("remarks/" + q.id) });
  }
  const time = nextTime();
  for (const change of changes) write(change.slot, change.to, time);
}

// A saved file may hold what is undone. Then only a later edit can take it back.
function undo() {
  const step = undos.pop();
  if (!step) return null;
  const time = nextTime();
  for (const { slot, from, stored } of step.before) {
    if (load(slot.key)?.everSaved) write(slot, from, time);
    else store(slot.key, stored);
  }
  store("remarks/" + step.q.id, step.remarks);
  return step;
}

function setMark(q, answer, values, typing = "") {
  apply(q, answer, markChanges(q, answer, { ...markOf(q, answer), ...values }), typing);
}

function setComment(q, answer, text) {
  const changes = answer.students.map((student) => ({
    slot: studentSlot(q, "comment", answer, student),
    from: { text: commentOf(q, answer, student) },
    to: { text },
  }));
  apply(q, answer, changes, "comment");
}

function setPoints(q, answer, item, points) {
  apply(q, answer, [{ slot: itemSlot(q, item), from: { score: pointsOf(q, item) }, to: { score: points } }]);
}

// To give something that earns points is to mark the answer, and to take the last such thing back is to unmark it.
const earnsAny = (q, mark) => earned(q, mark).some((points) => points > 0);

function toggleItem(q, answer, item) {
  const mark = markOf(q, answer);
  const others = mark.ticked.filter((id) => id !== item.id);
  const ticked = others.length < mark.ticked.length ? others : [...others, item.id];
  const scoring = pointsOf(q, item) > 0 ? { free: null, done: earnsAny(q, { ...mark, ticked }) } : {};
  setMark(q, answer, { ticked, ...scoring });
}

function toggleRemark(q, answer, remark) {
  const mark = markOf(q, answer);
  const others = mark.remarks.filter((other) => !sameRemark(other, remark));
  const remarks = others.length < mark.remarks.length ? others : [...others, remark];
  const scoring = remark.points > 0 && mark.free === null ? { done: earnsAny(q, { ...mark, remarks }) } : {};
  setMark(q, answer, { remarks, ...scoring });
  listRemarks(q, [remark]);
}

// For everyone who has it, and with no change to their marks. With no text, it is removed.
function reviseRemark(q, answer, remark, text, points) {
  const from = { text: remark.text, score: remark.points };
  apply(q, answer, [{ slot: remarkSlot(q, remark.id), from, to: { text, score: points } }]);
}
