package dev.tufa.formats.file;

import com.google.common.collect.AbstractIterator;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All of a file's rows in time order. A file too large to hold must be in that order already, and
 * is read again for each walk.
 */
public final class FileBatches implements Iterable<Batch>, AutoCloseable {
  private final Supplier<BatchReader> readers;
  private final TimeOrder order;
  private final List<BatchReader> opened = new CopyOnWriteArrayList<>();
  private final Watcher watcher;
  private final BatchReader first;
  private boolean isRead;
  private long count;

  /** Hears how far the reading has come, and may end it by throwing. */
  public interface Watcher {
    Watcher NONE = (rows, share) -> {};

    void advanced(long rows, double share);
  }

  /** Reads as far as the rows can be held. */
  FileBatches(Supplier<BatchReader> readers, TimeOrder order, Watcher watcher) {
    this.readers = readers;
    this.order = order;
    this.watcher = watcher;
    first = open();
    try {
      while (!order.isFull() && readMore()) {}
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
    order.sort();
  }

  private BatchReader open() {
    BatchReader reader = readers.get();
    opened.add(reader);
    return reader;
  }

  private boolean readMore() {
    Batch rows = isRead ? null : first.next();
    if (rows == null) {
      isRead = true;
      return false;
    }
    order.add(rows);
    count += rows.size();
    watcher.advanced(count, first.progress());
    return true;
  }

  /**
   * For a caller that walks the rows only once, and keeps none if that fails: the file is read
   * once, however large it is.
   */
  public Iterable<Batch> once() {
    return isRead ? order.held() : () -> walk(this::takeNext);
  }

  private @Nullable Batch takeNext() {
    return order.held().isEmpty() && !readMore() ? null : order.held().poll();
  }

  /** The whole file is checked before any row is handed out. */
  @Override
  public synchronized Iterator<Batch> iterator() {
    if (!order.isFull()) {
      return order.held().iterator();
    }
    while (takeNext() != null) {}
    return walk(open()::next);
  }

  private static Iterator<Batch> walk(Supplier<@Nullable Batch> next) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Batch computeNext() {
        Batch rows = next.get();
        return rows == null ? endOfData() : rows;
      }
    };
  }

  @Override
  public void close() {
    opened.forEach(BatchReader::close);
  }
}
