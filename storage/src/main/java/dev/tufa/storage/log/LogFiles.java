package dev.tufa.storage.log;

import dev.tufa.storage.column.ColumnFile;
import dev.tufa.storage.column.Replay;
import dev.tufa.storage.column.Stripe;
import dev.tufa.storage.disk.Transaction;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The column files of a log. They hold its oldest part, without a gap; the storage's segments have
 * the rest. Thread-safe.
 *
 * <p>The list changes inside a transaction, before its commit removes the segments and files that
 * are replaced. So a reader that finds one of those gone will find its rows in the list.
 */
final class LogFiles {
  private final StreamLog log;

  private volatile List<LogFile> files = List.of();

  /** Readers that replay together share the work of decoding. */
  private volatile SoftReference<@Nullable Decoded> lastDecoded = new SoftReference<>(null);

  private record Decoded(LogFile file, List<Segment> segments) {}

  LogFiles(StreamLog log) {
    this.log = log;
  }

  List<LogFile> list() {
    return files;
  }

  void restore(List<LogFile> stored) {
    files = inOrder(stored.stream());
  }

  private static List<LogFile> inOrder(Stream<LogFile> files) {
    return files.sorted(Comparator.comparing(file -> file.extent.end())).toList();
  }

  /** Where the kept rows that are in no file begin. */
  LogPosition end() {
    List<LogFile> all = files;
    return all.isEmpty() ? log.start() : all.get(all.size() - 1).extent.end().max(log.start());
  }

  long bytes() {
    return bytes(files);
  }

  static long bytes(List<LogFile> files) {
    return files.stream().mapToLong(file -> file.extent.bytes()).sum();
  }

  /** How many offsets from the log's first on have no row in their file. */
  long gapsFrom(long offset) {
    long gaps = 0;
    for (LogFile file : files) {
      if (file.rows() < file.span()) {
        gaps +=
            file.extent.start().offset() < offset
                ? gapsFrom(file, offset)
                : file.span() - file.rows();
      }
    }
    return gaps;
  }

  private long gapsFrom(LogFile file, long offset) {
    try (ColumnFile columns = file.retain(log.layouts())) {
      if (columns == null) {
        return 0;
      }
      long rows = 0;
      for (Stripe stripe : columns.stripes()) {
        if (stripe.firstOffset() >= offset) {
          rows += stripe.rowCount();
        } else if (stripe.endOffset() > offset) {
          Replay entries = new Replay(stripe);
          rows +=
              Arrays.stream(entries.offsets(0, entries.entryCount()))
                  .filter(each -> each >= offset)
                  .count();
        }
      }
      return Math.max(0, file.extent.end().offset() - offset - rows);
    }
  }

  /** Puts a file in the place of the files and segments whose rows it has. */
  void add(Transaction transaction, LogFile made, List<LogFile> replaced) {
    remove(transaction, replaced::contains, Stream.of(made));
    made.save(transaction);
  }

  void removeThrough(Transaction transaction, LogPosition position) {
    remove(transaction, file -> !position.isBefore(file.extent.end()), Stream.of());
  }

  private void remove(Transaction transaction, Predicate<LogFile> goes, Stream<LogFile> added) {
    List<LogFile> before = files;
    transaction.onRollback(() -> files = before);
    files = inOrder(Stream.concat(before.stream().filter(goes.negate()), added));
    before.stream().filter(goes).forEach(file -> file.remove(transaction));
  }

  /** The segment that holds what follows a position, if a file has it. */
  @Nullable Segment segmentAfter(LogPosition position) {
    Decoded last = lastDecoded.get();
    if (last != null && last.file == after(position)) {
      for (Segment segment : last.segments) {
        if (segment.extent.contains(position)) {
          return segment;
        }
      }
    }
    return inStripeAfter(
        position,
        (file, layout, stripe, extent) -> {
          List<Segment> segments = Segment.decode(layout, new Replay(stripe), extent);
          lastDecoded = new SoftReference<>(new Decoded(file, segments));
          return segments.get(
              countWhile(segments.size(), i -> !position.isBefore(segments.get(i).extent.end())));
        });
  }

  /** That of the stripe which holds what follows a position, if a file has it. */
  @Nullable Extent extentAfter(LogPosition position) {
    return inStripeAfter(position, (file, layout, stripe, extent) -> extent);
  }

