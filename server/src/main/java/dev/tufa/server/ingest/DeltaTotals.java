package dev.tufa.server.ingest;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.formats.metrics.Samples;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryBudget;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Turns OTLP's deltas into running totals. A series' total is its newest stored sample, so it goes
 * on across a crash, and a delta that comes again is not added again. Thread-safe.
 */
final class DeltaTotals {
  private static final long CACHE_BYTES = MemoryBudget.HEAP_BYTES / 32;
  private static final int ENTRY_BYTES = 200;
  private static final int SERIES_A_QUERY = 5000;
  private static final Total NONE = new Total(Long.MIN_VALUE, 0);

  /** A deletion may take a newest sample away, so no total is kept across one. */
  private record Origin(long logId, long deletionCount) {}

  private record Series(Origin origin, String name, String labels) {}

  private record Total(long millis, double value) {}

  private final Catalog catalog;
  private final Cache<Series, Total> known =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(CACHE_BYTES)
          .weigher((Series series, Total total) -> ENTRY_BYTES + series.labels.length())
          .build();

  DeltaTotals(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Has the samples written, with totals for deltas. No total moves if that fails. */
  synchronized void add(
      StoredStream stream, Samples samples, Receipt receipt, Consumer<Batch> writer) {
    Batch rows = samples.rows();
    StreamLog log = stream.relation().log();
    Origin origin = new Origin(log.id(), log.deletionCount());
    Map<Series, Total> totals = current(stream, origin, samples);
    long[] times = rows.longs(Samples.TIME).values;
    BatchBuilder summed = new BatchBuilder(Samples.SCHEMA);
    for (int row :
        IntStream.range(0, rows.size())
            .boxed()
            .sorted(Comparator.comparingLong(each -> times[each]))
            .toList()) {
      Series series = seriesOf(origin, rows, row);
      double value = rows.doubles(Samples.VALUE).values[row];
      if (samples.deltas().get(row)) {
        Total before = requireNonNull(totals.get(series));
        if (times[row] <= before.millis) {
          receipt.add(Outcome.OLD_DELTA, 1);
          continue;
        }
        value += before.value;
        totals.put(series, new Total(times[row], value));
      }
      summed.addRow(times[row], series.name, series.labels, value);
    }
    if (summed.size() > 0) {
      writer.accept(summed.build());
    }
    known.putAll(totals);
  }

  private static Series seriesOf(Origin origin, Batch rows, int row) {
    return new Series(
        origin, rows.texts(Samples.NAME).text(row), rows.texts(Samples.LABELS).text(row));
  }

  private Map<Series, Total> current(StoredStream stream, Origin origin, Samples samples) {
    List<Series> wanted =
        samples.deltas().stream()
            .mapToObj(row -> seriesOf(origin, samples.rows(), row))
            .distinct()
            .toList();
    Map<Series, Total> totals = new HashMap<>(known.getAllPresent(wanted));
    List<Series> unknown = wanted.stream().filter(series -> !totals.containsKey(series)).toList();
    unknown.forEach(series -> totals.put(series, NONE));
    for (List<Series> some : Iterables.partition(unknown, SERIES_A_QUERY)) {
      try {
        load(stream, origin, some, totals);
      } catch (TufaException e) {
        throw Streams.passing(e);
      }
    }
    return totals;
  }

  private void load(
      StoredStream stream, Origin origin, List<Series> some, Map<Series, Total> totals) {
    String sql =
        """
        SELECT name, labels, max("time"), arg_max("value", "time") FROM %s
        WHERE name IN (%s) AND labels IN (%s) GROUP BY name, labels"""
            .formatted(
                SqlText.name(stream.relation().name()),
                list(some, Series::name),
                list(some, Series::labels));
    for (Object[] row : catalog.query(catalog.scope(), sql)) {
      if (row[0] instanceof String name
          && row[1] instanceof String labels
          && row[2] instanceof Long millis
          && row[3] instanceof Double value) {
        totals.replace(new Series(origin, name, labels), NONE, new Total(millis, value));
      }
    }
  }

  private static String list(List<Series> some, Function<Series, String> part) {
    return some.stream().map(part).distinct().map(SqlText::string).collect(joining(", "));
  }
}
