package dev.tufa.bench.peers;

import static java.util.Objects.requireNonNull;

import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.LiveQueries;
import dev.tufa.bench.workload.Workload;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * Flink SQL in streaming mode, in a local cluster: object reuse, and heap state. The time runs from
 * the source's first row to the last result, so a job's start-up does not count.
 */
public final class FlinkSql implements Contender, LiveQueries {
  private static final int ROWS_PER_WATERMARK = 1000;

  /** The job's functions are serialised, and so reach their input and output through here. */
  private static final AtomicReference<Job> CURRENT = new AtomicReference<>();

  private record Job(Events events, Answer answer, AtomicLong began, AtomicLong ended) {}

  @Override
  public boolean supports(Workload workload) {
    return workload != Workload.W7;
  }

  @Override
  public int maxEvents(Workload workload) {
    return switch (workload) {
      case W1 -> Integer.MAX_VALUE;
      case W2 -> 2_000_000;
      case W6 -> 500_000;
      default -> 120_000;
    };
  }

  private static String sql(Workload workload) {
    return switch (workload) {
      case W1 -> "SELECT t, k FROM events WHERE v > 80";
      case W2 ->
          """
          SELECT window_end, k
          FROM TABLE(HOP(TABLE events, DESCRIPTOR(t), INTERVAL '10' SECOND, INTERVAL '60' SECOND))
          GROUP BY k, window_start, window_end HAVING avg(v) > 60""";
      case W3 ->
          """
          SELECT t, k FROM (
            SELECT t, k, v,
              count(v) OVER w - 1 AS n, sum(v) OVER w - v AS s, sum(v * v) OVER w - v * v AS q
            FROM events WINDOW w AS (PARTITION BY k ORDER BY t ROWS 100 PRECEDING))
          WHERE n > 1 AND v > s / n + 3 * sqrt((q - s * s / n) / (n - 1))""";
      case W4 ->
          """
          SELECT t, k FROM (
            SELECT t, k, v,
              percentile(v, 0.5) OVER (PARTITION BY k ORDER BY t ROWS 99 PRECEDING) AS middle
            FROM events)
          WHERE v > middle + 20""";
      case W5 ->
          """
          SELECT t, k FROM (
            SELECT t, k, sum(CASE WHEN v > 80 THEN 1 ELSE 0 END)
              OVER (PARTITION BY k ORDER BY t RANGE INTERVAL '60' SECOND PRECEDING) AS n
            FROM events)
          WHERE n >= 10""";
      case W6 ->
          """
          SELECT ended, k FROM events MATCH_RECOGNIZE (
            PARTITION BY k ORDER BY t MEASURES C.t AS ended AFTER MATCH SKIP TO NEXT ROW
            PATTERN (A X* B Y* C) WITHIN INTERVAL '30.001' SECOND
            DEFINE A AS v > 80, X AS v >= 45, B AS v < 45, Y AS v <= 60, C AS v > 60)""";
      case W7 -> throw new IllegalArgumentException(workload.name());
    };
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws Exception {
    long alone = run(sql(workload), workload != Workload.W1, 1, events, answer);
    if (workload.compareTo(Workload.W2) > 0) {
      return alone; // Over 10 times slower than Esper, which no second core makes up for.
    }
    Answer shared = answer.blank();
    long together =
        run(
            sql(workload),
            workload != Workload.W1,
            Runtime.getRuntime().availableProcessors(),
            events,
            shared);
    answer.check(shared, "Flink SQL on every core");
    return Math.min(alone, together);
  }

  @Override
  public long run(String query, Events events, Answer answer) throws Exception {
    return run(query, true, 1, events, answer);
  }

  private static long run(
      String query, boolean needsWatermarks, int parallelism, Events events, Answer answer)
      throws Exception {
    Job job = new Job(events, answer, new AtomicLong(), new AtomicLong());
    CURRENT.set(job);
    var flink = LocalFlink.newEnvironment();
    flink.setParallelism(parallelism);
    // Rows that need watermarks must leave the source in order.
    int sources = needsWatermarks ? 1 : parallelism;
    var type =
        DataTypes.ROW(
            DataTypes.FIELD("t", DataTypes.TIMESTAMP(3)),
            DataTypes.FIELD("k", DataTypes.STRING()),
            DataTypes.FIELD("v", DataTypes.DOUBLE()));
    DataStream<RowData> rows =
        flink
            .fromSequence(0, events.count() / ROWS_PER_WATERMARK - 1)
            .setParallelism(sources)
            .flatMap(new Source(), InternalTypeInfo.of((RowType) type.getLogicalType()))
            .setParallelism(sources);
    Schema.Builder schema = Schema.newBuilder();
    if (needsWatermarks) {
      rows =
          rows.assignTimestampsAndWatermarks(WatermarkStrategy.forGenerator(c -> new Marks()))
              .setParallelism(sources);
      schema.watermark("t", "SOURCE_WATERMARK()");
    }
    StreamTableEnvironment tables = StreamTableEnvironment.create(flink);
    tables.createTemporaryView("events", rows, schema.build());
    tables.toDataStream(tables.sqlQuery(query)).map(new Results()).sinkTo(new DiscardingSink<>());
    flink.execute();
    return job.ended.get() - job.began.get();
  }

  private static Job job() {
    return requireNonNull(CURRENT.get());
  }

  private static final class Source implements FlatMapFunction<Long, RowData> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Long chunk, Collector<RowData> out) {
      Events events = job().events;
      job().began.compareAndSet(0, System.nanoTime());
      GenericRowData row = new GenericRowData(3);
      int first = chunk.intValue() * ROWS_PER_WATERMARK;
      for (int i = first; i < first + ROWS_PER_WATERMARK; i++) {
        row.setField(0, TimestampData.fromEpochMillis(events.time(i)));
        row.setField(1, StringData.fromString(events.key(i)));
        row.setField(2, events.boxedValue(i));
        out.collect(row);
      }
    }
  }

  private static final class Marks implements WatermarkGenerator<RowData> {
    private int rows;

    @Override
    public void onEvent(RowData row, long unused, WatermarkOutput output) {
      if (++rows % ROWS_PER_WATERMARK == 0) {
        output.emitWatermark(new Watermark(row.getTimestamp(0, 3).getMillisecond()));
      }
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  private static final class Results extends RichMapFunction<Row, Boolean> {
    private static final long serialVersionUID = 1L;

    @Override
    public Boolean map(Row row) {
      LocalDateTime time = row.getFieldAs(0);
      Answer answer = job().answer;
      synchronized (answer) {
        answer.add(time.toInstant(ZoneOffset.UTC).toEpochMilli(), row.getFieldAs(1));
      }
      job().ended.set(System.nanoTime());
      return true;
    }
  }
}
