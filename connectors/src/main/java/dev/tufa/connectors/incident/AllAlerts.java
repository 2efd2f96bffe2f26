package dev.tufa.connectors.incident;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the incidents of every alert, and Tufa's own trouble, into one sink's {@link Journal}. It
 * has a thread of its own, so it goes on while the sink's target is down. Thread-safe.
 */
public final class AllAlerts implements Subject {
  private static final String ALERT_MARK = "alert ";
  private static final String TROUBLE_MARK = "trouble";
  private static final long PACE_MILLIS = 20;
  private static final long STATEMENT_PATIENCE_MILLIS = 30_000;
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LONGEST_REST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Catalog catalog;
  private final Predicate<Notice> filter;
  private final Map<String, Tributary> byMark = new ConcurrentHashMap<>();
  private final Semaphore arrivals = new Semaphore(0);
  private final Runnable listener = arrivals::release;
  private @Nullable Journal journal;
  private @Nullable CatalogScope followed;
  private boolean fromOldest;

  /** The marks of the alerts that are yet to be settled in this round. */
  private final Deque<String> unsettled = new ArrayDeque<>();

  private long roundNanos;
  private long nextRoundNanos = System.nanoTime();

  /** Changes nothing until it is {@linkplain #begin begun}. */
  public AllAlerts(Catalog catalog, Predicate<Notice> filter) {
    this.catalog = catalog;
    this.filter = filter;
  }

  /**
   * Opens the journal with this id, and returns its log. Unless it is {@code fromOldest}, an alert
   * comes in with the incidents that are open once it has judged the stored rows.
   */
  public synchronized StreamLog begin(String id, boolean fromOldest) {
    this.fromOldest = fromOldest;
    journal = new Journal(catalog.store(), id);
    follow(TROUBLE_MARK, new OwnTrouble(catalog.troubles()), catalog.troubles().log());
    return journal.log();
  }

  private Journal journal() {
    return requireNonNull(journal);
  }

  /** Copies rows as they come, until the worker is stopped. */
  public void run(Worker worker) throws InterruptedException {
    while (!worker.isStopped()) {
      arrivals.drainPermits();
      boolean more = turn();
      worker.succeeded();
      if (!more) {
        boolean unused = arrivals.tryAcquire(Worker.POLL_MILLIS, TimeUnit.MILLISECONDS);
      }
      worker.pause(PACE_MILLIS);
    }
  }

