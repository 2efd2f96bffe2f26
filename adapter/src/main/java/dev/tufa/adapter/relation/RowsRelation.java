package dev.tufa.adapter.relation;

import dev.tufa.formats.rows.Need;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.join.HeldIndex;
import dev.tufa.streaming.join.JoinKey;
import java.util.List;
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

    /** For a join whose left side is a stream. One reader serves one thread. */
    Reader reader(List<JoinKey> keys);
  }

  /** Finds a stream's keys in a table. */
  public interface Reader extends HeldIndex {
    /**
     * Finds a batch's keys in the table as it was at a clock reading, for {@link #find} to give.
     * Returns the rows that it will refer to, among others.
     */
    Batch seek(Batch stream, long clock);
  }
}
