package dev.tufa.storage.job;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;

/** The newest problems of one kind, and a count of them all. Thread-safe. */
public final class ProblemList {
  public static final int KEPT = 1000;

  private final Deque<Problem> newest = new ArrayDeque<>();
  private long count;

  public synchronized void add(Problem problem) {
    count++;
    newest.add(problem);
    if (newest.size() > KEPT) {
      newest.remove();
    }
  }

  /** Counts problems that newer ones would push out at once. */
  synchronized void skip(int problems) {
    count += problems;
  }

  public synchronized long count() {
    return count;
  }

  public synchronized List<Problem> list() {
    return List.copyOf(newest);
  }

  /** How many of the listed late rows have offsets in a range. */
  synchronized int lateBetween(long fromOffset, long toOffset) {
    int found = 0;
    for (Iterator<Problem> older = newest.descendingIterator(); older.hasNext(); ) {
      Long offset = older.next().offset();
      if (offset != null && offset < fromOffset) {
        break;
      }
      found += offset != null && offset < toOffset ? 1 : 0;
    }
    return found;
  }

  public synchronized void write(DataOutput out) throws IOException {
    out.writeLong(count);
    out.writeInt(newest.size());
    for (Problem problem : newest) {
      problem.write(out);
    }
  }

  public synchronized ProblemList read(DataInput in) throws IOException {
    count = in.readLong();
    for (int i = in.readInt(); i > 0; i--) {
      newest.add(Problem.read(in));
    }
    return this;
  }
}