  /**
   * Copies the rows for every write so far, of all alerts or of the one with a name. It does not
   * wait for one that is far behind.
   */
  public void catchUp(@Nullable String alert) {
    long start = System.nanoTime();
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof Incidents
          && (alert == null || listing.name().equalsIgnoreCase(alert))) {
        long left =
            STATEMENT_PATIENCE_MILLIS - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        OneStream.catchesUp(catalog.store(), requireNonNull(listing.object().logForSinks()), left);
      }
    }
    synchronized (this) {
      copyPresentRows();
      transact(
          () ->
              byMark.forEach(
                  (mark, each) -> {
                    if (alert == null || mark.equals(markOf(alert))) {
                      settle(each);
                    }
                  }));
    }
  }

  /** Copies the rows that the alerts have made by now. */
  public synchronized void copyPresentRows() {
    transact(this::followCatalog);
    for (Tributary each : byMark.values()) {
      long end = each.rows.log.endOffset();
      for (long before = -1; each.hasRows() && each.offset() > before && each.offset() < end; ) {
        before = each.offset();
        transact(each::copySome);
      }
    }
  }

  public synchronized void close() {
    byMark.values().forEach(each -> each.rows.log.removeListener(listener));
  }

  private void transact(Runnable work) {
    try {
      journal().transact(work);
    } catch (RuntimeException | OutOfMemoryError e) {
      followed = null;
      byMark.values().forEach(Tributary::doubt);
      throw e;
    }
  }

  /** Says whether work is left. */
  private synchronized boolean turn() {
    transact(
        () -> {
          followCatalog();
          byMark.values().stream().filter(Tributary::hasRows).forEach(Tributary::copySome);
        });
    if (unsettled.isEmpty() && System.nanoTime() - nextRoundNanos >= 0) {
      unsettled.addAll(byMark.keySet());
      roundNanos = 0;
    }
    if (!unsettled.isEmpty()) {
      transact(this::settleSome);
    }
    return !unsettled.isEmpty() || byMark.values().stream().anyMatch(Tributary::hasRows);
  }

  /** Alerts that are behind, or have much on a shelf, must not hold up the others' rows. */
  private void settleSome() {
    long start = System.nanoTime();
    while (!unsettled.isEmpty() && System.nanoTime() - start < SLICE_NANOS) {
      Optional.ofNullable(byMark.get(unsettled.remove())).ifPresent(this::settle);
    }
    roundNanos += System.nanoTime() - start;
    nextRoundNanos =
        System.nanoTime() + SLICE_NANOS + Math.min(10 * roundNanos, LONGEST_REST_NANOS);
  }

  private void settle(Tributary each) {
    if (!each.hasBegun() && (fromOldest || each.rows.catchesUp())) {
      StreamLog log = each.rows.log;
      each.begin(fromOldest ? log.startOffset() : log.endOffset());
    }
    if (each.hasBegun()) {
      each.settle();
    }
  }

  private void followCatalog() {
    CatalogScope scope = catalog.scope();
    if (scope == followed) {
      return;
    }
    // An alert that is stored and not in the scope may be about to open. One that did not open
    // keeps its incidents.
    Set<String> stored = new HashSet<>(Set.of(TROUBLE_MARK));
    catalog.store().entries().stream()
        .filter(entry -> entry.definition().kind().equals("ALERT"))
        .forEach(entry -> stored.add(markOf(entry.definition().name())));
    for (Listing listing : scope.listings()) {
      if (listing.object() instanceof Incidents alert) {
        follow(markOf(listing.name()), alert, requireNonNull(listing.object().logForSinks()));
      }
    }
    Stream.concat(journal().savedMarks().stream(), byMark.keySet().stream())
        .filter(mark -> mark.startsWith(ALERT_MARK) && !stored.contains(mark))
        .toList()
        .forEach(this::forget);
    followed = scope;
  }

  private static String markOf(String alert) {
    return ALERT_MARK + alert.toLowerCase(Locale.ROOT);
  }

  @SuppressWarnings("ReferenceEquality") // A replaced alert is another object.
  private void follow(String mark, Incidents alert, StreamLog log) {
    Tributary old = byMark.get(mark);
    if (old == null || old.alert != alert) {
      OneStream rows =
          new OneStream(
              log, () -> alert, alert.wording(), catalog.surroundings().clock(), catalog.store());
      byMark.put(mark, new Tributary(alert, rows, journal(), mark, filter));
      unsettled.addFirst(mark);
      log.removeListener(listener);
      log.addListener(listener);
    }
  }

  private void forget(String mark) {
    byMark.remove(mark);
    long now = catalog.surroundings().clock().millis();
    Tributary.endAll(journal(), mark.substring(ALERT_MARK.length()), "dropped", now);
    journal().setMark(mark, "");
  }

  @Override
  public List<Notice> notices(Batch rows) {
    return AlertRows.notices(rows);
  }

  @Override
  public List<String> names() {
    return AlertRows.PLAIN.names();
  }

  @Override
  public boolean hasIncidents() {
    return true;
  }

  @Override
  public boolean knowsOpen() {
    return true;
  }

  @Override
  public boolean asksForReminders() {
    return byMark.values().stream().anyMatch(each -> each.alert.repeatMillis() > 0);
  }

  @Override
  public boolean hasOwnMessage() {
    return false;
  }

  /** What is open by the journal's rows, with what its alert knows of it. */
  @Override
  public Optional<List<Standing>> open(long offset) {
    Map<String, Notice> told = new HashMap<>();
    Map<Tributary, Long> offsets = new HashMap<>();
    StreamLog log;
    synchronized (this) {
      log = journal().log();
      Set<String> rules = new HashSet<>();
      for (Notice raise : journal().told().raises()) {
        told.put(raise.id(), raise);
        rules.add(markOf(raise.rule()));
      }
      byMark.values().stream()
          .filter(each -> each.hasBegun() && rules.contains(markOf(each.alert.wording().name())))
          .forEach(each -> offsets.put(each, each.offset()));
    }
    List<Standing> ofAlerts = new ArrayList<>();
    // While many alerts are behind, each call asks some of them.
    List<Map.Entry<Tributary, Long>> asked = new ArrayList<>(offsets.entrySet());
    Collections.shuffle(asked);
    long start = System.nanoTime();
    asked.stream()
        .takeWhile(each -> System.nanoTime() - start < SLICE_NANOS)
        .forEach(each -> each.getKey().rows.open(each.getValue()).ifPresent(ofAlerts::addAll));
    return OneStream.unread(log, offset, this::notices)
        .map(
            unread -> {
              List<Standing> open = new ArrayList<>();
              for (Standing incident : ofAlerts) {
                Notice raise = told.get(incident.raise().id());
                if (raise != null) {
                  @Nullable Object[] row = AlertRows.of(raise);
                  open.add(
                      new Standing(
                          AlertRows.notice(row),
                          row,
                          incident.held() || unread.contains(raise.id()),
                          incident.acknowledged(),
                          incident.repeatMillis()));
                }
              }
              return open;
            });
  }
}
