package dev.tufa.storage.log;

import dev.tufa.storage.disk.Records;
import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Adds to one log, in the tail and in the storage. */
final class LogWriter {
  static final String HEAD_RECORD = "head/";
  static final String MARKS_RECORD = "marks/";
  static final String REPEATS_RECORD = "repeats/";

  final Admission admission;

  private final StreamLog log;
  private final Logs logs;

  private volatile Map<String, String> marks = Map.of();
  private volatile long repeats;

  // Ahead of what readers see while a transaction is open, and touched only inside one.
  private Head staged;
  private Segmenter segmenter;
  private Map<String, String> stagedMarks = Map.of();
  private long stagedRepeats;

  LogWriter(StreamLog log, Head head) {
    this.log = log;
    logs = log.logs;
    admission = new Admission(log);
    segmenter = new Segmenter(log.layout());
    staged = head;
  }

  void restoreLayouts(Map<String, byte[]> records) {
    log.layouts().restore(records);
    segmenter = new Segmenter(log.layout());
  }

  void changeLayout(Transaction transaction, Layout next) {
    log.requireOpen();
    Segmenter before = segmenter;
    segmenter = new Segmenter(next);
    transaction.onRollback(() -> segmenter = before);
    log.layouts().add(transaction, staged.end(), next);
    transaction.afterCommit(log.tail::seal);
  }

  private Batch noRows() {
    return Batch.empty(segmenter.layout.schema());
  }

  Map<String, String> marks() {
    return marks;
  }

  void restoreMarks(Map<String, String> stored) {
    marks = Map.copyOf(stored);
    stagedMarks = marks;
  }

  long repeats() {
    return repeats;
  }

  void restoreRepeats(long stored) {
    repeats = stored;
    stagedRepeats = stored;
  }

  Appended append(
      Layout layout, Iterable<Batch> batches, Map<String, String> newMarks, LongSupplier clock) {
    if (log.source() != null) {
      throw new IllegalStateException("Only its job writes to the derived log " + log.name());
    }
    logs.compactor.appending.incrementAndGet();
    try (Intake intake = new Intake(log, layout)) {
      intake.gather(batches);
      return admission.admit(intake, (rows, left) -> commit(rows, left, newMarks, clock));
    } finally {
      logs.compactor.noteLiveWork();
      logs.compactor.appending.decrementAndGet();
    }
  }

  private Appended commit(
      Iterable<Batch> batches, long newRepeats, Map<String, String> newMarks, LongSupplier clock) {
    Appended[] result = new Appended[1];
    write(
        transaction -> {
          Append append = new Append(transaction);
          long first = staged.end().offset();
          long stamp = append.afterOutages(clock.getAsLong());
          for (Batch rows : batches) {
            if (rows.size() > 0) {
              staged = segmenter.cut(staged, stamp, rows, null, append);
            }
          }
          append.finish();
          stageMarks(transaction, newMarks);
          stageRepeats(transaction, newRepeats);
          result[0] = new Appended(first, staged.end().offset(), stamp, newRepeats);
        });
    return result[0];
  }

  void tick(@Nullable Signal signal) {
    write(
        transaction -> {
          Append append = new Append(transaction);
          boolean unique = signal != null || logs.clock.now() <= staged.end().clock();
          long stamp = unique ? logs.clock.uniqueStamp() : logs.clock.stamp();
          staged = segmenter.cut(staged, append.afterOutages(stamp), noRows(), signal, append);
          append.finish();
        });
  }

  /** Adds other logs' entries, each at its own clock unless this log is past that. */
  void copy(ConfluenceRows form, List<LogEntry> entries, Consumer<Transaction> beside) {
    logs.storage.commit(
        transaction -> {
          int version = segmenter.layout.version();
          if (!form.layout(version).equals(segmenter.layout)) {
            changeLayout(transaction, form.layout(version + 1));
          }
          Append append = new Append(transaction);
          for (LogEntry entry : entries) {
            long last = staged.end().clock();
            // An outage must be known before any timer sees a later clock.
            boolean isNews = entry.signal() != null && last != Step.NO_CLOCK;
            long clock = isNews ? last + 1 : Math.max(last, entry.clock());
            logs.clock.advanceTo(clock);
            staged = segmenter.cut(staged, clock, entry.rows(), entry.signal(), append);
          }
          logs.endFreshClock();
          append.finish();
          beside.accept(transaction);
        });
  }

  /** Writes the outages that are not in the log yet. */
  void tellOutages(Transaction transaction) {
    Append append = new Append(transaction);
    append.afterOutages(logs.clock.stamp());
    append.finish();
  }

  private void write(Consumer<Transaction> change) {
    try {
      logs.storage.commit(change);
    } catch (TufaException e) {
      if (e.code() == ErrorCode.STORAGE) {
        log.outages.writeFailed();
      }
      throw e;
    }
  }

