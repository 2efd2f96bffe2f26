package dev.tufa.connectors.incident;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.streaming.batch.Batch;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a sink's rows are about: one rule or stream, or all alerts. Thread-safe. */
public interface Subject {
  /**
   * An incident that is open.
   *
   * @param row the raise, in the columns of the sink's rows
   * @param held whether nothing is to be said of it now: it is shelved, or has rows on their way
   * @param repeatMillis its rule's time between reminders, or 0
   */
  record Standing(
      Notice raise,
      @Nullable Object[] row,
      boolean held,
      boolean acknowledged,
      long repeatMillis) {}

  List<Notice> notices(Batch rows);

  /** What a template over the notices may name. */
  List<String> names();

  /** Whether the rows are raises and clears. */
  boolean hasIncidents();

  /** Whether {@link #open} can tell. Rows that merely look like an alert's have no one to ask. */
  boolean knowsOpen();

  /** Whether a rule asks for reminders by itself. */
  boolean asksForReminders();

  /** Whether a rule has a message of its own, which its rows lack. */
  boolean hasOwnMessage();

  /** What is open, for a reader that has come to an offset. Empty while the rule is behind. */
  Optional<List<Standing>> open(long offset);

  /** With other columns as the keys, unless a rule's incidents have settled them. */
  default Subject keyedBy(List<String> columns) {
    return this;
  }
}
