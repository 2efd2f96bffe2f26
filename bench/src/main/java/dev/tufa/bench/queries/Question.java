package dev.tufa.bench.queries;

import dev.tufa.bench.harness.Report;

/** The queries that no workload stands for. Unless DuckDB's is given, both run the same text. */
enum Question {
  TOTALS("count, sum and max", "SELECT count(*), sum(v), max(n) FROM readings"),
  GROUP("GROUP BY a key", "SELECT k, count(*), avg(v), max(v) FROM readings GROUP BY k"),
  GROUP_TWO(
      "GROUP BY two columns",
      "SELECT k, site, sum(n), stddev_samp(v) FROM readings GROUP BY k, site"),
  GROUP_TIME(
      "GROUP BY key and minute",
      "SELECT k, avg(v) FROM readings GROUP BY k, date_trunc('minute', t)"),
  GROUP_DECIMAL(
      "sums of a DECIMAL",
      "SELECT site, sum(price), max(price) FROM readings WHERE price > 45.5 GROUP BY site"),
  GROUP_MEDIAN("median by key", "SELECT k, median(v) FROM readings GROUP BY k"),
  DISTINCT("DISTINCT", "SELECT DISTINCT k, site FROM readings"),
  COUNT_DISTINCT(
      "count(DISTINCT)",
      "SELECT site, count(DISTINCT k), count(DISTINCT n) FROM readings GROUP BY site"),
  TEXT(
      "text functions",
      "SELECT upper(k), count(*) FROM readings WHERE k LIKE '%7%' OR k = 'sensor-1' GROUP BY upper(k)"),
  TOP("ORDER BY with LIMIT", "SELECT k, v FROM readings ORDER BY v DESC NULLS LAST LIMIT 100"),
  LATEST("the latest rows", "SELECT k, v FROM readings ORDER BY t DESC LIMIT 100"),
  SORT("ORDER BY of all rows", "SELECT k, v FROM readings ORDER BY k, v"),
  JOIN(
      "join to a table",
      """
      SELECT l.region, count(*), avg(r.v) FROM readings r JOIN limits l ON r.k = l.k
      WHERE r.v > l.highest GROUP BY l.region"""),
  JOIN_TOTALS(
      "join to a GROUP BY",
      """
      SELECT r.k, r.v FROM readings r JOIN (SELECT k, avg(v) AS mean FROM readings GROUP BY k) a
      ON r.k = a.k WHERE r.v > a.mean + 30"""),
  SUBQUERY(
      "IN a subquery",
      "SELECT count(*), sum(v) FROM readings WHERE k IN (SELECT k FROM limits WHERE highest > 80)"),
  NOT_IN(
      "NOT IN a subquery",
      "SELECT count(*), sum(v) FROM readings WHERE k NOT IN (SELECT k FROM limits WHERE highest > 80)"),
  EXISTS(
      "correlated EXISTS",
      """
      SELECT count(*) FROM readings r
      WHERE EXISTS (SELECT 1 FROM limits l WHERE l.k = r.k AND r.v > l.highest)"""),
  CORRELATED(
      "correlated aggregate",
      "SELECT count(*) FROM readings r WHERE v > (SELECT avg(v) + 9 FROM readings o WHERE o.k = r.k)"),
  LEFT_JOIN(
      "LEFT JOIN",
      """
      SELECT count(*), sum(l.highest) FROM readings r
      LEFT JOIN (SELECT * FROM limits WHERE highest > 80) l ON r.k = l.k"""),
  FULL_JOIN(
      "FULL JOIN",
      "SELECT count(*), sum(l.highest) FROM readings r FULL JOIN limits l ON r.k = l.k AND r.site = 3"),
  SELF_JOIN(
      "join of two large sides",
      """
      SELECT count(*), sum(a.v - b.v) FROM readings a
      JOIN readings b ON a.t = b.t + INTERVAL '1' SECOND"""),
  RANGE_JOIN(
      "join by a range",
      """
      SELECT count(*), sum(l.low) FROM readings r
      JOIN (SELECT DISTINCT highest AS low FROM limits) l ON r.v >= l.low AND r.v < l.low + 1"""),
  ROLLUP("ROLLUP", "SELECT site, k, count(*), avg(v) FROM readings GROUP BY ROLLUP (site, k)"),
  UNION("UNION", sets("UNION")),
  INTERSECT("INTERSECT", sets("INTERSECT")),
  EXCEPT("EXCEPT ALL", sets("EXCEPT ALL")),
  NEWEST_PER_KEY(
      "each key's newest row",
      "SELECT k, v FROM readings QUALIFY row_number() OVER (PARTITION BY k ORDER BY t DESC) = 1"),
  SUM("sliding sum and count", over("sum(v) OVER w + count(v) OVER w", "ROWS 99 PRECEDING")),
  EXTREMES("sliding min and max", over("max(v) OVER w - min(v) OVER w", "ROWS 99 PRECEDING")),
  EDGES(
      "first_value, lag and row_number",
      over("first_value(v) OVER w + lag(v) OVER w + row_number() OVER w", "")),
  VARIANCE("variance over time", over("var_samp(v) OVER w", "RANGE INTERVAL '5' MINUTE PRECEDING")),
  PERCENTILE(
      "sliding percentile",
      over("percentile(v, 95) OVER w", "ROWS 99 PRECEDING"),
      over("quantile_cont(v, 0.95) OVER w", "ROWS 99 PRECEDING")),
  MAD("sliding mad", over("mad(v) OVER w", "ROWS 29 PRECEDING")),
  DECIMAL(
      "sliding sum and avg of a DECIMAL",
      over("sum(price) OVER w + avg(price) OVER w", "ROWS 99 PRECEDING")),
  LONG_MEAN("avg of 100,000 rows", over("avg(v) OVER w", "ROWS 99999 PRECEDING")),
  LONG_MEDIAN("median of 2,000 rows", over("median(v) OVER w", "ROWS 1999 PRECEDING")),
  TWO_KEYS(
      "sliding avg by two columns",
      over("avg(v) OVER w", "ROWS 99 PRECEDING").replace("BY k", "BY site, k")),
  CENTRED("centred avg", over("avg(v) OVER w", "ROWS BETWEEN 50 PRECEDING AND 50 FOLLOWING"));

  final String label;
  final String tufaSql;
  final String duckDbSql;

  Question(String label, String sql) {
    this(label, sql, sql);
  }

  Question(String label, String tufaSql, String duckDbSql) {
    this.label = label;
    this.tufaSql = tufaSql;
    this.duckDbSql = duckDbSql;
  }

  /** The least ratio to DuckDB's speed that is aimed at. */
  double target() {
    return switch (this) {
      case TOTALS, JOIN, SUBQUERY -> 1.5;
      case GROUP_DECIMAL,
          JOIN_TOTALS,
          NOT_IN,
          EXISTS,
          CORRELATED,
          LEFT_JOIN,
          FULL_JOIN,
          SELF_JOIN,
          RANGE_JOIN,
          ROLLUP,
          UNION,
          INTERSECT,
          EXCEPT ->
          1;
      default -> Report.NO_TARGET;
    };
  }

  private static String sets(String operator) {
    return """
        SELECT count(*), sum(n) FROM (
          SELECT k, n FROM readings WHERE site < 3 %s SELECT k, n FROM readings WHERE site > 3)"""
        .formatted(operator);
  }

  private static String over(String expression, String frame) {
    return """
        SELECT count(x), sum(x) FROM (
          SELECT %s AS x FROM readings WINDOW w AS (PARTITION BY k ORDER BY t %s))"""
        .formatted(expression, frame);
  }
}
