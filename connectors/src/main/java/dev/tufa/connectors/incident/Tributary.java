package dev.tufa.connectors.incident;

import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Copies the incidents of one alert into a {@link Journal}, inside a transaction of that. The
 * filter judges a raise, and a clear goes where its raise went. Not thread-safe.
 */
final class Tributary {
  private static final int ROWS_PER_TURN = 20_000;

  final Incidents alert;
  final OneStream rows;

  /** Whether the journal may differ from what is open in a way that no row will mend. */
  private boolean isInDoubt = true;

  /** The incidents that were looked at since the doubt began. */
  private final Set<String> settled = new HashSet<>();

  private final Journal journal;
  private final Predicate<Notice> filter;
  private final StreamLog log;

  /** Its value is the log's id and the offset of the next row. */
  private final String mark;

  Tributary(
      Incidents alert, OneStream rows, Journal journal, String mark, Predicate<Notice> filter) {
    this.alert = alert;
    this.rows = rows;
    this.journal = journal;
    this.mark = mark;
    this.filter = filter;
    log = rows.log;
  }

  boolean hasBegun() {
    return journal.mark(mark).startsWith(log.id() + " ");
  }

  long offset() {
    return Long.parseLong(journal.mark(mark).split(" ", 2)[1]);
  }

  private void moveTo(long offset) {
    journal.setMark(mark, log.id() + " " + offset);
  }

  /** An earlier alert of this name had other keys, or was dropped unseen. */
  void begin(long offset) {
    if (!journal.mark(mark).isEmpty()) {
      endAll(journal, alert.wording().name(), "replaced", rows.clock.millis());
    }
    moveTo(offset);
    doubt();
  }

  void doubt() {
    isInDoubt = true;
    settled.clear();
  }

  static void endAll(Journal journal, String alert, String reason, long now) {
    journal.told().raises().stream()
        .filter(raise -> raise.rule().equalsIgnoreCase(alert))
        .forEach(raise -> journal.add(raise.ended(now, reason)));
  }

  boolean hasRows() {
    return hasBegun() && offset() < log.endOffset();
  }

  void copySome() {
    if (offset() < log.startOffset() && !passGap()) {
      return;
    }
    long first = offset();
    LogReader reader = log.read(first);
    for (LogEntry entry = reader.poll(); entry != null; entry = reader.poll()) {
      rows.notices(entry.rows()).forEach(this::copy);
      if (entry.endOffset() - first >= ROWS_PER_TURN) {
        break;
      }
    }
    moveTo(reader.position().offset());
  }

  private void copy(Notice notice) {
    Notice raise = journal.told().find(notice);
    if (notice.state() != Notice.State.CLEARED) {
      if (filter.test(notice)) {
        journal.add(notice);
      }
    } else if (raise != null) {
      journal.add(notice.withSeverity(raise.severity()));
    }
  }

  /** The alert's retention has taken rows while the sink was stopped. Ends what they ended. */
  private boolean passGap() {
    long end = log.endOffset();
    Optional<List<Subject.Standing>> open = rows.open(end);
    if (open.isEmpty()) {
      return false;
    }
    Set<String> still = new HashSet<>();
    open.get().forEach(incident -> still.add(incident.raise().incidentId()));
    journal.told().raises().stream()
        .filter(raise -> raise.rule().equalsIgnoreCase(alert.wording().name()))
        .filter(raise -> !still.contains(raise.incidentId()))
        .forEach(
            raise ->
                journal.add(raise.ended(rows.clock.millis(), "ended while the sink was stopped")));
    moveTo(log.startOffset());
    doubt();
    return true;
  }

  /** Raises what is open and was not told, as at the start or under another severity. */
  void settle() {
    if (!isInDoubt) {
      return;
    }
    Optional<List<Subject.Standing>> open = rows.open(Math.max(offset(), log.startOffset()));
    isInDoubt = open.isEmpty();
    for (Subject.Standing incident : open.orElse(List.of())) {
      Notice raise = incident.raise();
      if (incident.held()) {
        isInDoubt |= !settled.contains(raise.incidentId());
      } else if (settled.add(raise.incidentId())) {
        Notice told = journal.told().find(raise);
        if (!filter.test(raise)) {
          if (told != null) {
            journal.add(told.ended(rows.clock.millis(), "no longer sent here"));
          }
        } else if (!journal.told().has(raise)) {
          journal.add(raise);
        }
      }
    }
    if (!isInDoubt) {
      settled.clear();
    }
  }
}
