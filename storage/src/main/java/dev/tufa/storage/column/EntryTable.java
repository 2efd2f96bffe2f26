package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A stripe's entries without their rows. Offsets have gaps where rows were left out.
 *
 * <pre>
 * entries = count endRows shifts clocks notes (entry note)*
 * </pre>
 */
final class EntryTable {
  /** The stripe's rows up to the end of each entry. */
  final LongArrayList endRows = new LongArrayList();

  /** By how much the offsets of each entry's rows are above their numbers in the stripe. */
  final LongArrayList shifts = new LongArrayList();

  final LongArrayList clocks = new LongArrayList();
  final Map<Integer, byte[]> notes = new HashMap<>();

  int size() {
    return clocks.size();
  }

  int firstRow(int entry) {
    return entry == 0 ? 0 : (int) endRows.getLong(entry - 1);
  }

  int rows() {
    return firstRow(size());
  }

  void add(FileEntry entry) {
    int end = rows() + entry.rows().size();
    long shift = entry.firstOffset() - rows();
    if (size() > 0
        && entry.note() == null
        && entry.clock() == clocks.topLong()
        && shift == shifts.topLong()
        && end - firstRow(size() - 1) <= Batch.PREFERRED_ROWS) {
      endRows.set(size() - 1, end);
      return;
    }
    if (entry.note() != null) {
      notes.put(size(), entry.note());
    }
    endRows.add(end);
    shifts.add(shift);
    clocks.add(entry.clock());
  }

  /** By row. */
  long[] offsets() {
    long[] offsets = new long[rows()];
    for (int entry = 0, row = 0; entry < size(); entry++) {
      for (long shift = shifts.getLong(entry), end = endRows.getLong(entry); row < end; row++) {
        offsets[row] = row + shift;
      }
    }
    return offsets;
  }

  Output write() {
    Output out = new Output();
    out.putUnsigned(size());
    for (LongArrayList list : List.of(endRows, shifts, clocks)) {
      new LongCodec().write(list.elements(), size(), out);
    }
    out.putUnsigned(notes.size());
    notes.forEach(
        (entry, note) -> {
          out.putUnsigned(entry);
          out.putSized(note);
        });
    return out;
  }

  static EntryTable read(Input in) {
    EntryTable table = new EntryTable();
    int size = in.count();
    for (LongArrayList list : List.of(table.endRows, table.shifts, table.clocks)) {
      list.addElements(0, LongCodec.read(in, size));
    }
    for (int left = in.count(); left > 0; left--) {
      table.notes.put(in.count(), in.sized());
    }
    return table;
  }
}
