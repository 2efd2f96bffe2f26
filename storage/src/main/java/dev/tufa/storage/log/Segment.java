package dev.tufa.storage.log;

import dev.tufa.storage.column.Replay;
import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The unit in which a log is held and stored: one batch, cut into entries with rising clocks.
 *
 * <pre>
 * body = batchBytes:4 entries:4 (endRow:4 clock:8)* signals:4 (entry:4 signal)* {@link BatchCodec batch}
 * </pre>
 */
final class Segment {
  private static final int SMALL_ROWS = 256;
  private static final int SMALL_BYTES = 32 << 10;
  private static final int COLUMN_OVERHEAD_BYTES = 160;

  final Extent extent;
  final Layout layout;
  private final Batch rows;
  private final int[] ends;
  private final long[] clocks;
  private final Map<Integer, Signal> signals;
  private final @Nullable Gaps gaps;

  /** Where rows have been purged: the offset of each row that is left, and each entry's end. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Gaps(long[] offsets, long[] endOffsets) {}

  /** Whether the storage has this very segment. */
  volatile boolean saved;

  /** The next one, if it was decoded together with this one. */
  volatile @Nullable Segment following;

  Segment(Extent extent, Layout layout, Batch rows, @Nullable Signal signal) {
    this(
        extent,
        layout,
        rows,
        new int[] {rows.size()},
        new long[] {extent.end().clock()},
        signal == null ? Map.of() : Map.of(0, signal),
        null);
  }

  private Segment(
      Extent extent,
      Layout layout,
      Batch rows,
      int[] ends,
      long[] clocks,
      Map<Integer, Signal> signals,
      @Nullable Gaps gaps) {
    this.gaps = gaps;
    this.layout = layout;
    this.extent = extent;
    this.rows = rows;
    this.ends = ends;
    this.clocks = clocks;
    this.signals = signals;
  }

  /** The same entries with the columns of another version. */
  Segment as(Layout wanted) {
    if (wanted.equals(layout)) {
      return this;
    }
    Segment converted =
        new Segment(extent, wanted, wanted.convert(rows, layout), ends, clocks, signals, gaps);
    converted.following = following;
    return converted;
  }

  /** Whether it costs more to keep apart than to merge with its neighbours. */
  boolean isSmall() {
    return rows.size() < SMALL_ROWS && ends.length < SMALL_ROWS && extent.bytes() < SMALL_BYTES;
  }

  long memoryBytes() {
    long offsetBytes = gaps == null ? 0 : 8L * (rows.size() + ends.length);
    return extent.bytes()
        + COLUMN_OVERHEAD_BYTES * (rows.width() + 2L)
        + 12L * ends.length
        + offsetBytes;
  }

