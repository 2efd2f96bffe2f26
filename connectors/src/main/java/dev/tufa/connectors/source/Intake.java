package dev.tufa.connectors.source;

import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.streaming.batch.BatchBuilder;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stream that a source fills. */
public interface Intake extends MessageDecoder.Rejections {
  /** The rows that the next commit stores. */
  BatchBuilder rows();

  /**
   * Stores the rows and the marks together, retrying for as long as the store fails.
   *
   * @throws TufaException if the source is stopped before they are stored
   */
  void commit(Map<String, String> marks);

  /**
   * Like {@link #commit}, but it goes on while the next rows are read. Commits keep their order.
   */
  default void beginCommit(Map<String, String> marks) {
    commit(marks);
  }

  /** The last committed value of a mark. */
  @Nullable String mark(String name);
}
