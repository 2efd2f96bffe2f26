package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/** Helps a kind to describe its objects in {@code sys}. */
public final class SystemTables {
  /** The longest that a system table waits for a job that is behind. */
  private static final long WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private SystemTables() {}

  /**
   * Has a job see every write so far, unless it is far behind. The wait counts from {@code start}.
   */
  public static void catchUp(Store store, Job job, long startNanos) {
    try {
      store.catchUp(job.output(), () -> System.nanoTime() - startNanos > WAIT_NANOS);
    } catch (TufaException e) {
      if (e.code() != ErrorCode.CANCELLED) {
        throw e;
      }
    }
  }

  public static Column text(String name) {
    return new Column(name, DataType.VARCHAR);
  }

  public static Column number(String name) {
    return new Column(name, DataType.BIGINT);
  }

  /**
   * A table with whatever rows {@code describe} adds, in stored form, for each object of a class.
   * One that is named for a kind of rule, as {@code alerts} is, also lists those that did not open.
   */
  public static <T> RowsRelation of(
      String name,
      Schema schema,
      Catalog catalog,
      Class<T> type,
      BiConsumer<T, BatchBuilder> describe) {
    return new RowsRelation(
        name,
        schema,
        () -> {
          BatchBuilder rows = new BatchBuilder(schema);
          for (Listing listing : catalog.scope().listings()) {
            if (type.isInstance(listing.object())) {
              describe.accept(type.cast(listing.object()), rows);
            } else if (listing.object() instanceof Broken broken
                && name.equalsIgnoreCase(listing.kind().replace(' ', '_') + "s")
                && schema.indexOf("status") >= 0) {
              Map<String, String> known =
                  Map.of(
                      "name",
                      listing.name(),
                      "status",
                      "stopped",
                      "last_error",
                      broken.lastError());
              rows.addRow(schema.names().stream().map(known::get).toArray());
            }
          }
          return Feed.of(rows.build());
        });
  }
}
