package dev.tufa.storage.log;

import dev.tufa.streaming.operator.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes the ticks that a log's readers ask for. A tick for a derived log is written to the plain
 * log at the root of its sources, with a route, so it too is a function of what is on disk.
 */
final class Ticker {
  private final StreamLog log;
  private final NavigableSet<Long> deadlines = new TreeSet<>();
  private volatile long sentThrough = Step.NO_CLOCK;

  Ticker(StreamLog log) {
    this.log = log;
  }

  synchronized void request(long deadline) {
    long step = LogClock.STEP_MILLIS;
    if (deadline < Long.MAX_VALUE - step) {
      deadlines.add(Math.floorDiv(deadline + step - 1, step) * step);
    }
  }

  synchronized long nextDeadline() {
    return deadlines.isEmpty() ? Long.MAX_VALUE : deadlines.first();
  }

  boolean tickIfDue() {
    long due = latestDue();
    if (due == Step.NO_CLOCK) {
      return false;
    }
    Confluence confluence = log.root().confluence();
    if (confluence != null && confluence.copySome()) {
      return false; // The clock must not pass rows that are still to be copied.
    }
    boolean wanted = due > Math.max(sentThrough, log.end().clock());
    if (wanted) {
      send(null);
      sentThrough = due;
    }
    synchronized (this) {
      deadlines.headSet(due, true).clear();
    }
    return wanted;
  }

  private synchronized long latestDue() {
    Long due = deadlines.isEmpty() ? null : deadlines.floor(log.logs.clock.now());
    return due == null ? Step.NO_CLOCK : due;
  }

  /** A tick on its way through another source will not arrive. */
  void forgetSent() {
    sentThrough = Step.NO_CLOCK;
  }

  void send(@Nullable String command) {
    List<Long> route = new ArrayList<>();
    StreamLog root = log;
    for (StreamLog source = log.source(); source != null; source = source.source()) {
      route.add(0, root.id());
      root = source;
    }
    Confluence confluence = root.confluence();
    if (confluence != null) {
      confluence.catchUp(() -> false);
    }
    root.writer.tick(route.isEmpty() ? null : new Signal(route, command, null));
  }
}
