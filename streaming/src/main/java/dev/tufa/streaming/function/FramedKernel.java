package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.FrameLimit;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Keeps the rows of one key's frame side by side, works out each new row's frame, and has a {@link
 * Slider} follow. Amortised O(1) per row, and O(frame) space however long a run is.
 */
final class FramedKernel implements Kernel {
  private static final int MIN_CHUNK_ROWS = 64;
  private static final int MIN_CAPACITY = 4;
  private static final int OVERHEAD_BYTES = 128;
  private static final int OBJECT_BYTES = 56;

  /**
   * What all keys have in common.
   *
   * @param seesPeers whether a run holds all peers of its rows, and a RANGE frame takes them in
   * @param hoards whether the slider keeps something of every row that ever entered
   */
  record Layout(
      List<Argument> inputs, Frame frame, boolean keepsOrder, boolean seesPeers, boolean hoards) {}

  private final Layout layout;
  private final Slider slider;
  private final Vector[] rows;
  private long[] order = LongArrays.EMPTY_ARRAY;
  private int capacity;
  private int rowBytes;
  private int size;
  private int start;
  private int end;
  private long hoarded;

  FramedKernel(Layout layout, Slider slider) {
    this.layout = layout;
    this.slider = slider;
    rows = new Vector[layout.inputs().size()];
  }

  @Override
  public void process(Run run) {
    Slide slide = run.slide;
    Frame frame = layout.frame();
    for (int from = run.from; from < run.to; from += slide.count) {
      int count = chunkEnd(run, from) - from;
      append(run, from, count);
      slide.reserve(count);
      slide.rows = rows;
      slide.order = order;
      slide.start = start;
      slide.end = end;
      slide.at = from;
      if (frame.isRange()) {
        boundByOrder(slide);
      } else {
        boundByCount(slide);
      }
      slider.slide(slide);
      end = slide.ends[count - 1];
      start = frame.slides() ? slide.starts[count - 1] : end;
      if (layout.hoards()) {
        hoarded += end - slide.end;
      }
      FrameLimit.check(hoarded + size - start, run.maxFrameRows);
    }
  }

  private int chunkEnd(Run run, int from) {
    int to = from + Math.min(run.to - from, Math.max(MIN_CHUNK_ROWS, size - start));
    while (layout.seesPeers() && to < run.to && run.order[to] == run.order[to - 1]) {
      to++;
    }
    return to;
  }

  private void append(Run run, int from, int count) {
    if (size + count > capacity) {
      makeRoom(count);
    }
    for (int i = 0; i < rows.length; i++) {
      rows[i].copy(run.inputs[i], from, size, count);
    }
    if (layout.keepsOrder()) {
      System.arraycopy(run.order, from, order, size, count);
    }
    size += count;
  }

  /** Moves the rows still needed to the front, of other arrays if these are too tight or roomy. */
  private void makeRoom(int count) {
    int held = size - start;
    int needed = held + count;
    boolean resize = needed + held / 2 > capacity || capacity > 8L * needed + 4 * MIN_CHUNK_ROWS;
    if (resize) {
      capacity = Math.max(MIN_CAPACITY, needed + Math.max(held, Math.min(count, MIN_CHUNK_ROWS)));
    }
    rowBytes = layout.keepsOrder() ? Long.BYTES : 0;
    for (int i = 0; i < rows.length; i++) {
      Vector old = rows[i];
      if (resize) {
        rows[i] = Vector.forState(layout.inputs().get(i).type(), capacity);
      }
      if (held > 0) {
        rows[i].copy(old, start, 0, held);
      }
      rowBytes += rows[i] instanceof ObjectVector ? OBJECT_BYTES : Long.BYTES;
    }
    if (layout.keepsOrder()) {
      long[] old = order;
      order = resize ? new long[capacity] : old;
      System.arraycopy(old, start, order, 0, held);
    }
    end -= start;
    size = held;
    start = 0;
  }

  private void boundByCount(Slide slide) {
    int first = size - slide.count;
    int firstEnd = first + 1 - (int) Math.min(layout.frame().end(), size);
    int firstStart = Math.min(firstEnd, first - (int) Math.min(layout.frame().start(), size));
    int[] starts = slide.starts;
    int[] ends = slide.ends;
    int oldStart = start;
    int oldEnd = end;
    for (int i = 0, count = slide.count; i < count; i++) {
      starts[i] = Math.max(oldStart, firstStart + i);
      ends[i] = Math.max(oldEnd, firstEnd + i);
    }
  }

  private void boundByOrder(Slide slide) {
    Frame frame = layout.frame();
    boolean slides = frame.slides();
    boolean endsHere = frame.end() == 0 && !layout.seesPeers();
    long[] values = order;
    int[] starts = slide.starts;
    int[] ends = slide.ends;
    int first = size - slide.count;
    int from = start;
    int to = end;
    for (int i = 0, count = slide.count; i < count; i++) {
      long current = values[first + i];
      if (endsHere) {
        to = first + i + 1;
      } else if (i > 0 && current == values[first + i - 1]) {
        starts[i] = from;
        ends[i] = to;
        continue;
      } else {
        long highest = back(current, frame.end());
        while (to < size && values[to] <= highest) {
          to++;
        }
      }
      if (slides) {
        long lowest = back(current, frame.start());
        while (from < to && values[from] < lowest) {
          from++;
        }
      }
      starts[i] = from;
      ends[i] = to;
    }
  }

  /** The two extreme values stand for NULL, from which no distance leads anywhere. */
  private static long back(long value, long distance) {
    if (value == Long.MIN_VALUE || value == Long.MAX_VALUE) {
      return value;
    }
    return value <= Long.MIN_VALUE + distance ? Long.MIN_VALUE + 1 : value - distance;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeInt(size - start);
    out.writeInt(end - start);
    out.writeLong(hoarded);
    for (int row = start; row < size; row++) {
      for (int i = 0; i < rows.length; i++) {
        ValueCodec.write(out, layout.inputs().get(i).type(), rows[i].get(row));
      }
      if (layout.keepsOrder()) {
        out.writeLong(order[row]);
      }
    }
    slider.write(out);
  }

  @Override
  public void read(DataInput in) throws IOException {
    int held = in.readInt();
    makeRoom(held + 1);
    size = held;
    end = in.readInt();
    hoarded = in.readLong();
    for (int row = 0; row < size; row++) {
      for (int i = 0; i < rows.length; i++) {
        rows[i].set(row, ValueCodec.read(in, layout.inputs().get(i).type()));
      }
      if (layout.keepsOrder()) {
        order[row] = in.readLong();
      }
    }
    slider.read(in);
  }

  @Override
  public long memoryBytes() {
    return OVERHEAD_BYTES + (long) capacity * rowBytes + slider.memoryBytes();
  }
}
