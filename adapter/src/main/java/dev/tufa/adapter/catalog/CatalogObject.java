package dev.tufa.adapter.catalog;

import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Revision;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An object of the catalog, from its creation or the engine's start until it is closed. */
public interface CatalogObject {
  /** What a query sees under the object's name, if anything. */
  default @Nullable Relation relation() {
    return null;
  }

  /** The log that sinks read, where it is not the relation's own. */
  default @Nullable StreamLog logForSinks() {
    return null;
  }

  /** The text for EXPLAIN; null to show the object's definition. */
  default @Nullable String explain() {
    return null;
  }

  /** Runs an ALTER statement, from after the name. */
  default Result.Updated alter(SqlReader reader) {
    throw reader
        .position()
        .error(ErrorCode.UNSUPPORTED, "This kind of object has no ALTER. Use CREATE OR REPLACE.");
  }

  /** As {@link #alter(SqlReader)}, for an object that minds who asks. */
  default Result.Updated alter(SqlReader reader, Access access) {
    return alter(reader);
  }

  /** What came of a sample that was sent. */
  record Trial(String status, String answer) {}

  /** Runs {@code ALTER ... TEST}. */
  default Trial test() {
    throw new TufaException(ErrorCode.UNSUPPORTED, "Only a sink that has opened can be tested.");
  }

  /** Whether its own text, in CREATE OR REPLACE, would give an object that works otherwise. */
  default boolean isOutdated() {
    return false;
  }

  /** Writes its last rows before a DROP, while all that reads it still runs. It does not throw. */
  default void windUp() {}

  /** Stops the object's own threads, before it is dropped or replaced or the engine closes. */
  default void close() {}

  /**
   * What an object needs in order to go on from its state, when it is opened again under a new
   * text.
   *
   * @param properties are added to its own
   * @param shared for an entry whose job does the object's work
   */
  record Succession(Map<String, String> properties, @Nullable Revision shared) {}

  default Succession succession() {
    return new Succession(Map.of(), null);
  }

  /** Another object is about to go on from its state. */
  default void succeeded() {
    dropped();
  }

  /** The object has been dropped or replaced, and its entry is no longer its own. */
  default void dropped() {}
}
