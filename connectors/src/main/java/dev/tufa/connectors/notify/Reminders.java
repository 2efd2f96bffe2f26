package dev.tufa.connectors.notify;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.incident.Subject;
import java.util.HashMap;
import java.util.Map;

/** When each open incident was last spoken of. Not thread-safe. */
final class Reminders {
  private final long usualMillis;
  private final Map<String, Long> lastMillis = new HashMap<>();

  /** {@code usualMillis} is for rules that set no time of their own; 0 for no reminders. */
  Reminders(long usualMillis) {
    this.usualMillis = usualMillis;
  }

  void sent(Notice notice, long now) {
    if (notice.state() == Notice.State.CLEARED) {
      lastMillis.remove(notice.id());
    } else {
      lastMillis.put(notice.id(), now);
    }
  }

  boolean isDue(Subject.Standing incident, long now) {
    long period = incident.repeatMillis() > 0 ? incident.repeatMillis() : usualMillis;
    if (period == 0 || incident.acknowledged()) {
      return false;
    }
    // After a restart, periods count from the incident's start, so restarts put off no reminder.
    Notice raise = incident.raise();
    long last =
        lastMillis.computeIfAbsent(
            raise.id(), id -> now - Math.floorMod(now - raise.since(), period));
    return now - last >= period;
  }

  /** Tells the reminder that is due from the incident's others. */
  String turn(Notice raise) {
    return String.valueOf(lastMillis.get(raise.id()));
  }
}
