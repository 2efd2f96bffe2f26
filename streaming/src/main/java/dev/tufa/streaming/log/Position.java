package dev.tufa.streaming.log;

import dev.tufa.streaming.column.Replay;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.storage.Blob;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A point between a log's entries: after the rows below {@code offset} and the ticks up to {@code
 * clock}. Neither ever falls along a log, so positions have one order.
 */
public record Position(long offset, long clock) implements Comparable<Position> {
  public static final Position FIRST = before(0);
  public static final Position LAST = new Position(Long.MAX_VALUE, Long.MAX_VALUE);

  public static Position before(long offset) {
    return new Position(offset, Step.NO_CLOCK);
  }

  static Position after(Replay entries, int entry) {
    return new Position(entries.endOffset(entry), entries.clock(entry));
  }

  @Override
  public int compareTo(Position other) {
    return offset != other.offset
        ? Long.compare(offset, other.offset)
        : Long.compare(clock, other.clock);
  }

  public boolean isBefore(Position other) {
    return compareTo(other) < 0;
  }

  public Position min(Position other) {
    return isBefore(other) ? this : other;
  }

  public Position max(Position other) {
    return isBefore(other) ? other : this;
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(offset);
    out.writeLong(clock);
  }

  public static Position read(DataInput in) throws IOException {
    return new Position(in.readLong(), in.readLong());
  }

  Blob.Key key() {
    return new Blob.Key(offset, clock);
  }
}
