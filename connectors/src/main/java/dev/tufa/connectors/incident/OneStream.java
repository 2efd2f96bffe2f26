package dev.tufa.connectors.incident;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of one rule or stream. */
public final class OneStream implements Subject {
  private static final long LEAST_PATIENCE_MILLIS = 200;
  private static final long MOST_PATIENCE_MILLIS = 6_400;
  private static final long MOST_UNREAD_ROWS = 10_000;

  final StreamLog log;
  final InstantSource clock;

  private final Supplier<@Nullable Object> rule;
  private final Wording plain;
  private final @Nullable Store store;

  /** It grows while the rule is behind, so that one which always is a little gets its turn. */
  private final AtomicLong patienceMillis = new AtomicLong(LEAST_PATIENCE_MILLIS);

  /**
   * Follows a log.
   *
   * @param rule what has the stream's name now, since a rule may be replaced under its sinks
   * @param plain the wording while that has none
   * @param store null where this process does not run the rule
   */
  public OneStream(
      StreamLog log,
      Supplier<@Nullable Object> rule,
      Wording plain,
      InstantSource clock,
      @Nullable Store store) {
    this.log = log;
    this.rule = rule;
    this.plain = plain;
    this.clock = clock;
    this.store = store;
  }

  private Wording wording() {
    return rule.get() instanceof Wording.Source source
            && source.wording().schema().equals(log.schema())
        ? source.wording()
        : plain;
  }

  @Override
  public List<Notice> notices(Batch rows) {
    return wording().notices(rows, clock.millis());
  }

  @Override
  public List<String> names() {
    return wording().names();
  }

  @Override
  public boolean hasIncidents() {
    return plain.hasIncidents();
  }

  @Override
  public boolean knowsOpen() {
    return store != null && rule.get() instanceof Incidents;
  }

  @Override
  public boolean asksForReminders() {
    return rule.get() instanceof Incidents alert && alert.repeatMillis() > 0;
  }

  @Override
  public boolean hasOwnMessage() {
    return wording().message() != null;
  }

  @Override
  public Subject keyedBy(List<String> columns) {
    Wording keyed =
        Wording.plain(plain.name(), plain.schema(), plain.timeColumn(), columns, plain.stream());
    return new OneStream(log, rule, keyed, clock, store);
  }

  @Override
  public Optional<List<Standing>> open(long offset) {
    try {
      return standing(offset);
    } catch (TufaException e) {
      if (e.code() != ErrorCode.UNKNOWN_OBJECT) {
        throw e;
      }
      return Optional.empty(); // The alert is just being dropped.
    }
  }

  private Optional<List<Standing>> standing(long offset) {
    // A rule that is behind holds what was open at some time in the past.
    if (!(rule.get() instanceof Incidents alert)
        || !alert.wording().schema().equals(log.schema())
        || !catchesUp()) {
      return Optional.empty();
    }
    List<Incidents.Open> open = alert.open();
    if (!catchesUp()) {
      return Optional.empty();
    }
    List<Notice> raises =
        alert.wording().notices(open.stream().map(Incidents.Open::raise).toList());
    return unread(log, offset, this::notices)
        .map(
            unread -> {
              List<Standing> standing = new ArrayList<>();
              for (Incidents.Open incident : open) {
                Notice raise = raises.get(standing.size());
                standing.add(
                    new Standing(
                        raise,
                        incident.raise(),
                        incident.shelvedUntil() != null || unread.contains(raise.id()),
                        incident.acknowledgement() != null,
                        alert.repeatMillis()));
              }
              return standing;
            });
  }

  /** Whether the log has the rows for every write so far, after a short wait at most. */
  boolean catchesUp() {
    long patience = patienceMillis.get();
    boolean caughtUp = store != null && catchesUp(store, log, patience);
    patienceMillis.set(
        caughtUp
            ? Math.max(LEAST_PATIENCE_MILLIS, patience * 3 / 4)
            : Math.min(MOST_PATIENCE_MILLIS, 2 * patience));
    return caughtUp;
  }

  @CanIgnoreReturnValue
  static boolean catchesUp(Store store, StreamLog log, long patienceMillis) {
    long start = System.nanoTime();
    try {
      store.catchUp(
          log, () -> System.nanoTime() - start > TimeUnit.MILLISECONDS.toNanos(patienceMillis));
      return true;
    } catch (TufaException e) {
      if (e.code() != ErrorCode.CANCELLED) {
        throw e;
      }
      return false;
    }
  }

  /** The ids of the notices from an offset on, unless there are many. */
  static Optional<Set<String>> unread(
      StreamLog log, long offset, Function<Batch, List<Notice>> notices) {
    if (log.endOffset() - offset > MOST_UNREAD_ROWS) {
      return Optional.empty();
    }
    Set<String> ids = new HashSet<>();
    LogReader reader = log.read(offset);
    reader.stopAt(log.end());
    for (LogEntry entry = reader.poll(); entry != null; entry = reader.poll()) {
      notices.apply(entry.rows()).forEach(notice -> ids.add(notice.id()));
    }
    return Optional.of(ids);
  }
}
