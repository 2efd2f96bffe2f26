package dev.tufa.adapter.alert;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.streaming.breach.AlertClause;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.Span;
import java.util.ArrayList;
import java.util.List;

/**
 * A WHEN or CLEAR WHEN clause: {@code metric [FOR d [IN w SAMPLED EVERY i]]}.
 *
 * @param durations d, w and i, as far as they were written
 */
record Condition(Fragment metric, List<Span> durations) {
  static Condition read(SqlReader reader) {
    Fragment metric = reader.expression();
    SourceLocation position = reader.position();
    List<Span> durations = new ArrayList<>();
    if (reader.accept("FOR")) {
      durations.add(duration(reader));
      if (reader.accept("IN")) {
        durations.add(duration(reader));
        reader.expect("SAMPLED", "EVERY");
        durations.add(duration(reader));
      }
    }
    try {
      AlertClause.of(durations.stream().mapToLong(Span::millis).toArray());
    } catch (TufaException e) {
      throw position.error(e.code(), e.getMessage());
    }
    return new Condition(metric, durations);
  }

  /** A duration of fixed length. */
  static Span duration(SqlReader reader) {
    SourceLocation position = reader.position();
    Span span = reader.duration();
    if (span.unit() == Span.Unit.MONTHS) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "Months differ in length. Give this duration in days.");
    }
    return span;
  }

  static Span positiveDuration(SqlReader reader, String clause) {
    SourceLocation position = reader.position();
    Span span = duration(reader);
    if (span.amount() == 0) {
      throw position.error(ErrorCode.INVALID_PARAMETER, clause + " must be above zero.");
    }
    return span;
  }

  boolean addsUpBreaches() {
    return durations.size() > 1;
  }

  /** This clause's arguments of alert_state. */
  String arguments(List<String> parts) {
    return String.join(", 'OR', ", parts)
        + durations.stream().map(span -> ", " + SqlText.interval(span)).collect(joining());
  }
}
