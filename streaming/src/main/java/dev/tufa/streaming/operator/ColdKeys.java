package dev.tufa.streaming.operator;

import dev.tufa.streaming.memory.MappedFile;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keys and their states in temporary files, found by key or by deadline. Snapshots hold them too,
 * so the files need not outlive the process. Not thread-safe.
 *
 * <p>Records are appended: {@code deadline:8 hash:8 (stateLength:32 keyLength:29 flags:3 bits) key
 * state}, padded to a multiple of 8. Records that follow each other in {@link #DUE_ORDER} make a
 * stretch, and all that the heap holds is one cursor for each stretch.
 */
final class ColdKeys implements AutoCloseable {
  /** Among keys with one deadline it is arbitrary, but the same in every run. */
  static final Comparator<Due> DUE_ORDER =
      (a, b) ->
          a.deadline() != b.deadline()
              ? Long.compare(a.deadline(), b.deadline())
              : Long.compare(a.hash(), b.hash());

  private static final int HASH = 8;
  private static final int LENGTHS = 16;
  private static final int HEADER_BYTES = 24;
  private static final int PRESENT = 1;
  private static final int CHANGED = 2;
  private static final int SAVED = 4;

  /** A key's place in {@link #DUE_ORDER}. */
  interface Due {
    long deadline();

    long hash();
  }

  /**
   * One key.
   *
   * @param isChanged whether the last snapshot lacks this state
   * @param isSaved whether any snapshot may have the key
   */
  record Entry(
      byte[] key, byte[] state, long deadline, long hash, boolean isChanged, boolean isSaved)
      implements Due {}

  /** The first record of a stretch that has not been passed, and the stretch's end. */
  private static final class Cursor implements Due {
    long position;
    long end;
    long deadline;
    long hash;

    @Override
    public long deadline() {
      return deadline;
    }

    @Override
    public long hash() {
      return hash;
    }
  }

  private final Supplier<MappedFile> files;
  private final MappedFile records;
  private final ColdIndex index;
  private final PriorityQueue<Cursor> cursors = new PriorityQueue<>(DUE_ORDER);
  private @Nullable Cursor lastStretch;
  private @Nullable Entry last;
  private long end;
  private long presentBytes;

  /** The records before this have been in a snapshot, whatever their flags say. */
  private long drainedTo;

  ColdKeys(Supplier<MappedFile> files) {
    this.files = files;
    records = files.get();
    index = new ColdIndex(files);
  }

  /** FNV-1a, with its bits mixed. */
  static long hash(byte[] key) {
    long hash = 0xcbf29ce484222325L;
    for (byte each : key) {
      hash = (hash ^ (each & 0xff)) * 0x100000001b3L;
    }
    return HashCommon.murmurHash3(hash);
  }

  long size() {
    return index.size();
  }

  /** The key must not be here. If the disk refuses it, nothing has changed. */
  void add(Entry entry) {
    long lengths =
        (long) entry.state.length << 32
            | (long) entry.key.length << 3
            | (PRESENT | (entry.isChanged ? CHANGED : 0) | (entry.isSaved ? SAVED : 0));
    long bytes = bytesOf(lengths);
    records.growTo(end + bytes);
    index.add(entry.hash, end);
    records.putLong(end, entry.deadline);
    records.putLong(end + HASH, entry.hash);
    records.putLong(end + LENGTHS, lengths);
    records.put(end + HEADER_BYTES, entry.key);
    records.put(end + HEADER_BYTES + entry.key.length, entry.state);
    if (entry.deadline != Long.MAX_VALUE) {
      stretchFor(entry).end = end + bytes;
    }
    last = entry;
    end += bytes;
    presentBytes += bytes;
  }

  private Cursor stretchFor(Entry entry) {
    Cursor stretch = lastStretch;
    if (stretch == null
        || last == null
        || stretch.position == stretch.end
        || DUE_ORDER.compare(last, entry) > 0) {
      stretch = new Cursor();
      queue(stretch, end);
      lastStretch = stretch;
    }
    return stretch;
  }

  private void queue(Cursor cursor, long position) {
    cursor.position = position;
    cursor.deadline = records.getLong(position);
    cursor.hash = records.getLong(position + HASH);
    cursors.add(cursor);
  }

  private static int keyLength(long lengths) {
    return (int) lengths >>> 3;
  }

  private static long bytesOf(long lengths) {
    return (HEADER_BYTES + keyLength(lengths) + (lengths >>> 32) + 7) & -8;
  }

  private long after(long position) {
    return position + bytesOf(records.getLong(position + LENGTHS));
  }

  private boolean isPresent(long position) {
    return (records.getLong(position + LENGTHS) & PRESENT) != 0;
  }

  private byte[] keyAt(long position) {
    return records.get(position + HEADER_BYTES, keyLength(records.getLong(position + LENGTHS)));
  }

  private Entry entryAt(long position) {
    long lengths = records.getLong(position + LENGTHS);
    boolean isDrained = position < drainedTo;
    return new Entry(
        keyAt(position),
        records.get(position + HEADER_BYTES + keyLength(lengths), (int) (lengths >>> 32)),
        records.getLong(position),
        records.getLong(position + HASH),
        !isDrained && (lengths & CHANGED) != 0,
        isDrained || (lengths & SAVED) != 0);
  }

  /** Removes a key, and returns it if it was here. */
  @Nullable Entry take(byte[] key) {
    long position = index.remove(hash(key), found -> Arrays.equals(key, keyAt(found)));
    if (position == ColdIndex.ABSENT) {
      return null;
    }
    long lengths = records.getLong(position + LENGTHS);
    records.putLong(position + LENGTHS, lengths & ~PRESENT);
    presentBytes -= bytesOf(lengths);
    return entryAt(position);
  }

  /** No key's deadline is earlier than this. */
  long nextDeadline() {
    return cursors.isEmpty() ? Long.MAX_VALUE : cursors.element().deadline;
  }

  /** Removes and returns the first key in {@link #DUE_ORDER}, if its deadline has come. */
  @Nullable Entry takeDue(long clock) {
    while (!cursors.isEmpty() && nextDeadline() <= clock) {
      Cursor cursor = cursors.remove();
      long position = cursor.position;
      cursor.position = after(position);
      if (cursor.position < cursor.end) {
        queue(cursor, cursor.position);
      }
      if (isPresent(position)) {
        return take(keyAt(position));
      }
    }
    return null;
  }

  /** The visitor may take keys and add keys. It does not see those that it adds. */
  void forEach(Consumer<Entry> visitor) {
    forEachFrom(0, visitor);
  }

  private void forEachFrom(long first, Consumer<Entry> visitor) {
    for (long position = first, limit = end; position < limit; position = after(position)) {
      if (isPresent(position)) {
        visitor.accept(entryAt(position));
      }
    }
  }

  /** Hands over all keys, or those that the last snapshot lacks. */
  void drain(boolean all, KeyedState.ChangeSink sink) {
    forEachFrom(
        all ? 0 : drainedTo,
        entry -> {
          if (all || entry.isChanged) {
            sink.accept(entry.key, entry.state);
          }
        });
    drainedTo = end;
  }

  /** This; or, once most of the file is keys that were taken, a copy that takes its place. */
  ColdKeys compacted() {
    if (end <= 2 * presentBytes + MappedFile.PIECE_BYTES) {
      return this;
    }
    ColdKeys copy = new ColdKeys(files);
    ColdKeys spare = copy;
    try {
      forEach(copy::add);
      spare = this;
      return copy;
    } finally {
      spare.close();
    }
  }

  @Override
  public void close() {
    records.close();
    index.close();
  }
}
