package dev.tufa.storage.log;

import dev.tufa.storage.column.FileSchema;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.NullColumns;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.batch.Widening;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A log's columns as of one version. A column keeps its id when it is renamed, moved or widened,
 * and no other column gets that id. Stored rows stay as they were written, and are converted when
 * read.
 *
 * @param timeColumn -1 if there is none
 */
public record Layout(int version, Schema schema, List<Integer> ids, int timeColumn) {
  /** The id of a column that is NULL in every row. */
  public static final int NO_COLUMN = -1;

  /** The first version, whose ids are the columns' positions. */
  public static Layout first(Schema schema, int timeColumn) {
    return new Layout(1, schema, IntStream.range(0, schema.size()).boxed().toList(), timeColumn);
  }

  /** For each column, its position in another version, or -1. */
  public int[] placesIn(Layout other) {
    Int2IntMap places = new Int2IntOpenHashMap(other.ids.size());
    IntStream.range(0, other.ids.size()).forEach(at -> places.put((int) other.ids.get(at), at));
    return ids.stream()
        .mapToInt(id -> id == NO_COLUMN ? -1 : places.getOrDefault((int) id, -1))
        .toArray();
  }

  List<Integer> idsOf(List<Integer> positions) {
    return positions.stream().map(ids::get).toList();
  }

  /** Ids that this version lacks are left out. */
  List<Integer> positionsOf(List<Integer> columnIds) {
    return columnIds.stream().map(ids::indexOf).filter(at -> at >= 0).toList();
  }

  /** Gives rows of another version these columns. Vectors are shared where they can be. */
  public Batch convert(Batch rows, Layout from) {
    if (from.equals(this)) {
      return rows;
    }
    int[] places = placesFor(from);
    NullColumns nulls = new NullColumns();
    Vector[] columns = new Vector[places.length];
    Arrays.setAll(
        columns,
        i ->
            places[i] < 0
                ? nulls.of(schema.type(i), rows.size())
                : Widening.apply(
                    rows.column(places[i]),
                    rows.size(),
                    from.schema.type(places[i]),
                    schema.type(i)));
    return rows.withColumns(columns);
  }

  /** Whether the values that were stored under another version are right as they are. */
  boolean readsAsStored(Layout stored) {
    int[] places = placesFor(stored);
    return IntStream.range(0, places.length)
        .allMatch(
            i ->
                places[i] < 0
                    || Widening.keepsStoredForm(stored.schema.type(places[i]), schema.type(i)));
  }

  /**
   * Whether rows of an earlier version hold a column that is gone, or values that must be
   * converted.
   */
  boolean outdates(Layout stored) {
    return !readsAsStored(stored)
        || Arrays.stream(stored.placesIn(this)).anyMatch(place -> place < 0);
  }

  /** A reader that began before a column was dropped or widened cannot go on past that change. */
  private int[] placesFor(Layout from) {
    int[] places = placesIn(from);
    for (int i = 0; from.version > version && i < places.length; i++) {
      if (ids.get(i) != NO_COLUMN
          && (places[i] < 0 || !canHold(i, from.schema.column(places[i])))) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY,
            "The column %s has been %s since the statement began. Run it again."
                .formatted(schema.column(i).name(), places[i] < 0 ? "dropped" : "widened"));
      }
    }
    return places;
  }

  /** Whether a column of this version can hold all that another can. */
  public boolean canHold(int column, Column other) {
    return Widening.losesNothing(other.type(), schema.type(column))
        && (schema.column(column).nullable() || !other.nullable());
  }

  FileSchema forFiles(List<Integer> seriesKey) {
    return new FileSchema(version, schema, ids, timeColumn, seriesKey);
  }
}