  private void stageMarks(Transaction transaction, Map<String, String> newMarks) {
    if (!newMarks.isEmpty()) {
      Map<String, String> before = stagedMarks;
      Map<String, String> after = new HashMap<>(before);
      after.putAll(newMarks);
      after.values().removeIf(String::isEmpty);
      stagedMarks = after;
      transaction.put(MARKS_RECORD + log.id(), out -> Records.writeMap(out, after));
      transaction.afterCommit(() -> marks = Map.copyOf(after));
      transaction.onRollback(() -> stagedMarks = before);
    }
  }

  private void stageRepeats(Transaction transaction, long more) {
    if (more > 0) {
      long total = stagedRepeats + more;
      stagedRepeats = total;
      transaction.put(REPEATS_RECORD + log.id(), out -> out.writeLong(total));
      transaction.afterCommit(() -> repeats = total);
      transaction.onRollback(() -> stagedRepeats = total - more);
    }
  }

  /** The segments of one append, which readers see together after the commit. */
  private final class Append implements Consumer<Segment> {
    private final Transaction transaction;
    private final List<Segment> segments = new ArrayList<>();
    private long bytes;
    private boolean overflowed;

    Append(Transaction transaction) {
      log.requireOpen();
      this.transaction = transaction;
      Head before = staged;
      transaction.onRollback(() -> staged = before);
    }

    /** Adds a tick for each outage before {@code stamp}, and returns the next entry's clock. */
    long afterOutages(long stamp) {
      List<Outage> outages = log.outages.take(transaction, stamp);
      // A table has no timers, and neither has a stream before its first row.
      if (outages.isEmpty() || log.timeColumn() < 0 || staged.end().offset() == 0) {
        return stamp;
      }
      // Each outage must be known before any timer sees the clock that follows them all.
      for (int i = 0; i < outages.size(); i++) {
        long clock = i < outages.size() - 1 ? staged.end().clock() + 1 : logs.clock.nextStamp();
        logs.clock.advanceTo(clock);
        staged = segmenter.cut(staged, clock, noRows(), Signal.of(outages.get(i)), this);
      }
      return logs.clock.nextStamp();
    }

    @Override
    public void accept(Segment segment) {
      segment.save(transaction, log.id());
      segment.saved = true;
      segments.add(segment);
      bytes += segment.memoryBytes();
      if (!logs.keepsOnHeap(bytes)) {
        overflowed = true;
        segments.clear();
      }
    }

    void finish() {
      Head after = staged;
      transaction.put(HEAD_RECORD + log.id(), after::write);
      transaction.afterCommit(
          () -> {
            if (overflowed) {
              log.tail.dropThrough(LogPosition.LAST);
            }
            for (Segment segment : segments) {
              if (log.tail.add(segment)) {
                logs.markUnsaved(log);
              }
            }
            log.setHead(after);
            log.notifyListeners();
            logs.evictIfFull();
          });
    }
  }

  void emit(LogPosition cause, Batch rows, @Nullable Signal signal) {
    synchronized (this) {
      Head head = log.head();
      // A job that took over from one on another source may be behind the log's clock.
      long clock = Math.max(cause.clock(), head.end().clock());
      if (rows.size() == 0 && clock == head.end().clock()) {
        return;
      }
      log.setHead(segmenter.cut(head, clock, rows, signal, log.tail::add).causedBy(cause));
    }
    logs.markUnsaved(log);
    log.notifyListeners();
  }

  synchronized void setCause(Transaction transaction, LogPosition cause) {
    Head before = log.head();
    log.setHead(before.causedBy(cause));
    transaction.onRollback(() -> log.setHead(before));
    transaction.put(HEAD_RECORD + log.id(), log.head()::write);
    saveTail(transaction);
  }

  /** Returns the log's end, once the segments up to there are stored and will not change. */
  LogPosition seal() {
    LogPosition[] end = new LogPosition[1];
    logs.storage.commit(
        transaction -> {
          log.requireOpen();
          synchronized (this) {
            log.tail.seal();
            end[0] = log.end();
          }
          logs.markUnsaved(log);
          logs.saveTails(transaction);
        });
    return end[0];
  }

  /** Stores the segments that were emitted or merged, in place of any that they cover. */
  void saveTail(Transaction transaction) {
    List<Segment> unsaved;
    synchronized (this) {
      unsaved = log.tail.unsaved();
      if (log.source() != null) {
        transaction.put(HEAD_RECORD + log.id(), log.head()::write);
      }
    }
    for (Segment segment : unsaved) {
      transaction.removeBlobs(log.id(), segment.extent.start().key(), segment.extent.end().key());
      segment.save(transaction, log.id());
      transaction.afterCommit(() -> segment.saved = true);
    }
  }
}
