package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets appends into a log, without the rows that repeat its unique key. They are checked one at a
 * time on their own threads, and may then share a commit. Thread-safe.
 */
final class Admission {
  private static final int ALL = Integer.MAX_VALUE;

  private final StreamLog log;
  private final Lock checking = new ReentrantLock(true);

  /** An append holds a permit from its check to the end of its commit. */
  private final Semaphore underWay = new Semaphore(ALL);

  private volatile List<Integer> keyIds = List.of();
  private volatile boolean isClosed;
  private @Nullable RepeatFinder finder;

  interface Commit {
    Appended store(Iterable<Batch> rows, long repeats);
  }

  Admission(StreamLog log) {
    this.log = log;
  }

  List<Integer> key() {
    return log.layout().positionsOf(keyIds);
  }

  void setKey(List<Integer> columns) {
    List<Integer> ids = log.layout().idsOf(columns);
    if (!ids.equals(keyIds)) {
      alone(() -> keyIds = ids);
    }
  }

  /** Runs a change to what counts as stored, while no append is under way. */
  void alone(Runnable change) {
    checking.lock();
    try {
      awaitEarlier();
      forget();
      change.run();
    } finally {
      checking.unlock();
    }
  }

  private void forget() {
    if (finder != null) {
      finder.close();
      finder = null;
    }
  }

  /** Gives back the temporary files of a log that takes no more rows. It waits for nobody. */
  void close() {
    isClosed = true;
    if (checking.tryLock()) {
      try {
        forget();
      } finally {
        checking.unlock();
      }
    }
  }

  Appended admit(Intake written, Commit commit) {
    Iterable<Batch> batches =
        () ->
            StreamSupport.stream(written.spliterator(), false)
                .map(rows -> log.layout().convert(rows, written.layout))
                .iterator();
    List<BitSet> repeats;
    checking.lock();
    try {
      log.requireOpen();
      if (finder == null && !key().isEmpty()) {
        finder = new RepeatFinder(log, key());
      }
      repeats = finder == null ? List.of() : finder.find(batches, this::awaitEarlier);
      underWay.acquireUninterruptibly();
    } finally {
      checking.unlock();
      if (isClosed) {
        close();
      }
    }
    try {
      long count = repeats.stream().mapToLong(BitSet::cardinality).sum();
      return commit.store(count == 0 ? batches : without(batches, repeats), count);
    } finally {
      underWay.release();
    }
  }

  private void awaitEarlier() {
    underWay.acquireUninterruptibly(ALL);
    underWay.release(ALL);
  }

  private static Iterable<Batch> without(Iterable<Batch> batches, List<BitSet> repeats) {
    return () -> {
      Iterator<Batch> all = batches.iterator();
      return repeats.stream().map(dropped -> without(all.next(), dropped)).iterator();
    };
  }

  private static Batch without(Batch rows, BitSet dropped) {
    if (dropped.isEmpty()) {
      return rows;
    }
    int[] kept =
        IntStream.iterate(
                dropped.nextClearBit(0),
                row -> row < rows.size(),
                row -> dropped.nextClearBit(row + 1))
            .toArray();
    return new RowSelector().select(rows, kept, kept.length).sealedCopy();
  }
}
