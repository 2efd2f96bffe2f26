package dev.tufa.storage.log;

import dev.tufa.storage.column.Replay;
import dev.tufa.storage.disk.Blob;
import dev.tufa.streaming.operator.Step;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A point between a log's entries: after the rows below {@code offset} and the ticks up to {@code
 * clock}. Neither ever falls along a log, so positions have one order.
 */
public record LogPosition(long offset, long clock) implements Comparable<LogPosition> {
  public static final LogPosition FIRST = before(0);
  public static final LogPosition LAST = new LogPosition(Long.MAX_VALUE, Long.MAX_VALUE);

  public static LogPosition before(long offset) {
    return new LogPosition(offset, Step.NO_CLOCK);
  }

  static LogPosition after(Replay entries, int entry) {
    return new LogPosition(entries.endOffset(entry), entries.clock(entry));
  }

  @Override
  public int compareTo(LogPosition other) {
    return offset != other.offset
        ? Long.compare(offset, other.offset)
        : Long.compare(clock, other.clock);
  }

  public boolean isBefore(LogPosition other) {
    return compareTo(other) < 0;
  }

  public LogPosition min(LogPosition other) {
    return isBefore(other) ? this : other;
  }

  public LogPosition max(LogPosition other) {
    return isBefore(other) ? other : this;
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(offset);
    out.writeLong(clock);
  }

  public static LogPosition read(DataInput in) throws IOException {
    return new LogPosition(in.readLong(), in.readLong());
  }

  Blob.Key key() {
    return new Blob.Key(offset, clock);
  }
}
