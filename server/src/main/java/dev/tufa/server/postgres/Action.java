package dev.tufa.server.postgres;

import dev.tufa.server.postgres.wire.Formats;
import dev.tufa.streaming.batch.Schema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that a client has sent, ready to run any number of times. */
interface Action {
  /** The result's columns; none unless it gives rows. */
  default Schema columns() {
    return Schema.of();
  }

  /** PostgreSQL's id for the type of each parameter. */
  default List<Integer> parameterTypes() {
    return List.of();
  }

  /** Reads what a client sent for the parameters, into what {@link #run} takes. */
  default List<@Nullable Object> bind(List<@Nullable ByteBuffer> values, Formats formats) {
    return List.of();
  }

  Reply run(List<@Nullable Object> values) throws IOException;

  /**
   * How a statement answers.
   *
   * @param tag what was done; with rows, the word before their count
   * @param limit the most rows to send
   */
  record Reply(String tag, @Nullable Rows rows, long limit) {
    static Reply done(String tag) {
      return new Reply(tag, null, 0);
    }

    static Reply of(Rows rows) {
      return new Reply("SELECT", rows, Long.MAX_VALUE);
    }
  }
}
