package dev.tufa.server.cli;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Goes through the common commands once, so that {@code bin/tufa} can archive their classes. */
public final class Rehearsal {
  private static final String SCRIPT =
      """
      CREATE STREAM s (time TIMESTAMP, device VARCHAR, temp DOUBLE);
      INSERT INTO s VALUES (TIMESTAMP '2025-01-01 00:00:00', 'a', 1.5), ('2025-01-01 00:00:01', 'b', 2);
      SELECT device, avg(temp), count(*) FROM s WHERE temp > 0 GROUP BY device ORDER BY device;
      SELECT STREAM *, avg(temp) OVER (PARTITION BY device ORDER BY time ROWS 9 PRECEDING)
        FROM s WHERE _offset >= 0 LIMIT 1;
      SELECT 1
      """;

  /** A server opens every stored rule before it is ready. */
  private static final String RULES =
      """
      CREATE STREAM s (time TIMESTAMP, device VARCHAR, temp DOUBLE)
        WITH (deduplicate_by = 'time, device', retention = 1 DAY);
      CREATE DETECTOR d ON s PARTITION BY device WINDOW 1 MINUTE METRICS (sum(temp > 1) > 0);
      CREATE ALERT held ON s PARTITION BY device WHEN temp BETWEEN 1 AND 2 FOR 1 SECOND;
      CREATE ALERT odd ON s WHERE mod(char_length(device), 2) = 1
        PARTITION BY device || '' AS k WHEN is_anomaly(temp);
      CREATE ALERT dead ON s PARTITION BY device WHEN SILENT FOR 1 MINUTE;
      CREATE PATTERN p ON s PARTITION BY device MATCH SEQ(a, b) WITHIN 1 MINUTE
        DEFINE a AS temp = 1, b AS temp = 2;
      CREATE MATERIALIZED VIEW v AS SELECT window_end, device, count(*) AS n
        FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), INTERVAL '1' MINUTE)) GROUP BY window_end, device;
      INSERT INTO s VALUES ('2025-01-01 00:00:00', 'a', 1), ('2025-01-01 00:01:00', 'a', 2)
      """;

  private Rehearsal() {}

  public static void main(String[] arguments) throws IOException {
    Logging.configure(false);
    run("demo");
    run("sql", "--format", "csv", "-e", SCRIPT);
    Path data = Files.createTempDirectory("tufa-rehearsal");
    try {
      run("sql", "--data", data.toString(), "-e", RULES);
      run("sql", "--data", data.toString(), "-e", "SELECT name FROM sys.alerts");
    } finally {
      MoreFiles.deleteRecursively(data, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    System.exit(0);
  }

  private static void run(String... arguments) {
    Main.run(InputStream.nullInputStream(), System.out, System.err, arguments);
  }
}
