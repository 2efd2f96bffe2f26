package dev.tufa.adapter.catalog;

import static dev.tufa.adapter.catalog.SystemTables.text;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.breach.Transition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Turns Tufa's own trouble into raises and clears. The open incidents are the marks of their log,
 * set in the commit of the row, so a restart neither repeats a raise nor loses a clear.
 */
final class TroubleIncidents {
  static final Schema COLUMNS =
      Schema.of(
          new Column("time", DataType.TIMESTAMP, false),
          text("kind"),
          text("name"),
          text("state"),
          new Column("since", DataType.TIMESTAMP),
          text("severity"),
          text("details"));

  private static final String ENTRY_KIND = "TROUBLES";
  private static final Retention KEPT = new Retention(TimeUnit.DAYS.toMillis(90), Long.MAX_VALUE);

  /** Trouble that may be brief is raised, and any is cleared, only after this long. */
  private static final long STEADY_MILLIS = 5_000;

  private final Store store;

  /** Since when each subject has been other than its incident, or the lack of one, says. */
  private Map<String, Long> changedSince = Map.of();

  private volatile @Nullable StreamLog log;

  private record Incident(String kind, String name, long since, String severity, String details) {
    static Incident of(Trouble trouble, long since) {
      String details =
          JsonNodeFactory.instance
              .objectNode()
              .put("status", trouble.status())
              .put("cause", trouble.cause())
              .toString();
      return new Incident(trouble.kind(), trouble.name(), since, trouble.severity(), details);
    }

    static Incident ofMark(String subject, String mark) {
      String[] about = subject.split(" ", 2);
      String[] parts = mark.split(" ", 3);
      return new Incident(about[0], about[1], Long.parseLong(parts[0]), parts[1], parts[2]);
    }

    String mark() {
      return since + " " + severity + " " + details;
    }

    @Nullable Object[] row(long time, Transition state) {
      return new Object[] {
        Math.max(time, since), kind, name, state.name(), since, severity, details
      };
    }
  }

  TroubleIncidents(Store store) {
    this.store = store;
    store.entries().stream()
        .filter(entry -> entry.definition().kind().equals(ENTRY_KIND))
        .forEach(this::open);
  }

  private void open(CatalogEntry entry) {
    store.log(entry).setRetention(KEPT);
    log = store.log(entry);
  }

  /** It is made when first needed. */
  synchronized StreamLog log() {
    if (log == null) {
      Definition definition = Definition.hidden(ENTRY_KIND, "tufa_trouble", Map.of());
      open(store.put(null, definition, LogSpec.stream(COLUMNS, 0)));
    }
    return requireNonNull(log);
  }

  private Map<String, Incident> openBySubject() {
    Map<String, Incident> open = new TreeMap<>();
    StreamLog made = log;
    if (made != null) {
      made.marks().forEach((subject, mark) -> open.put(subject, Incident.ofMark(subject, mark)));
    }
    return open;
  }

  List<@Nullable Object[]> openRaises() {
    return openBySubject().values().stream()
        .map(incident -> incident.row(incident.since, Transition.RAISED))
        .toList();
  }

  /** For one thread at a time. The incidents of {@code unknown} subjects stay as they are. */
  void update(List<Trouble> troubles, Set<String> unknown, long now) {
    Map<String, Incident> unclaimed = openBySubject();
    Map<String, Long> changed = new HashMap<>();
    BatchBuilder rows = new BatchBuilder(COLUMNS);
    Map<String, String> marks = new HashMap<>();
    for (Trouble trouble : troubles) {
      Incident open = unclaimed.remove(trouble.subject());
      if ((open == null || isWorse(trouble, open))
          && (!trouble.mayBeBrief() || isSteady("+" + trouble.subject(), now, changed))) {
        if (open != null) {
          rows.addRow(open.row(now, Transition.CLEARED));
        }
        Incident raised = Incident.of(trouble, open == null ? now : Math.max(now, open.since + 1));
        rows.addRow(raised.row(now, Transition.RAISED));
        marks.put(trouble.subject(), raised.mark());
      }
    }
    unclaimed.forEach(
        (subject, open) -> {
          if (!unknown.contains(subject) && isSteady("-" + subject, now, changed)) {
            rows.addRow(open.row(now, Transition.CLEARED));
            marks.put(subject, "");
          }
        });
    changedSince = changed;
    if (!marks.isEmpty()) {
      log().append(List.of(rows.build()), marks);
    }
  }

  private static boolean isWorse(Trouble trouble, Incident open) {
    return trouble.severity().equals(Trouble.CRITICAL) && !open.severity.equals(Trouble.CRITICAL);
  }

  private boolean isSteady(String change, long now, Map<String, Long> changed) {
    long since = changedSince.getOrDefault(change, now);
    changed.put(change, since);
    return now - since >= STEADY_MILLIS;
  }

  Feed history() {
    BatchBuilder rows = new BatchBuilder(COLUMNS);
    StreamLog made = log;
    if (made != null) {
      HistoryReader reader = made.history();
      for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
        rows.addRows(entry.rows(), 0, entry.rows().size());
      }
    }
    return Feed.of(rows.build());
  }
}