  /** The entry that follows a position inside this segment, cut off at {@code endOffset}. */
  LogEntry entryAfter(LogPosition position, long endOffset) {
    long first = extent.start().offset();
    int low = 0;
    int high = ends.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (position.isBefore(new LogPosition(endOffset(middle), clocks[middle]))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return between(
        Math.max(position.offset(), first),
        Math.min(endOffset, endOffset(low)),
        clocks[low],
        clocks[low] > position.clock() ? signals.get(low) : null);
  }

  private long endOffset(int entry) {
    return gaps == null ? extent.start().offset() + ends[entry] : gaps.endOffsets[entry];
  }

  private int rowsBefore(long offset) {
    return gaps == null
        ? (int) (offset - extent.start().offset())
        : countBelow(gaps.offsets, offset);
  }

  private static int countBelow(long[] offsets, long offset) {
    return LogFiles.countWhile(offsets.length, row -> offsets[row] < offset);
  }

  /** The rows between two offsets. Text keeps its dictionary, so nothing is hashed again. */
  LogEntry between(long fromOffset, long toOffset, long clock, @Nullable Signal signal) {
    int from = rowsBefore(fromOffset);
    int to = rowsBefore(toOffset);
    long[] offsets =
        gaps == null || to - from == toOffset - fromOffset
            ? null
            : Arrays.copyOfRange(gaps.offsets, from, to);
    return new LogEntry(fromOffset, toOffset, clock, slice(rows, from, to), offsets, signal);
  }

  /** How many of its offsets from this one on have no row. */
  long gapsFrom(long offset) {
    long from = Math.max(offset, extent.start().offset());
    return gaps == null ? 0 : extent.end().offset() - from - (rows.size() - rowsBefore(from));
  }

  /** For a log in memory. The result is neither saved nor merged. */
  Segment without(OffsetSet purged) {
    LogEntry left =
        between(extent.start().offset(), extent.end().offset(), 0, null).without(purged);
    if (left.rows().size() == rows.size()) {
      return this;
    }
    Gaps next = new Gaps(Objects.requireNonNull(left.offsets()), new long[ends.length]);
    Arrays.setAll(next.endOffsets, this::endOffset);
    long bytes = extent.bytes() * left.rows().size() / rows.size();
    return new Segment(
        new Extent(extent.start(), extent.end(), extent.minTime(), extent.maxTime(), bytes),
        layout,
        left.rows().sealedCopy(),
        Arrays.stream(next.endOffsets).mapToInt(end -> countBelow(next.offsets, end)).toArray(),
        clocks,
        signals,
        next);
  }

  static Batch slice(Batch rows, int from, int to) {
    if (from == 0) {
      return rows.head(to);
    }
    Vector[] columns = new Vector[rows.width()];
    for (int i = 0; i < columns.length; i++) {
      Vector column = rows.column(i);
      columns[i] =
          column instanceof TextVector text
              ? new TextVector(new int[0], text.dictionary)
              : column.blank();
      columns[i].copy(column, from, 0, to - from);
    }
    return new Batch(columns, to - from);
  }

  /** Joins consecutive segments, and their entries of equal clock. */
  static Segment merge(List<Segment> parts) {
    Layout layout = parts.get(0).layout;
    Schema schema = layout.schema();
    Extent extent = parts.stream().map(p -> p.extent).reduce(Extent::followedBy).orElseThrow();
    int size = (int) (extent.end().offset() - extent.start().offset());
    Vector[] columns = new Vector[schema.size()];
    Arrays.setAll(columns, i -> Vector.of(schema.type(i), size));
    IntArrayList ends = new IntArrayList();
    LongArrayList clocks = new LongArrayList();
    Map<Integer, Signal> signals = new HashMap<>();
    int at = 0;
    for (Segment part : parts) {
      for (int i = 0; i < columns.length; i++) {
        columns[i].copy(part.rows.column(i), 0, at, part.rows.size());
      }
      for (int entry = 0; entry < part.ends.length; entry++) {
        if (!clocks.isEmpty() && clocks.topLong() == part.clocks[entry]) {
          ends.popInt();
        } else {
          clocks.add(part.clocks[entry]);
        }
        ends.add(at + part.ends[entry]);
        Signal signal = part.signals.get(entry);
        if (signal != null) {
          signals.put(ends.size() - 1, signal);
        }
      }
      at += part.rows.size();
    }
    for (Vector column : columns) {
      if (column instanceof TextVector text) {
        text.dictionary.seal();
      }
    }
    return new Segment(
        extent,
        layout,
        new Batch(columns, size),
        ends.toIntArray(),
        clocks.toLongArray(),
        Map.copyOf(signals),
        null);
  }

  void save(Transaction transaction, long logId) {
    transaction.putBlob(logId, extent.end().key(), extent::write, () -> encode(layout.schema()));
  }

  private byte[] encode(Schema schema) {
    byte[] entries =
        ValueCodec.toBytes(
            out -> {
              out.writeInt(ends.length);
              for (int i = 0; i < ends.length; i++) {
                out.writeInt(ends[i]);
                out.writeLong(clocks[i]);
              }
              out.writeInt(signals.size());
              for (Map.Entry<Integer, Signal> signal : signals.entrySet()) {
                out.writeInt(signal.getKey());
                signal.getValue().write(out);
              }
            });
    int batchAt = Integer.BYTES + entries.length;
    byte[] body = BatchCodec.encode(schema, rows, batchAt);
    return ByteBuffer.wrap(body).putInt(body.length - batchAt).put(entries).array();
  }

  /** Cuts a stripe of a column file into segments. Each has the times of the whole stripe. */
  static List<Segment> decode(Layout layout, Replay stripe, Extent whole) {
    IntArrayList firsts = IntArrayList.of(0);
    for (int entry = 1; entry < stripe.entryCount(); entry++) {
      if (stripe.firstRow(entry + 1) - stripe.firstRow(firsts.topInt()) > Batch.PREFERRED_ROWS) {
        firsts.add(entry);
      }
    }
    firsts.add(stripe.entryCount());
    List<Batch> batches = stripe.rows(firsts.intStream().map(stripe::firstRow).toArray());
    Segment[] segments = new Segment[batches.size()];
    for (int i = segments.length - 1; i >= 0; i--) {
      segments[i] =
          of(layout, stripe, firsts.getInt(i), firsts.getInt(i + 1), batches.get(i), whole);
      segments[i].following = i + 1 < segments.length ? segments[i + 1] : null;
    }
    return List.of(segments);
  }

  private static Segment of(
      Layout layout, Replay stripe, int from, int to, Batch rows, Extent whole) {
    IntArrayList ends = new IntArrayList();
    LongArrayList endOffsets = new LongArrayList();
    LongArrayList clocks = new LongArrayList();
    Map<Integer, Signal> signals = new HashMap<>();
    for (int entry = from; entry < to; entry++) {
      long clock = stripe.clock(entry);
      byte[] note = stripe.note(entry);
      if (note != null) {
        signals.put(clocks.size(), Records.parse(note, in -> Signal.read(in, clock)));
      } else if (!clocks.isEmpty() && clocks.topLong() == clock) {
        ends.popInt(); // A gap has cut the entry in two.
        endOffsets.popLong();
        clocks.popLong();
      }
      ends.add(stripe.firstRow(entry + 1) - stripe.firstRow(from));
      endOffsets.add(stripe.endOffset(entry));
      clocks.add(clock);
    }
    LogPosition start = from == 0 ? whole.start() : LogPosition.after(stripe, from - 1);
    Extent extent =
        new Extent(start, LogPosition.after(stripe, to - 1), whole.minTime(), whole.maxTime(), 0);
    Gaps gaps =
        extent.end().offset() - start.offset() == rows.size()
            ? null
            : new Gaps(stripe.offsets(from, to), endOffsets.toLongArray());
    return new Segment(
        extent, layout, rows, ends.toIntArray(), clocks.toLongArray(), signals, gaps);
  }

  static Segment decode(Layouts layouts, Blob blob) {
    Extent extent = Extent.of(blob);
    Layout layout = layouts.at(extent.end());
    byte[] body = blob.body();
    return Records.parse(
        body,
        in -> {
          int batchBytes = in.readInt();
          int entries = in.readInt();
          Records.require(entries > 0 && entries < body.length);
          int[] ends = new int[entries];
          long[] clocks = new long[ends.length];
          for (int i = 0; i < ends.length; i++) {
            ends[i] = in.readInt();
            clocks[i] = in.readLong();
            Records.require(
                i == 0 ? ends[i] >= 0 : ends[i] >= ends[i - 1] && clocks[i] > clocks[i - 1]);
          }
          Map<Integer, Signal> signals = new HashMap<>();
          for (int i = in.readInt(); i > 0; i--) {
            int entry = in.readInt();
            Records.require(entry >= 0 && entry < entries);
            signals.put(entry, Signal.read(in, clocks[entry]));
          }
          Batch rows =
              BatchCodec.decode(layout.schema(), body, body.length - batchBytes, batchBytes);

          LogPosition end =
              new LogPosition(extent.start().offset() + rows.size(), clocks[entries - 1]);
          Records.require(ends[entries - 1] == rows.size() && extent.end().equals(end));
          return new Segment(extent, layout, rows, ends, clocks, signals, null);
        });
  }
}
