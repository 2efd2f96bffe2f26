package dev.tufa.bench.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Postgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/**
 * pgjdbc against a durable Tufa and against PostgreSQL as installed, with the same statements.
 * PostgreSQL loads a table with no index, and gets one for the one-key query afterwards.
 */
public final class PostgresBenchmark implements Benchmark {
  private static final int ROWS = Integer.getInteger("bench.rows", 1_000_000);
  private static final int ROUNDS = 6;
  private static final int KEYS = 1000;
  private static final int QUERIES = ROWS / 100;
  private static final int FETCH_ROWS = 10_000;
  private static final long START_MILLIS = 1_700_000_000_000L;
  private static final double TIMES_POSTGRES = 2;
  private static final String COLUMNS = " events (time timestamptz, k text, v float8)";

  /** Does the work once, and gives its nanoseconds. */
  private interface Work {
    long run(Sql sql) throws Exception;
  }

  /** The two take turns, so that neither meets a colder driver. The best round counts. */
  private record Race(Sql ours, Sql theirs, Report report) {
    void run(String measure, Work work) throws Exception {
      long tufa = Long.MAX_VALUE;
      long postgres = Long.MAX_VALUE;
      for (int round = 0; round < ROUNDS; round++) {
        tufa = Math.min(tufa, work.run(ours));
        postgres = Math.min(postgres, work.run(theirs));
      }
      report.rates(
          "pgjdbc " + measure + ", M rows/s",
          ROWS * 1e3 / tufa,
          Map.of("PostgreSQL", ROWS * 1e3 / postgres),
          TIMES_POSTGRES);
    }
  }

  @Override
  public String name() {
    return "postgres";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    byte[] csv =
        IntStream.range(0, ROWS)
            .mapToObj(
                row -> Instant.ofEpochMilli(millis(row)) + "," + key(row) + "," + value(row) + "\n")
            .collect(joining())
            .getBytes(UTF_8);
    try (Scratch data = Scratch.create();
        TufaEndpoint tufa = new TufaEndpoint(data.folder());
        Sql ours = Sql.open("jdbc:postgresql://127.0.0.1:" + tufa.port() + "/tufa");
        Scratch cluster = Scratch.create();
        Postgres postgres = new Postgres(cluster.folder());
        Sql theirs = new Sql(postgres.connect())) {
      Race race = new Race(ours, theirs, report);
      race.run("COPY FROM STDIN", sql -> load(sql, sql.equals(ours) ? "STREAM" : "TABLE", csv));
      theirs.run("CREATE INDEX ON events (k, time)", "VACUUM ANALYZE events");
      race.run("read as text", sql -> read(sql.connection(), 0, true));
      race.run("read in binary", sql -> read(sql.connection(), -1, true));
      race.run("read as text, hardly decoded", sql -> read(sql.connection(), 0, false));
      race.run("COPY TO STDOUT", PostgresBenchmark::unload);
      askByKey(ours.connection());
      double median = askByKey(ours.connection());
      String measure = "pgjdbc prepared query for one key's latest row, median ms";
      report.bounded(measure, median, 1);
      report.times(
          "The same beside an index, ms",
          median,
          Map.of("PostgreSQL", askByKey(theirs.connection())),
          Report.NO_TARGET);
    }
  }

  private static long millis(int row) {
    return START_MILLIS + row * 10L;
  }

  private static String key(int row) {
    return "device-" + row % KEYS;
  }

  private static double value(int row) {
    return Math.floorMod(row * 7919L, 10_007) / 100.0;
  }

  private static CopyManager copier(Sql sql) throws SQLException {
    return sql.connection().unwrap(PGConnection.class).getCopyAPI();
  }

  private static long load(Sql sql, String kind, byte[] csv) throws SQLException, IOException {
    sql.run(
        "SET TIME ZONE 'UTC'", "DROP " + kind + " IF EXISTS events", "CREATE " + kind + COLUMNS);
    long began = System.nanoTime();
    check(copier(sql).copyIn("COPY events FROM STDIN CSV", new ByteArrayInputStream(csv)) == ROWS);
    return System.nanoTime() - began;
  }

  private static long unload(Sql sql) throws SQLException, IOException {
    long began = System.nanoTime();
    check(
        copier(sql).copyOut("COPY events TO STDOUT CSV", OutputStream.nullOutputStream()) == ROWS);
    return System.nanoTime() - began;
  }

  /**
   * With a threshold of -1 the driver asks for binary values, and with 0 it never does. To make
   * Java's objects of them costs the driver more than either server spends, so one measure has only
   * every thousandth row decoded.
   */
  private static long read(Connection connection, int threshold, boolean decodesAll)
      throws SQLException {
    connection.setAutoCommit(false);
    long began = System.nanoTime();
    long count = 0;
    try (PreparedStatement query = connection.prepareStatement("SELECT time, k, v FROM events")) {
      query.unwrap(org.postgresql.PGStatement.class).setPrepareThreshold(threshold);
      query.setFetchSize(FETCH_ROWS);
      for (ResultSet rows = query.executeQuery(); rows.next(); count++) {
        if (!decodesAll && count % 1000 != 0) {
          continue;
        }
        int row =
            (int)
                ((rows.getObject(1, OffsetDateTime.class).toInstant().toEpochMilli() - START_MILLIS)
                    / 10);
        check(rows.getString(2).startsWith("device-") && rows.getDouble(3) == value(row));
      }
    }
    long nanos = System.nanoTime() - began;
    connection.setAutoCommit(true);
    check(count == ROWS);
    return nanos;
  }

  /** The median, in milliseconds. */
  private static double askByKey(Connection connection) throws SQLException {
    Random random = new Random(1);
    long[] nanos = new long[QUERIES];
    try (PreparedStatement query =
        connection.prepareStatement(
            "SELECT time, v FROM events WHERE k = ? ORDER BY time DESC LIMIT 1")) {
      for (int i = 0; i < QUERIES; i++) {
        int latest = ROWS - 1 - random.nextInt(KEYS);
        long began = System.nanoTime();
        query.setString(1, key(latest));
        try (ResultSet row = query.executeQuery()) {
          check(row.next() && row.getDouble(2) == value(latest));
        }
        nanos[i] = System.nanoTime() - began;
      }
    }
    Arrays.sort(nanos);
    return nanos[QUERIES / 2] / 1e6;
  }

  private static void check(boolean right) {
    if (!right) {
      throw new IllegalStateException("The answer is wrong");
    }
  }
}
