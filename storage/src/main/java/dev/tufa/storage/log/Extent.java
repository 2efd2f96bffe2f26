package dev.tufa.storage.log;

import dev.tufa.storage.disk.Blob;
import dev.tufa.storage.disk.Records;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What is known of a segment without reading its rows.
 *
 * @param start where the segment before it ends
 * @param bytes an estimate of the rows' size in memory
 */
record Extent(LogPosition start, LogPosition end, long minTime, long maxTime, long bytes) {
  static Extent of(Blob segment) {
    return Records.parse(segment.header(), Extent::read);
  }

  Extent followedBy(Extent next) {
    return new Extent(
        start,
        next.end,
        Math.min(minTime, next.minTime),
        Math.max(maxTime, next.maxTime),
        bytes + next.bytes);
  }

  /** Whether it holds what follows a position. */
  boolean contains(LogPosition position) {
    return !position.isBefore(start) && position.isBefore(end);
  }

  void write(DataOutput out) throws IOException {
    start.write(out);
    end.write(out);
    out.writeLong(minTime);
    out.writeLong(maxTime);
    out.writeLong(bytes);
  }

  static Extent read(DataInput in) throws IOException {
    return new Extent(
        LogPosition.read(in), LogPosition.read(in), in.readLong(), in.readLong(), in.readLong());
  }
}
