package dev.tufa.connectors.incident;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.storage.log.Retention;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * The hidden log that a sink for all alerts reads. Its marks say how far each alert has been
 * copied, and which incidents are open by its rows. They are set in the commit of those rows, so a
 * crash neither loses a row nor repeats one. Not thread-safe.
 */
public final class Journal {
  /** The property of a sink's entry that names its journal. */
  public static final String PROPERTY = "journal";

  private static final String KIND = "JOURNAL";
  private static final String TOLD = "told";

  /** Rows that are not yet delivered stay longer. */
  private static final Retention KEPT = new Retention(TimeUnit.DAYS.toMillis(7), Long.MAX_VALUE);

  private final StreamLog log;
  private final Map<String, String> newMarks = new HashMap<>();
  private BatchBuilder rows = new BatchBuilder(AlertRows.COLUMNS);
  private Told told;

  /** Opens the journal with this id, or makes it. */
  Journal(Store store, String id) {
    CatalogEntry entry =
        store.entries().stream()
            .filter(each -> isJournal(each) && each.definition().name().equals(id))
            .findFirst()
            .orElseGet(
                () ->
                    store.put(
                        null,
                        Definition.hidden(KIND, id, Map.of()),
                        LogSpec.stream(AlertRows.COLUMNS, 0)));
    log = store.log(entry);
    log.setRetention(KEPT);
    told = new Told(mark(TOLD));
  }

  private static boolean isJournal(CatalogEntry entry) {
    return entry.definition().kind().equals(KIND);
  }

  /** Drops the journals whose sinks are gone. */
  public static void sweep(Store store) {
    List<CatalogEntry> entries = store.entries();
    Set<String> used =
        entries.stream()
            .map(entry -> entry.definition().properties().getOrDefault(PROPERTY, ""))
            .collect(Collectors.toSet());
    entries.stream()
        .filter(entry -> isJournal(entry) && !used.contains(entry.definition().name()))
        .forEach(store::drop);
  }

  StreamLog log() {
    return log;
  }

  Told told() {
    return told;
  }

  /** Empty if it is not set. */
  String mark(String name) {
    return newMarks.getOrDefault(name, log.marks().getOrDefault(name, ""));
  }

  Set<String> savedMarks() {
    return log.marks().keySet();
  }

  void setMark(String name, String value) {
    if (!value.equals(mark(name))) {
      newMarks.put(name, value);
    }
  }

  void add(Notice notice) {
    rows.addRow(AlertRows.of(notice));
    told.add(notice);
  }

  /** Keeps all that the work adds and sets, or nothing if anything fails. */
  void transact(Runnable work) {
    try {
      work.run();
      if (rows.size() > 0 || !newMarks.isEmpty()) {
        newMarks.put(TOLD, told.text());
        log.append(List.of(rows.build()), Map.copyOf(newMarks));
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      rows = new BatchBuilder(AlertRows.COLUMNS);
      told = new Told(log.marks().getOrDefault(TOLD, ""));
      throw e;
    } finally {
      newMarks.clear();
    }
  }
}
