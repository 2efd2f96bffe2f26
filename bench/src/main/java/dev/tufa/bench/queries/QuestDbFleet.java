package dev.tufa.bench.queries;

import dev.tufa.bench.peers.QuestDb;
import io.questdb.cairo.ColumnType;
import io.questdb.cairo.TableWriter;
import io.questdb.cairo.sql.Record;
import io.questdb.cairo.sql.RecordCursor;
import io.questdb.cairo.sql.RecordCursorFactory;
import io.questdb.griffin.SqlException;
import java.io.IOException;
import java.util.stream.IntStream;

/** A {@link Fleet} in QuestDB, with an index on the host. */
final class QuestDbFleet implements AutoCloseable {
  private final QuestDb database = new QuestDb();

  QuestDbFleet(int rows) throws IOException, SqlException {
    String columns =
        Fleet.COLUMNS
            .replace("host VARCHAR", "host SYMBOL CAPACITY 1024 INDEX")
            .replace("VARCHAR", "SYMBOL");
    database.execute(
        "CREATE TABLE fleet (" + columns + ") TIMESTAMP(time) PARTITION BY DAY BYPASS WAL");
    Fleet fleet = new Fleet(Fleet.HOSTS);
    try (TableWriter table = database.writer("fleet")) {
      for (int i = 0; i < rows; i++) {
        fleet.next();
        TableWriter.Row row = table.newRow(fleet.time * 1000);
        row.putSym(1, fleet.host);
        row.putSym(2, fleet.site);
        for (int reading = 0; reading < fleet.readings.length; reading++) {
          row.putDouble(3 + reading, fleet.readings[reading]);
        }
        row.putSym(3 + fleet.readings.length, fleet.state);
        row.append();
      }
      table.commit();
    }
  }

  /** The query is compiled once, as QuestDB's server has it. */
  double millis(Totals expected, String sql) throws Exception {
    return millis(database, expected, sql);
  }

  static double millis(QuestDb database, Totals expected, String sql) throws Exception {
    try (RecordCursorFactory query = database.compile(sql)) {
      return Folders.millis(expected, sql, () -> run(database, query));
    }
  }

  private static Totals run(QuestDb database, RecordCursorFactory query) throws SqlException {
    long began = System.nanoTime();
    int[] types =
        IntStream.range(0, query.getMetadata().getColumnCount())
            .map(query.getMetadata()::getColumnType)
            .toArray();
    double[] sums = new double[types.length];
    long count = 0;
    try (RecordCursor rows = database.open(query)) {
      for (Record row = rows.getRecord(); rows.hasNext(); count++) {
        for (int i = 0; i < types.length; i++) {
          sums[i] +=
              switch (ColumnType.tagOf(types[i])) {
                case ColumnType.SYMBOL -> row.getSymA(i).toString().hashCode();
                case ColumnType.TIMESTAMP -> row.getTimestamp(i) / 1000.0;
                case ColumnType.LONG -> (double) row.getLong(i);
                default -> row.getDouble(i);
              };
        }
      }
    }
    return new Totals(count, sums, System.nanoTime() - began);
  }

  @Override
  public void close() throws IOException {
    database.close();
  }
}
