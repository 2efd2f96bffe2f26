package dev.tufa.storage.log;

import dev.tufa.storage.disk.Blob;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the part of a log that follows a position: in its tail, a column file or the database. */
final class Segments {
  private final StreamLog log;

  Segments(StreamLog log) {
    this.log = log;
  }

  Segment after(LogPosition position) {
    Segment cached = log.tail.after(position);
    return cached != null
        ? cached
        : stored(
            position, true, log.files::segmentAfter, blob -> Segment.decode(log.layouts(), blob));
  }

  Extent extentAfter(LogPosition position) {
    Segment cached = log.tail.after(position);
    return cached != null
        ? cached.extent
        : stored(position, false, log.files::extentAfter, Extent::of);
  }

  private <T> T stored(
      LogPosition position,
      boolean withBody,
      Function<LogPosition, @Nullable T> fromFiles,
      Function<Blob, T> fromBlob) {
    T filed = fromFiles.apply(position);
    if (filed != null) {
      return filed;
    }
    Blob blob = log.logs.storage.next(log.id(), position.key(), withBody);
    if (blob != null && Extent.of(blob).contains(position)) {
      return fromBlob.apply(blob);
    }
    filed = fromFiles.apply(position); // It may have been compacted meanwhile.
    if (filed != null) {
      return filed;
    }
    log.requireOpen();
    if (position.isBefore(log.start())) {
      throw log.gone(position.offset());
    }
    throw new TufaException(
        ErrorCode.DAMAGED_DATA,
        "The data folder is damaged: the rows of '%s' from offset %s are missing. Restore it from"
                .formatted(log.name(), position.offset())
            + " a backup.");
  }
}
