package dev.tufa.adapter.series;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.streaming.error.TufaException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The functions and syntax of time series, with answers that can be checked by hand. */
class SeriesFunctionsTest {
  private static ClockedEngine engine;

  @BeforeAll
  static void load() {
    engine = new ClockedEngine(null);
    // The counter of a restarts at 00:01:10. The rows of b are out of order.
    engine.run(
        """
        CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE NOT NULL);
        INSERT INTO s VALUES
          ('2024-01-01 00:00:00', 'a', 10), ('2024-01-01 00:00:30', 'a', 40),
          ('2024-01-01 00:01:00', 'a', 70), ('2024-01-01 00:01:10', 'a', 20),
          ('2024-01-01 00:04:10', 'a', 110),
          ('2024-01-01 00:02:20', 'b', 5), ('2024-01-01 00:02:00', 'b', 1)""");
  }

  @AfterAll
  static void close() {
    engine.close();
  }

  static Stream<String> answers() {
    return """
        SELECT k, increase(v, time), rate(v, time) FROM s GROUP BY k # a|170.0|0.68; b|4.0|0.2
        SELECT time_bucket('1 minute', time), increase(v, time), rate(v, time) FROM s WHERE k = 'a' GROUP BY 1 # 00:00|30.0|1.0; 01:00|50.0|1.25; 04:00|90.0|0.5
        SELECT m, increase(v, time) FROM (SELECT *, date_trunc('minute', time) AS m FROM s WHERE k = 'a') GROUP BY m # 00:00|30.0; 01:00|50.0; 04:00|90.0
        SELECT window_start, increase(v, time) FROM TABLE(HOP(TABLE s, DESCRIPTOR(time), INTERVAL '1' MINUTE, INTERVAL '2' MINUTE)) WHERE k = 'a' AND v < 100 GROUP BY window_start HAVING count(*) > 2 # 00:00|80.0
        SELECT increase(v, time) FILTER (WHERE k = 'b'), increase(v, time ORDER BY v) FILTER (WHERE k = 'a') FROM s # 4.0|170.0
        SELECT increase(v, time) OVER (ORDER BY time ROWS 1 PRECEDING) FROM s WHERE k = 'a' # NULL; 30.0; 30.0; 20.0; 90.0
        SELECT increase(v, time) OVER (ORDER BY time ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) FROM s WHERE k = 'a' # 30.0; 30.0; 20.0; 90.0; NULL
        SELECT increase(CASE WHEN v <> 40 THEN v END, time) FROM s WHERE k = 'a' AND v <> 20 # 100.0
        SELECT time_weighted_avg(v, time), time_weighted_avg(v, time, 'linear') FROM s WHERE k = 'b' # 1.0|3.0
        SELECT time_weighted_avg(v, time) FROM s WHERE k = 'a' GROUP BY time_bucket('1m', time) # 10.0; 70.0; 110.0
        SELECT ewma(v, 0.5) OVER (ORDER BY time) FROM s WHERE k = 'a' # 10.0; 25.0; 47.5; 33.75; 71.875
        SELECT ewma(v, 0.5) OVER (ORDER BY time ROWS 2 PRECEDING) FROM s WHERE k = 'a' # 10.0; 25.0; 47.5; 37.5; 77.5
        SELECT ewma(v, 0.25 ORDER BY time) FROM s WHERE k = 'b' # 2.0
        SELECT first(v), last(v), first(v, time), last(v, time), last(v ORDER BY time) FROM s WHERE k = 'b' # 5.0|1.0|1.0|5.0|5.0
        SELECT max_by(k, v), min_by(k, v), count_if(v > 30), count_if(v > 500) FILTER (WHERE k = 'a'), count(v ORDER BY k) FROM s # a|b|3|0|7
        SELECT approx_percentile(v, 0), round(approx_percentile(v, 0.5)), approx_percentile(v, 1) FROM s # 1.0|20.0|110.0
        SELECT abs(approx_percentile(i, 0.9) / 900000 - 1) <= 0.001 FROM generate_series(0, 1000000) AS i # true
        SELECT time_bucket('1 week', DATE '2024-01-07'), time_bucket('3 months', TIMESTAMP '2024-05-05 10:00:00') # 2024-01-01|2024-04-01 00:00:00
        SELECT time_bucket('1 day', TIMESTAMP '2024-03-31 21:59:00', 'Europe/Berlin') # 2024-03-30 23:00:00
        SELECT date_bin('1 min 30 s', time, '2024-01-01 00:00:05'), time_bucket(INTERVAL 1 MINUTE, time, INTERVAL '20' SECOND) FROM s WHERE v = 70 # 00:05|00:20
        SELECT time_bucket_gapfill('1 minute', time), count(*), max(v), locf(max(v)), interpolate(max(v)) FROM s WHERE k = 'a' AND v <> 70 AND time >= '2024-01-01' AND time <= TIMESTAMP '2024-01-01 00:05:00' GROUP BY 1 # 00:00|2|40.0|40.0|40.0; 01:00|1|20.0|20.0|20.0; 02:00|0|NULL|20.0|50.0; 03:00|0|NULL|20.0|80.0; 04:00|1|110.0|110.0|110.0; 05:00|0|NULL|110.0|NULL
        SELECT k, time_bucket_gapfill('2 minutes', time, '2024-01-01 00:00:00', '2024-01-01 00:06:00') AS b, locf(min(v)) FROM s GROUP BY ALL ORDER BY k DESC, b LIMIT 4 # b|00:00|NULL; b|02:00|1.0; b|04:00|1.0; a|00:00|10.0
        SELECT time_bucket_gapfill('1 minute', time) AS b, coalesce(max(v), -1) FROM s WHERE k = 'z' AND time BETWEEN '2024-01-01 00:00:10' AND '2024-01-01 00:01:10' GROUP BY b # 00:00|-1.0; 01:00|-1.0
        SELECT k, time_bucket_gapfill('1 minute', time) AS b FROM s GROUP BY k, b HAVING count(*) = 0 # a|02:00; a|03:00
        SELECT * FROM generate_series(5, 1, -2) # 5; 3; 1
        SELECT generate_series(1, 2) AS n # 1; 2
        SELECT count(*), max(i) FROM generate_series(9223372036854775806, 9223372036854775807, 5) g (i) # 1|9223372036854775806
        SELECT g.t FROM generate_series('2024-01-01', TIMESTAMP '2024-01-01 00:01:00', '30 seconds') AS g (t) # 00:00; 00:30; 01:00
        SELECT count(*) FROM generate_series((SELECT min(time) FROM s), (SELECT max(time) FROM s), INTERVAL '1' MINUTE) # 5
        SELECT a, b FROM generate_series(1, 2) a, generate_series(1, a) b # 1|1; 2|1; 2|2
        SELECT * FROM generate_series(1, 1000000000000) LIMIT 1 # 1
        SELECT to_timestamp(1704067261.5), format('{} at {:.1f}{{}}', 'a', 2.25e0), format('%s: %5.1f%% %L', NULL, 7, 'it''s') # 01:01.500|a at 2.2{}|:   7.0% 'it''s'
        SELECT DISTINCT ON (k) k, v FROM s ORDER BY k, time DESC # a|110.0; b|5.0
        WITH w AS (SELECT * FROM s) SELECT DISTINCT ON (1) upper(k) AS u, -v AS x FROM w ORDER BY u DESC, x # B|-5.0; A|-110.0
        SELECT DISTINCT ON (k) * FROM s # 00:00|a|10.0; 02:20|b|5.0
        SELECT k, 'x', sum(v) + 1, v > 30 FROM s GROUP BY ALL ORDER BY 3 # b|x|7.0|false; a|x|31.0|false; a|x|221.0|true
        SELECT count(*) FROM s GROUP BY ALL # 7
        SELECT STREAM time_bucket('1 minute', time), k, rate(v, time) FROM s WHERE _offset >= 0 GROUP BY ALL LIMIT 2 # 00:00|a|1.0; 01:00|a|1.25
        SELECT STREAM b, count(*) FROM (SELECT time_bucket('1 minute', time) AS b FROM s WHERE _offset >= 0) GROUP BY b LIMIT 1 # 00:00|2
        SELECT k, window_start, window_end, count(*) FROM TABLE(SESSION(TABLE s PARTITION BY k, DESCRIPTOR(time), INTERVAL '30' SECOND)) GROUP BY ALL ORDER BY 1, 2 # a|00:00|00:30|1; a|00:30|01:00|1; a|01:00|01:40|2; a|04:10|04:40|1; b|02:00|02:50|2
        SELECT SESSION_START(time, INTERVAL '1' MINUTE), SESSION_END(time, INTERVAL '1' MINUTE), count(*) FROM s GROUP BY SESSION(time, INTERVAL '1' MINUTE) # 00:00|03:20|6; 04:10|05:10|1
        SELECT * FROM TABLE(SESSION(TABLE s, DESCRIPTOR(time), INTERVAL '15' SECOND)) WHERE v < 30 AND k = 'a' # 00:00|a|10.0|00:00|00:15; 01:10|a|20.0|01:00|01:25
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource
  void answers(String line) {
    String[] parts = line.split(" # ", -1);
    String rows = String.join("; ", engine.run(parts[0]));
    assertThat(rows.replace("2024-01-01 00:", "").replace(".000", "")).isEqualTo(parts[1]);
  }

  static Stream<String> mistakes() {
    return """
        SELECT rate(v, k) FROM s # must be a TIMESTAMP
        SELECT time_weighted_avg(v, time, 'cubic') FROM s # 'locf' or 'linear'
        SELECT ewma(v, 0) FROM s # above 0
        SELECT approx_percentile(v, 95) FROM s # from 0 to 1
        SELECT time_bucket('soon', time) FROM s # is no duration
        SELECT time_bucket('0 s', time) FROM s # longer than zero
        SELECT time_bucket(time, INTERVAL '1' HOUR) FROM s # takes a width and a time
        SELECT time_bucket('1h', time, k) FROM s # must be constants
        SELECT time_bucket('1h', time, 'Mars/Base') FROM s # no time zone
        SELECT time_bucket_gapfill('1h', time) FROM s # must be a key of GROUP BY
        SELECT STREAM time_bucket_gapfill('1h', time), count(*) FROM s GROUP BY 1 # cannot run time_bucket_gapfill
        SELECT time_bucket_gapfill('1ms', time, '1970-01-01', '2100-01-01'), count(*) FROM s GROUP BY 1 # Use wider buckets
        SELECT k, locf(max(v)) FROM s GROUP BY k # goes around an aggregate
        SELECT * FROM generate_series(1, 5, 0) # cannot be zero
        SELECT * FROM generate_series(1, 2.5) # takes whole numbers
        SELECT generate_series(1, 2) FROM s # goes in FROM
        SELECT format('{} {}', 1) # no value for
        SELECT format('%d', 'a') # does not go with
        SELECT * FROM s GROUP BY ALL # by name
        SELECT * FROM TABLE(SESSION(TABLE s, DESCRIPTOR(time), INTERVAL '0' SECOND)) # longer than zero
        SELECT STREAM window_end, count(*) FROM TABLE(SESSION(TABLE s, DESCRIPTOR(time), DESCRIPTOR(k), INTERVAL '1' SECOND)) GROUP BY window_end # just the keys of a SESSION
        CREATE DETECTOR d ON s WINDOW SESSION 1 MINUTE METRICS (v > avg(v)) # Put each column in an aggregate
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource
  void mistakes(String line) {
    String[] parts = line.split(" # ", -1);
    assertThatThrownBy(() -> engine.run(parts[0]))
        .isInstanceOf(TufaException.class)
        .hasMessageContaining(parts[1]);
  }

  @Test
  void showFunctionsListsOursAndCalcites() {
    assertThat(engine.run("SHOW FUNCTIONS"))
        .contains(
            "rate|aggregate",
            "lag|window",
            "time_bucket|scalar",
            "generate_series|table",
            "upper|scalar",
            "split_part|scalar",
            "session|table");
  }
}
