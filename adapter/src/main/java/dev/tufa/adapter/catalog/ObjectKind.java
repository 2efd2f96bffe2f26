package dev.tufa.adapter.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Role;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kind of thing that CREATE makes. Kinds are found by {@link java.util.ServiceLoader}, and the
 * catalog gives each one OR REPLACE, IF NOT EXISTS, DROP, ALTER, EXPLAIN and a life across
 * restarts.
 */
public interface ObjectKind {
  /** The word after CREATE, in upper case. */
  String keyword();

  /** Who may create, alter and drop one. */
  default Role role() {
    return Role.WRITE;
  }

  /**
   * Reads and checks the statement from after the name, and changes nothing. It is called again
   * with the same text whenever the data folder is opened.
   */
  Blueprint design(Creation creation);

  /**
   * Whether CREATE OR REPLACE has nothing to do. It throws if the object may not be replaced. The
   * readers stand after the name, in the stored statement and in the new one.
   */
  default boolean isUnchanged(Listing old, SqlReader stored, SqlReader next) {
    return false;
  }

  /** Whether it keeps rows that nothing could make again. */
  default boolean holdsRows() {
    return false;
  }

  default Reliance reliance() {
    return Reliance.NAMED_COLUMNS;
  }

  /**
   * Whether CREATE OR REPLACE goes through {@link #foresee}, and keeps the rows and the readers.
   */
  default boolean isReplacedInPlace(Listing old, CatalogScope scope) {
    return false;
  }

  /**
   * As {@link #design}, for a statement that is to change an object in place.
   *
   * @param origins for each column, its position so far, or -1 if it is new; null to go by names
   */
  default Foreseen foresee(Creation creation, Listing old, @Nullable List<Integer> origins) {
    Preconditions.checkState(
        reliance() == Reliance.TEXT, "Only what holds nothing can be opened for a trial");
    Blueprint view = design(creation);
    return new Foreseen(
        requireNonNull(view.opener().apply(old.entry()).relation()), view.dependencies(), null);
  }

  /** An object of any kind has just been created, or is about to be dropped or replaced. */
  default void changing(Catalog catalog, Listing listing) {}

  /** The objects that a change in place has touched have been opened again. */
  default void reopened(Catalog catalog) {}

  /** Every stored object has been opened. */
  default void restored(Catalog catalog) {}

  /** The tables that this kind adds to {@code sys}. */
  default List<RowsRelation> systemTables(Catalog catalog) {
    return List.of();
  }
}
