package dev.tufa.storage.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The growing end of a log.
 *
 * @param ordered whether no row's time is NULL or earlier than that of the row before it
 * @param bytes the size of all the rows ever added
 * @param cause for a derived log, the point in its source up to which it holds the output
 */
record Head(LogPosition end, long lastTime, boolean ordered, long bytes, LogPosition cause) {
  static Head at(LogPosition end) {
    return new Head(end, Long.MIN_VALUE, true, 0, LogPosition.FIRST);
  }

  Head causedBy(LogPosition source) {
    return new Head(end, lastTime, ordered, bytes, source);
  }

  void write(DataOutput out) throws IOException {
    end.write(out);
    out.writeLong(lastTime);
    out.writeBoolean(ordered);
    out.writeLong(bytes);
    cause.write(out);
  }

  static Head read(DataInput in) throws IOException {
    return new Head(
        LogPosition.read(in), in.readLong(), in.readBoolean(), in.readLong(), LogPosition.read(in));
  }
}
