package dev.tufa.bench.queries;

/** Queries on a {@link Fleet}. DuckDB runs Tufa's text, unless it has a faster way. */
enum FleetQuestion {
  HOUR(
      "one host, one hour, max by minute",
      """
      SELECT date_trunc('minute', time), max(cpu) FROM fleet WHERE host = 'host-7'
        AND time >= TIMESTAMP '2026-01-01 05:00:00' AND time < TIMESTAMP '2026-01-01 06:00:00'
      GROUP BY 1""",
      "",
      "SELECT time, max(cpu) FROM fleet WHERE host = 'host-7' AND time IN '2026-01-01T05' SAMPLE BY 1m"),
  HOST(
      "one host, one column, all time",
      "SELECT avg(temperature) FROM fleet WHERE host = 'host-7'",
      "",
      "SELECT avg(temperature) FROM fleet WHERE host = 'host-7'"),
  NEWEST(
      "each host's newest row",
      "SELECT * FROM fleet QUALIFY row_number() OVER (PARTITION BY host ORDER BY time DESC) = 1",
      "SELECT f.* FROM fleet f JOIN (SELECT host, max(time) AS time FROM fleet GROUP BY host) USING (host, time)",
      "SELECT * FROM fleet LATEST ON time PARTITION BY host"),
  MEANS(
      "mean by host and hour",
      "SELECT host, date_trunc('hour', time), avg(cpu) FROM fleet GROUP BY 1, 2",
      "",
      "SELECT host, timestamp_floor('h', time), avg(cpu) FROM fleet"),
  THRESHOLD(
      "rows over a threshold",
      "SELECT time, host, cpu FROM fleet WHERE cpu > 95",
      "",
      "SELECT time, host, cpu FROM fleet WHERE cpu > 95"),
  TOTALS(
      "count, max and sum",
      "SELECT count(*), max(cpu), sum(latency) FROM fleet",
      "",
      "SELECT count(*), max(cpu), sum(latency) FROM fleet"),
  SIGMA(
      "4 sigma over 100 rows, by host",
      """
      SELECT time, host FROM fleet
      WINDOW w AS (PARTITION BY host ORDER BY time ROWS BETWEEN 100 PRECEDING AND 1 PRECEDING)
      QUALIFY latency > avg(latency) OVER w + 4 * stddev_samp(latency) OVER w + 1e-6""",
      "",
      "");

  final String label;
  final String tufaSql;
  final String duckDbSql;

  /** Empty where QuestDB is not asked. */
  final String questDbSql;

  FleetQuestion(String label, String tufaSql, String duckDbSql, String questDbSql) {
    this.label = label;
    this.tufaSql = tufaSql;
    this.duckDbSql = duckDbSql.isEmpty() ? tufaSql : duckDbSql;
    this.questDbSql = questDbSql;
  }
}
