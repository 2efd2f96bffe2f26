package dev.tufa.bench.joins;

import dev.tufa.bench.peers.FlinkSql;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;

/** Flink SQL's interval join, and for ASOF its temporal join to each key's versions. */
public final class FlinkJoins implements TimeJoin.Live {
  @Override
  public int maxEvents() {
    return 100_000;
  }

  @Override
  public long run(TimeJoin join, Events events, Answer answer) throws Exception {
    String pairs =
        join == TimeJoin.ASOF
            ? "JOIN versions FOR SYSTEM_TIME AS OF a.t AS b ON a.k = b.k"
            : "JOIN b ON a.k = b.k AND b.t BETWEEN a.t - INTERVAL '1' SECOND AND a.t";
    String query =
        """
        WITH a AS (%s), b AS (%s), versions AS (
          SELECT t, k, v FROM (
            SELECT *, row_number() OVER (PARTITION BY k ORDER BY t DESC) AS n FROM b) WHERE n = 1)
        SELECT CAST(a.t AS TIMESTAMP(3)), a.k FROM a %s WHERE a.v > b.v + 35""";
    return new FlinkSql().run(query.formatted(TimeJoin.A, TimeJoin.B, pairs), events, answer);
  }
}
