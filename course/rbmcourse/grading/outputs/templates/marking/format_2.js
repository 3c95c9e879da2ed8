// The page of format 2 kept a sheet for each question: { points, added, marks }, with items known by their text.
// What it holds becomes edits. They keep their times, so the table still knows those that were imported.

function adoptSheet(q) {
  const sheet = load("sheet/" + q.id);
  if (!sheet) return;
  const changed = new Map(sheet.points);
  const listed = [...q.items, ...sheet.added.filter((added) => !q.items.some((item) => item.text === added.text))];
  const pointsThen = (entry) => changed.get(entry.text) ?? entry.points;

  const entries = Object.values(sheet.marks);
  for (const item of q.items) {
    const moved = pointsThen(item) !== item.points && !item.replaces;
    if (moved && entries.some((entry) => !entry.saved)) write(itemSlot(q, item), { score: pointsThen(item) }, nextTime());
  }
  const imported = q.answers.flatMap((answer) => answer.mark.imported);
  const students = q.answers.flatMap((answer) => answer.students);
  for (const [key, entry] of Object.entries(sheet.marks)) {
    if (imported.some((stamp) => stamp.endsWith(`${marker} ${entry.time}`))) continue;
    const ticks = listed
      .map((old) => ({ id: old.id ?? "", text: old.text, points: pointsThen(old), earned: entry.earned.includes(old.text) }))
      .filter((tick) => tick.earned || (tick.id && entry.free === null));
    const sum = ticks.reduce((total, tick) => total + tick.earned * tick.points, 0);
    const score = entry.done ? entry.free ?? rounded(Math.max(0, Math.min(sum, q.points))) : null;
    const values = {
      mark: entry.done && { score, isFree: entry.free !== null, ticks },
      comment: entry.comment && { text: entry.comment, score },
    };

    // That page knew students by their ids, and this one does not. So a mark is placed by the answer that was read.
    // Where that leaves a doubt, it keeps its id: it goes into the file, and shows once that has been imported.
    const alike = entries.filter((other) => other.read === entry.read);
    const authors = students.filter((student) => student.read.split(":")[0] === entry.read.split(":")[0]);
    const isClear = authors.length === alike.length && alike.every((other) => other.time === entry.time);
    const student = isClear ? authors[alike.indexOf(entry)].id : key.slice(1);
    for (const [field, value] of Object.entries(values)) {
      if (!value) continue;
      write(slot(q, field, student, entry.read, { replaces: entry.replaces, imported: [] }), value, entry.time);
    }
  }
  if (storageWorks) store("sheet/" + q.id, null);
}
