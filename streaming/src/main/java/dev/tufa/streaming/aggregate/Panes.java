package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.SummaryQueue;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.LongRing;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.SavedBytes;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One key's hopping windows. Each step that has rows is summed up in a pane (Li et al., 2005), and
 * a window is the total of its panes. A window is named by the number of the step at which it ends.
 */
final class Panes implements KeyState {
  /** What all keys have in common. */
  record Layout(
      Grid grid,
      int stepsPerWindow,
      EmptyWindows empties,
      long idleTimeoutMillis,
      boolean keepsRows,
      CallGroup<?>[] groups,
      List<Supplier<SummaryQueue>> queues) {}

  /** Takes each window as it closes. */
  interface Sink {
    void accept(long window, SummaryQueue[] totals);

    void acceptEmpty(long window);
  }

  final KeyClock clock = new KeyClock();

  /** The times that the open pane takes: none, unless it has rows. */
  long openStart = Long.MAX_VALUE;

  long openEnd = Long.MIN_VALUE;

  /** Whether the current batch has had a row of this key. It is no part of the state. */
  boolean touched;

  private final Layout layout;
  private final LongRing steps = new LongRing();
  private final LongRing rowCounts = new LongRing();
  private final @Nullable Gaps gaps;
  private SummaryQueue[] queues;

  /** The open pane's step. Rows of earlier steps are late. */
  private long openStep = Long.MIN_VALUE;

  private long openRows;
  private long queuedRows;
  private long lastClosed = Long.MIN_VALUE;

  Panes(Layout layout) {
    this.layout = layout;
    gaps = layout.empties.any() ? new Gaps(layout.empties) : null;
    queues = newQueues(layout);
  }

  private static SummaryQueue[] newQueues(Layout layout) {
    SummaryQueue[] queues = new SummaryQueue[layout.groups.length];
    for (int i = 0; i < queues.length; i++) {
      queues[i] = layout.queues.get(i).get();
    }
    return queues;
  }

  boolean hasLeft(long step) {
    return step < openStep;
  }

  /** Closes the windows that end at or before the start of a step, and opens that step's pane. */
  void open(long step, Sink sink) {
    closeThrough(step, sink);
    if (gaps != null) {
      endGap(gaps, step, sink);
    }
    if (queues.length < layout.groups.length) {
      queues = newQueues(layout);
    }
    setOpenStep(step);
  }

  /** A backlog is not late for windows that the wall clock closed empty: they come once more. */
  private void endGap(Gaps gaps, long step, Sink sink) {
    if (lastClosed > step) {
      lastClosed = Math.max(step, gaps.lastFilled());
    } else if (lastClosed < step && gaps.counts(step)) {
      lastClosed = step;
      sink.acceptEmpty(step);
    }
  }

  /** Takes no window that an outage touched for empty. Says whether that concerned this key. */
  boolean excuse(Outage outage) {
    if (gaps == null
        || !outage.cutOff(clock.arrival())
        || outage.end() <= outage.since()
        || !clock.isLive()
        || isTrifling(outage)) {
      return false;
    }
    long ahead = clock.newest() - clock.arrival();
    gaps.excuse(
        layout.grid.stepOf(outage.since() + ahead) + 1,
        layout.grid.stepOf(outage.end() + ahead) + layout.stepsPerWindow,
        lastClosed);
    return true;
  }

  /**
   * A key that has been silent for a whole window is not excused by a short outage, or one in every
   * window would hide it for good.
   */
  private boolean isTrifling(Outage outage) {
    long step = layout.grid.stepOf(clock.newest());
    long window = layout.grid.startOf(step + layout.stepsPerWindow) - layout.grid.startOf(step);
    return outage.since() - clock.arrival() > window && outage.end() - outage.since() < window / 10;
  }

  private void setOpenStep(long step) {
    openStep = step;
    openStart = layout.grid.startOf(step);
    openEnd = layout.grid.startOf(step + 1);
  }

  boolean takes(long time) {
    return time >= openStart && time < openEnd;
  }

  /** Has the key's next rows added to the open pane. */
  void offerTo(OpenSummaries summaries, int slot) {
    for (int i = 0; i < queues.length; i++) {
      summaries.open(i, slot, queues[i].open());
    }
  }

  /** Notes rows of the open pane. */
  void count(int rows, long newest, long arrival) {
    openRows += rows;
    clock.advance(newest, arrival);
  }

