package dev.tufa.storage.log;

import dev.tufa.storage.disk.Transaction;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The outages of a plain log that are not written in it yet. The writer takes them before each
 * entry, so no reader meets a clock that lies past an outage which it has not heard of.
 * Thread-safe.
 */
final class Outages {
  private final LogClock clock;
  private final List<Outage> ended = new ArrayList<>();
  private final Set<Interruption> open = new HashSet<>();
  private long openSince;
  private long toldThrough = Step.NO_CLOCK;
  private long failingSince = Step.NO_CLOCK;

  Outages(LogClock clock) {
    this.clock = clock;
  }

  synchronized void add(Outage outage) {
    ended.add(outage);
  }

  /** Whether the next entry would be preceded by an outage. */
  synchronized boolean hasNews() {
    return haveEnded() || hasUntoldPart(clock.now());
  }

  synchronized boolean haveEnded() {
    return !ended.isEmpty();
  }

  synchronized Interruption begin() {
    long now = clock.now();
    settle(now);
    openSince = now;
    toldThrough = Math.max(toldThrough, now);
    Interruption interruption =
        new Interruption() {
          @Override
          public void close() {
            end(this);
          }
        };
    open.add(interruption);
    return interruption;
  }

  private synchronized void end(Interruption interruption) {
    if (open.contains(interruption)) {
      settle(clock.now());
      open.remove(interruption);
    }
  }

  private void settle(long now) {
    if (hasUntoldPart(now)) {
      ended.add(partThrough(now));
    }
  }

  private boolean hasUntoldPart(long now) {
    return !open.isEmpty() && LogClock.stepOf(now) > toldThrough;
  }

  private Outage partThrough(long end) {
    Outage part = new Outage(openSince, end, end - toldThrough, false, 1);
    toldThrough = end;
    return part;
  }

  /** The storage has refused an entry. That is an outage until it takes one. */
  synchronized void writeFailed() {
    if (failingSince == Step.NO_CLOCK) {
      failingSince = clock.now();
    }
  }

  /** What must come before an entry with this clock. A rollback puts it back. */
  synchronized List<Outage> take(Transaction transaction, long now) {
    if (ended.isEmpty() && failingSince == Step.NO_CLOCK && !hasUntoldPart(now)) {
      return List.of();
    }
    long told = toldThrough;
    List<Outage> taken = List.copyOf(ended);
    ended.clear();
    long failed = failingSince;
    failingSince = Step.NO_CLOCK;
    transaction.onRollback(() -> putBack(taken, told, failed));
    List<Outage> all = new ArrayList<>(taken);
    if (hasUntoldPart(now)) {
      all.add(partThrough(Outage.toldAhead(openSince, now)));
    }
    if (failed != Step.NO_CLOCK && LogClock.stepOf(now) > failed) {
      all.add(new Outage(failed, now, now - failed, false, 1));
    }
    return all;
  }

  private synchronized void putBack(List<Outage> taken, long told, long failed) {
    toldThrough = told;
    ended.addAll(0, taken);
    if (failed != Step.NO_CLOCK) {
      failingSince = failed;
    }
  }
}
