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
  for (const answer of q.answers) {
    for (const student of answer.students) {
      const entry = sheet.marks["#" + student.id];
      const imported = answer.mark.imported.some((stamp) => stamp.endsWith(`${marker} ${entry?.time}`));
      if (!entry || imported) continue;
      const ticks = listed
        .map((old) => ({ id: old.id ?? "", text: old.text, points: pointsThen(old), earned: entry.earned.includes(old.text) }))
        .filter((tick) => tick.earned || (tick.id && entry.free === null));
      const sum = ticks.reduce((total, tick) => total + tick.earned * tick.points, 0);
      const score = entry.done ? entry.free ?? rounded(Math.max(0, Math.min(sum, q.points))) : null;
      const seen = { replaces: entry.replaces };
      if (entry.done) write(slot(q, "mark", student.id, entry.read, seen), { score, isFree: entry.free !== null, ticks }, entry.time);
      if (entry.comment) write(slot(q, "comment", student.id, entry.read, seen), { text: entry.comment, score }, entry.time);
    }
  }
  if (storageWorks) store("sheet/" + q.id, null);
}
