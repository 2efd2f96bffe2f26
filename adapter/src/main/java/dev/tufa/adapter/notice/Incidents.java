package dev.tufa.adapter.notice;

import com.google.common.base.Preconditions;
import dev.tufa.adapter.parse.WithClause;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A rule whose rows raise and clear incidents, as sinks see it. */
public interface Incidents extends Wording.Source {
  String REPEAT_EVERY = "repeat_every";
  String REPEAT_EXPECTED = "a duration of a second or more, such as 30 MINUTES";

  /**
   * An incident that is open.
   *
   * @param raise the row that raised it, with the severity that its rule has now
   */
  record Open(
      @Nullable Object[] raise,
      @Nullable Long shelvedUntil,
      @Nullable Acknowledgement acknowledgement) {}

  record Acknowledgement(String user, long time) {}

  /** After every write so far. */
  List<Open> open();

  /** The time between two reminders, or 0 if the rule leaves that to the sink. */
  long repeatMillis();

  /** Reads the value of {@link #REPEAT_EVERY}. */
  static long parseRepeat(String text) {
    long millis =
        WithClause.of(Map.of(REPEAT_EVERY, text)).duration(REPEAT_EVERY).orElseThrow().millis();
    Preconditions.checkArgument(millis >= 1000);
    return millis;
  }
}
