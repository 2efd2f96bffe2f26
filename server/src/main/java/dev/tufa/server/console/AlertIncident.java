package dev.tufa.server.console;

import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.server.console.Findings.Finding;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An incident of an alert, from its raise to its clear.
 *
 * @param row the raise; the clear, if retention has dropped that
 * @param handling null unless it is open, and its alert is up to date
 */
record AlertIncident(
    Rule alert,
    @Nullable Object[] row,
    Finding raise,
    String severity,
    @Nullable Finding clear,
    Incidents.@Nullable Open handling) {
  /** An alert with more than this left to read is not waited for. */
  private static final long MOST_ROWS_BEHIND = 1_000_000;

  long since() {
    return Objects.requireNonNullElse(raise.since(), raise.time());
  }

  boolean isShelved() {
    return handling != null && handling.shelvedUntil() != null;
  }

  boolean isAcknowledged() {
    return handling != null && handling.acknowledgement() != null;
  }

  boolean isUnhandled() {
    return clear == null && !isShelved() && !isAcknowledged();
  }

  String message() {
    Wording wording = ((Incidents) alert.derived()).wording();
    return wording.notices(Collections.singletonList(row)).get(0).message();
  }

  static boolean isBehind(Rule alert) {
    return alert.derived().input().log().endOffset() - alert.log().cause().offset()
        > MOST_ROWS_BEHIND;
  }

  static List<AlertIncident> open(Visit visit, Rule alert) {
    if (isBehind(alert)) {
      return replay(visit, alert, Map.of(), past -> {});
    }
    Findings findings = alert.findings();
    return ((Incidents) alert.derived())
        .open().stream().map(open -> of(alert, findings, open.raise(), null, open)).toList();
  }

  /** Gives the past incidents of the keys that match, and returns those that have no clear yet. */
  static List<AlertIncident> replay(
      Visit visit, Rule alert, Map<String, @Nullable String> key, Consumer<AlertIncident> past) {
    Findings findings = alert.findings();
    Map<Map<String, @Nullable String>, @Nullable Object[]> raises = new HashMap<>();
    Findings.scan(
        visit,
        alert.log(),
        key,
        (row, offset) -> {
          Finding finding = findings.of(row);
          if (finding.what().equals("RAISED")) {
            raises.put(finding.key(), row);
          } else {
            @Nullable Object[] raise = raises.remove(finding.key());
            past.accept(of(alert, findings, raise == null ? row : raise, finding, null));
          }
        });
    return raises.values().stream().map(row -> of(alert, findings, row, null, null)).toList();
  }

  private static AlertIncident of(
      Rule alert,
      Findings findings,
      @Nullable Object[] row,
      @Nullable Finding clear,
      Incidents.@Nullable Open handling) {
    return new AlertIncident(
        alert, row, findings.of(row), findings.text(row, "severity"), clear, handling);
  }
}
