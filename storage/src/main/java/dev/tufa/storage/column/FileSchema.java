package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A stream's columns, as a file knows them. Columns are matched by id, so a file written under
 * another version still opens: a column that it lacks is NULL.
 *
 * @param timeColumn -1 if there is none
 * @param seriesKey the positions of the columns that tell series apart; empty to choose them from
 *     the rows
 */
public record FileSchema(
    int version, Schema schema, List<Integer> columnIds, int timeColumn, List<Integer> seriesKey) {
  /** A first version, whose ids are the columns' positions. */
  public static FileSchema of(Schema schema, int timeColumn, List<Integer> seriesKey) {
    return new FileSchema(
        1, schema, IntStream.range(0, schema.size()).boxed().toList(), timeColumn, seriesKey);
  }
}
