package dev.tufa.server.console;

import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.KeyClock;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the rows that a rule writes. */
final class Findings {
  /**
   * One of them. Times are in milliseconds.
   *
   * @param what an alert's state, or the name of a detector's metric
   * @param since the start of the incident, in an alert's row
   */
  record Finding(
      long time,
      Map<String, @Nullable String> key,
      String what,
      @Nullable Long since,
      String details) {}

  private final Schema schema;
  private final int timeColumn;
  private final List<String> keys;
  private final boolean hasIncidents;

  Findings(Schema schema, int timeColumn, List<String> keys) {
    this.schema = schema;
    this.timeColumn = timeColumn;
    this.keys = keys.stream().filter(key -> schema.indexOf(key) >= 0).toList();
    hasIncidents = schema.indexOf("state") >= 0 && schema.indexOf("since") >= 0;
  }

  /** Gives the stored rows that have these values in some of their columns, oldest first. */
  static void scan(
      Visit visit,
      StreamLog log,
      Map<String, @Nullable String> wanted,
      ObjLongConsumer<@Nullable Object[]> rowAndOffset) {
    Schema schema = log.schema();
    int[] columns = wanted.keySet().stream().mapToInt(schema::indexOf).toArray();
    @Nullable String[] texts = wanted.values().toArray(String[]::new);
    if (Arrays.stream(columns).anyMatch(column -> column < 0)) {
      return;
    }
    HistoryReader reader = log.history();
    for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
      visit.requireWanted();
      Batch rows = entry.rows();
      for (int row = 0; row < rows.size(); row++) {
        boolean matches = true;
        for (int i = 0; matches && i < columns.length; i++) {
          Object value = rows.column(columns[i]).get(row);
          matches = Objects.equals(texts[i], Keys.text(schema.type(columns[i]), value));
        }
        if (matches) {
          rowAndOffset.accept(rows.row(row), entry.offsetOf(row));
        }
      }
    }
  }

  Finding of(@Nullable Object[] row) {
    return new Finding(
        timeColumn < 0 ? 0 : millis(row, timeColumn),
        key(row),
        text(row, hasIncidents ? "state" : "anomaly_string"),
        hasIncidents ? millis(row, schema.indexOf("since")) : null,
        text(row, "details"));
  }

  Map<String, @Nullable String> key(@Nullable Object[] row) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    for (String name : keys) {
      int column = schema.indexOf(name);
      key.put(name, Keys.text(schema.type(column), row[column]));
    }
    return key;
  }

  /** Empty if there is no such column. */
  String text(@Nullable Object[] row, String name) {
    int column = schema.indexOf(name);
    return column < 0 ? "" : Objects.toString(Keys.text(schema.type(column), row[column]), "");
  }

  private long millis(@Nullable Object[] row, int column) {
    return row[column] instanceof Long units
        ? units * KeyClock.millisPerUnit(schema.type(column))
        : 0;
  }
}