  /** Fills the open pane with what was summed up elsewhere. */
  void add(Summaries pane) {
    for (int i = 0; i < queues.length; i++) {
      queues[i].open().merge(pane.get(i));
    }
    openRows++;
  }

  private boolean isEmpty() {
    return steps.isEmpty() && openRows == 0;
  }

  /** The rows that some window has yet to report, if the layout keeps rows. */
  long rowCount() {
    return queuedRows + openRows;
  }

  /** The next window to yield, or Long.MAX_VALUE. */
  long nextWindow() {
    if (isEmpty()) {
      return gaps == null ? Long.MAX_VALUE : gaps.next(lastClosed);
    }
    return Math.max(lastClosed, steps.isEmpty() ? openStep : steps.first()) + 1;
  }

  /** At the end of the input, which is no gap. */
  void closeAll(Sink sink) {
    closeFilled(Long.MAX_VALUE, sink);
  }

  private void closeThrough(long last, Sink sink) {
    closeFilled(last, sink);
    if (gaps != null && isEmpty()) {
      for (long next = gaps.next(lastClosed); next <= last; next = gaps.next(next)) {
        lastClosed = next;
        sink.acceptEmpty(next);
      }
    }
  }

  private void closeFilled(long last, Sink sink) {
    if (openRows > 0 && openStep < last) {
      queueOpenPane();
    }
    while (lastClosed < last && !steps.isEmpty() && steps.first() < last) {
      long oldest = steps.first();
      lastClosed = Math.max(lastClosed, oldest) + 1;
      sink.accept(lastClosed, queues);
      if (gaps != null) {
        gaps.filled(lastClosed);
      }
      if (oldest == lastClosed - layout.stepsPerWindow) {
        dropOldestPane();
      }
    }
  }

  private void queueOpenPane() {
    for (SummaryQueue queue : queues) {
      queue.push();
    }
    steps.add(openStep++);
    if (layout.keepsRows) {
      rowCounts.add(openRows);
      queuedRows += openRows;
    }
    openRows = 0;
    takeNoTimes();
  }

  private void takeNoTimes() {
    openStart = Long.MAX_VALUE;
    openEnd = Long.MIN_VALUE;
  }

  private void dropOldestPane() {
    for (SummaryQueue queue : queues) {
      queue.pop();
    }
    steps.removeFirst();
    if (layout.keepsRows) {
      queuedRows -= rowCounts.first();
      rowCounts.removeFirst();
    }
  }

  /** Closes the windows that an idle key's clock has passed, and frees what none can reach. */
  void closeIdle(long wallClock, Sink sink) {
    while (deadline() <= wallClock) {
      closeThrough(nextWindow(), sink);
    }
    if (isEmpty()) {
      takeNoTimes();
      queues = new SummaryQueue[0];
    }
  }

  @Override
  public long deadline() {
    long window = nextWindow();
    return window == Long.MAX_VALUE
        ? Long.MAX_VALUE
        : clock.whenReaches(layout.grid.startOf(window), layout.idleTimeoutMillis);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    clock.write(out);
    steps.write(out);
    rowCounts.write(out);
    out.writeLong(openStep);
    out.writeLong(openRows);
    out.writeLong(queuedRows);
    out.writeLong(lastClosed);
    for (int i = 0; i < queues.length && !isEmpty(); i++) {
      queues[i].write(out);
    }
    if (gaps != null) {
      gaps.write(out);
    }
  }

  @Override
  public void read(DataInput in) throws IOException {
    clock.read(in);
    steps.read(in);
    rowCounts.read(in);
    openStep = in.readLong();
    openRows = in.readLong();
    queuedRows = in.readLong();
    lastClosed = in.readLong();
    if (openRows > 0) {
      setOpenStep(openStep);
    }
    if (isEmpty()) {
      queues = new SummaryQueue[0];
    }
    for (SummaryQueue queue : queues) {
      queue.read(in);
    }
    if (gaps != null && !SavedBytes.isFormatOne(in)) {
      gaps.read(in);
    } else if (gaps != null && lastClosed != Long.MIN_VALUE) {
      gaps.filled(lastClosed);
    }
  }

  @Override
  public long memoryBytes() {
    long bytes =
        128
            + steps.memoryBytes()
            + rowCounts.memoryBytes()
            + (gaps == null ? 0 : gaps.memoryBytes());
    for (SummaryQueue queue : queues) {
      bytes += queue.memoryBytes();
    }
    return bytes;
  }
}