  /**
   * The furthest point that passes a test, in the file that holds what follows a position; that
   * position if none does, and null if there is no such file. What passes comes before all that
   * fails.
   */
  @Nullable LogPosition furthest(LogPosition from, Predicate<LogPosition> passes) {
    LogFile file = after(from);
    if (file == null || passes.test(file.extent.end())) {
      return file == null ? null : file.extent.end();
    }
    // No entry here can end earlier than this, so most calls read nothing.
    if (!passes.test(from.max(file.extent.start()))) {
      return from;
    }
    try (ColumnFile columns = file.retain(log.layouts())) {
      if (columns == null) {
        return from;
      }
      List<Stripe> stripes = columns.stripes();
      int whole = countWhile(stripes.size() - 1, i -> passes.test(end(stripes.get(i))));
      return from.max(
          furthest(new Replay(stripes.get(whole)), start(file, stripes, whole), passes));
    }
  }

  /** Appends of one clock have been joined, so it may lie inside an entry. */
  private static LogPosition furthest(
      Replay entries, LogPosition start, Predicate<LogPosition> passes) {
    int next =
        countWhile(entries.entryCount() - 1, i -> passes.test(LogPosition.after(entries, i)));
    LogPosition passed = next > 0 ? LogPosition.after(entries, next - 1) : start;
    long clock = entries.clock(next);
    int rows =
        countWhile(
            (int) (entries.endOffset(next) - passed.offset()),
            row -> passes.test(new LogPosition(passed.offset() + row + 1, clock)));
    return rows > 0 ? new LogPosition(passed.offset() + rows, clock) : passed;
  }

  /**
   * Opens, for the caller to close, the files that go on from a position, as far as one that
   * reaches an offset, and returns where they end. It stops at one whose values must be converted,
   * or that has deleted rows.
   */
  LogPosition retain(
      Layout layout,
      LogPosition from,
      long endOffset,
      OffsetSet deleted,
      Predicate<Extent> isWanted,
      List<ColumnFile> into) {
    List<ColumnFile> taken = new ArrayList<>();
    LogPosition reached = from;
    try {
      List<LogFile> all = files;
      for (int i = countThrough(all, from); i < all.size() && reached.offset() < endOffset; i++) {
        LogFile file = all.get(i);
        if (reached.offset() < file.extent.start().offset()) {
          break;
        } else if (isWanted.test(file.extent)) {
          if (deleted.hasAny(file.extent.start().offset(), file.extent.end().offset())) {
            break;
          }
          ColumnFile columns = file.retain(log.layouts());
          if (columns == null) {
            log.requireOpen();
            return retain(layout, from, endOffset, deleted, isWanted, into);
          }
          taken.add(columns);
          Layout stored = log.layouts().get(columns.schemaVersion());
          if (!layout.equals(stored)) {
            if (!layout.readsAsStored(stored)) {
              taken.remove(taken.size() - 1).close();
              break;
            }
            taken.set(taken.size() - 1, file.as(layout, columns));
          }
        }
        reached = file.extent.end();
      }
      into.addAll(taken);
      taken.clear();
      return reached;
    } finally {
      taken.forEach(ColumnFile::close);
    }
  }

  private interface StripeReader<T> {
    T apply(LogFile file, Layout layout, Stripe stripe, Extent extent);
  }

  private <T> @Nullable T inStripeAfter(LogPosition position, StripeReader<T> read) {
    for (LogFile file = after(position); file != null; file = after(position)) {
      try (ColumnFile columns = file.retain(log.layouts())) {
        if (columns != null) {
          List<Stripe> stripes = columns.stripes();
          int index = countWhile(stripes.size(), i -> !position.isBefore(end(stripes.get(i))));
          Stripe stripe = stripes.get(index);
          LogPosition start = start(file, stripes, index);
          return read.apply(
              file,
              log.layouts().get(columns.schemaVersion()),
              stripe,
              new Extent(start, end(stripe), stripe.minTime(), stripe.maxTime(), 0));
        }
      }
      log.requireOpen();
    }
    return null;
  }

  private @Nullable LogFile after(LogPosition position) {
    List<LogFile> all = files;
    int index = countThrough(all, position);
    return index < all.size()
            && all.get(index).extent.contains(position)
            && !position.isBefore(log.start())
        ? all.get(index)
        : null;
  }

  private static int countThrough(List<LogFile> all, LogPosition position) {
    return countWhile(all.size(), i -> !position.isBefore(all.get(i).extent.end()));
  }

  private static LogPosition start(LogFile file, List<Stripe> stripes, int index) {
    return index == 0 ? file.extent.start() : end(stripes.get(index - 1));
  }

  private static LogPosition end(Stripe stripe) {
    return new LogPosition(stripe.endOffset(), stripe.lastClock());
  }

  /** How many indexes pass a test, where those that do come first. */
  static int countWhile(int size, IntPredicate passes) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (passes.test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  void close() {
    files.forEach(LogFile::close);
  }
}
