package dev.tufa.bench.joins;

import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;

/**
 * Joins of two feeds by key and time. Events under 45, a sixth of all, are the feed b, and the
 * others are a. A result is the time and key of an a that is over 35 above the b that it is joined
 * to.
 */
public enum TimeJoin {
  ASOF("ASOF join", "ASOF JOIN b ON a.k = b.k AND a.t >= b.t"),
  INTERVAL(
      "interval join", "JOIN b ON a.k = b.k AND b.t BETWEEN a.t - INTERVAL '1' SECOND AND a.t");

  static final String A = "SELECT * FROM events WHERE v >= 45";
  static final String B = "SELECT * FROM events WHERE v < 45";

  private static final long INTERVAL_MILLIS = 1000;

  final String label;

  /** As Tufa and DuckDB both take it. */
  final String sql;

  /** An engine that joins the events as they come. */
  public interface Live {
    /** Gives the results to {@code answer}, and returns the nanoseconds that count. */
    long run(TimeJoin join, Events events, Answer answer) throws Exception;

    /** The most events to try, where all of them would take minutes. */
    default int maxEvents() {
      return Integer.MAX_VALUE;
    }
  }

  TimeJoin(String label, String join) {
    this.label = label;
    sql = "SELECT a.t, a.k FROM a " + join + " WHERE a.v > b.v + 35";
  }

  public static boolean isOfB(Events events, int event) {
    return events.value(event) < 45;
  }

  /** Recomputed in the plainest way. */
  Answer answer(Events events) {
    Answer answer = new Answer(Long.MAX_VALUE);
    IntList[] earlier = new IntList[events.keyCount()];
    Arrays.setAll(earlier, key -> new IntArrayList());
    for (int event = 0; event < events.count(); event++) {
      IntList partners = earlier[events.keyNumber(event)];
      if (isOfB(events, event)) {
        partners.add(event);
        continue;
      }
      for (int at = partners.size() - 1; at >= 0; at--) {
        int partner = partners.getInt(at);
        if (this == ASOF
            ? at < partners.size() - 1
            : events.time(partner) < events.time(event) - INTERVAL_MILLIS) {
          break;
        } else if (events.value(event) > events.value(partner) + 35) {
          answer.add(events.time(event), events.key(event));
        }
      }
    }
    return answer;
  }
}
