package dev.tufa.bench.rules;

import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import java.util.Arrays;
import java.util.List;

/** Live row patterns and sessions, in each engine's language, and recomputed plainly. */
enum SequenceQuery {
  RUN(
      "`MATCH_RECOGNIZE`, a run between two rows",
      "PATTERN (A B{3,} C) DEFINE A AS A.v > 55, B AS B.v <= 55, C AS C.v > 55") {
    @Override
    void recompute(Events events, int[] rows, Answer answer) {
      for (int start = 0; start < rows.length; start++) {
        int end = start + 1;
        while (events.value(rows[start]) > 55
            && end < rows.length
            && events.value(rows[end]) <= 55) {
          end++;
        }
        if (end > start + 3 && end < rows.length) {
          answer.add(events.time(rows[end]), events.key(rows[end]));
          start = end;
        }
      }
    }
  },
  DIP(
      "`MATCH_RECOGNIZE`, conditions on earlier rows",
      "PATTERN (A B D C) DEFINE A AS A.v > 55, B AS B.v < A.v, D AS D.v < B.v, C AS C.v > D.v + 5") {
    @Override
    void recompute(Events events, int[] rows, Answer answer) {
      double[] values = Arrays.stream(rows).mapToDouble(events::value).toArray();
      for (int at = 0; at + 3 < rows.length; at++) {
        if (values[at] > 55
            && values[at + 1] < values[at]
            && values[at + 2] < values[at + 1]
            && values[at + 3] > values[at + 2] + 5) {
          at += 3;
          answer.add(events.time(rows[at]), events.key(rows[at]));
        }
      }
    }
  },
  SESSIONS("sessions with a high mean", "") {
    @Override
    String text(Entrant engine) {
      // Flink joins two rows that are just one gap apart, and the others part them.
      return engine != Entrant.ESPER
          ? """
          SELECT max(t), k FROM TABLE(SESSION(TABLE events PARTITION BY k, DESCRIPTOR(t), INTERVAL '%s' SECOND))
          GROUP BY k, window_start, window_end HAVING avg(v) > 55"""
              .formatted(engine == Entrant.FLINK ? "0.999" : "1")
          : """
          create table Visit(name string primary key, newest long, total double, n long);
          create schema Closed(t long, k string, mean double);
          on Reading r merge Visit s where s.name = r.k
            when not matched then insert select r.k as name, r.t as newest, r.v as total, 1L as n
            when matched and r.t - s.newest >= 1000
              then insert into Closed select s.newest as t, s.name as k, s.total / s.n as mean
              then update set newest = r.t, total = r.v, n = 1L
            when matched then update set newest = r.t, total = s.total + r.v, n = s.n + 1;
          select t, k from Closed(mean > 55)""";
    }

    @Override
    void recompute(Events events, int[] rows, Answer answer) {
      double sum = 0;
      for (int from = 0, last = 0; last + 1 < rows.length; last++) {
        sum += events.value(rows[last]);
        if (events.time(rows[last + 1]) - events.time(rows[last]) >= 1000) {
          if (sum / (last + 1 - from) > 55) {
            answer.add(events.time(rows[last]), events.key(rows[last]));
          }
          from = last + 1;
          sum = 0;
        }
      }
    }
  };

  final String label;
  private final String pattern;

  SequenceQuery(String label, String pattern) {
    this.label = label;
    this.pattern = pattern;
  }

  String text(Entrant engine) {
    return engine == Entrant.ESPER
        ? "select t, k from Reading match_recognize (partition by k measures C.t as t, C.k as k %s)"
            .formatted(pattern)
        : "SELECT ended, k FROM events MATCH_RECOGNIZE (PARTITION BY k ORDER BY t MEASURES C.t AS ended AFTER MATCH SKIP PAST LAST ROW %s)"
            .formatted(pattern);
  }

  /** The rows are one key's. */
  abstract void recompute(Events events, int[] rows, Answer answer);

  /** Up to the time by which each key has had a later row, since engines differ over the rest. */
  Answer answer(Events events) {
    List<int[]> rowsByKey = PlainRules.rowsByKey(events);
    Answer answer =
        new Answer(
            rowsByKey.stream()
                .mapToLong(rows -> events.time(rows[rows.length - 1]) - 1)
                .min()
                .orElseThrow());
    rowsByKey.forEach(rows -> recompute(events, rows, answer));
    return answer;
  }
}
