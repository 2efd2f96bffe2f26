package dev.tufa.adapter.relation;

import dev.tufa.formats.rows.Need;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rows that are read afresh for each query: a file, a system table or a table. */
public record RowsRelation(
    String name, Schema schema, Supplier<Feed> rows, @Nullable Versions versions)
    implements Relation {
  public RowsRelation(String name, Schema schema, Supplier<Feed> rows) {
    this(name, schema, rows, null);
  }

  /** Rows of a file, which can leave out what a query does not need. */
  public interface Selective extends Supplier<Feed> {
    Feed read(Need need);

    @Override
    default Feed get() {
      return read(Need.ALL);
    }
  }

  /** The states of a table through time, which is what lets a stream be joined to it. */
  public interface Versions {
    /** The clock reading of the latest change. */
    long latestChange();

    /** Follows the table forward. One reader serves one thread. */
    Reader reader();
  }

  /** Reads a table's states at clock readings that never fall. */
  public interface Reader {
    /** The rows at that reading, or null if they are as at the last call. */
    @Nullable Batch changedRowsAt(long clock);

    /** Of the copy of the table that it holds. */
    default long memoryBytes() {
      return 0;
    }
  }
}
