package dev.tufa.adapter.relation;

import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.Timing;
import java.util.List;

/**
 * A stream: rows that users write, or the output of a rule.
 *
 * @param plays whether the rows come from a file, so that a live query reads them all and ends
 */
public record StreamRelation(String name, StreamLog log, Timing timing, boolean plays)
    implements Relation {
  public static final String OFFSET = "_offset";

  @Override
  public Schema schema() {
    return log.schema();
  }

  @Override
  public int timeColumn() {
    return log.timeColumn();
  }

  public Schema schemaWithOffset() {
    return schema().plus(List.of(new Column(OFFSET, DataType.BIGINT, false)));
  }
}
