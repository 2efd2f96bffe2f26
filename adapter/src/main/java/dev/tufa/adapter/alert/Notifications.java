package dev.tufa.adapter.alert;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.rule.RuleFactory;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.Span;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an alert's definition says of how people are told. None of it changes a row. */
record Notifications(Wording wording, String severity, long repeatMillis) {
  static final List<String> OPTIONS = List.of(Wording.MESSAGE, Incidents.REPEAT_EVERY);

  private static final List<String> BEFORE_DURATIONS = List.of(" for ", " in ", " sampled every ");

  /** An alert has either a condition to {@code raise} it or a limit to its {@code silence}. */
  static Notifications of(
      RuleFactory rule,
      Schema output,
      @Nullable Condition raise,
      @Nullable Span silence,
      String severity,
      WithClause options) {
    StringBuilder when = new StringBuilder(raise == null ? "silent" : raise.metric().text());
    List<Span> durations = raise == null ? List.of(requireNonNull(silence)) : raise.durations();
    for (int i = 0; i < durations.size(); i++) {
      when.append(BEFORE_DURATIONS.get(i)).append(words(durations.get(i).millis()));
    }
    String condition = "rule: " + when;
    return new Notifications(
        rule.wording(output)
            .ofRule(
                raise == null ? List.of("last_seen") : rule.labels(), values -> condition, options),
        severity,
        options
            .value(Incidents.REPEAT_EVERY, Incidents.REPEAT_EXPECTED, Incidents::parseRepeat)
            .orElse(0L));
  }

  /** In the largest unit that leaves no fraction: "3 minutes". */
  private static String words(long millis) {
    TimeUnit unit =
        Stream.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES, TimeUnit.SECONDS)
            .filter(each -> millis % each.toMillis(1) == 0)
            .findFirst()
            .orElse(TimeUnit.MILLISECONDS);
    long count = millis / unit.toMillis(1);
    String plural = unit.name().toLowerCase(Locale.ROOT);
    return count + " " + (count == 1 ? plural.substring(0, plural.length() - 1) : plural);
  }
}
