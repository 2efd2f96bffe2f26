package dev.tufa.adapter.relation;

import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.Timing;
import java.util.List;

/**
 * A stream: rows that users write, or the output of a rule.
 *
 * @param layout the columns that it is read with, which need not be the newest
 * @param plays whether the rows come from a file, so that a live query reads them all and ends
 */
public record StreamRelation(
    String name, StreamLog log, Layout layout, Timing timing, boolean plays) implements Relation {
  public static final String OFFSET = "_offset";

  public StreamRelation(String name, StreamLog log, Timing timing, boolean plays) {
    this(name, log, log.layout(), timing, plays);
  }

  /** The names that the columns had when this version of them was new. */
  public List<String> firstNames() {
    return (layout.version() > log.layout().version()
            ? layout
            : log.layouts().get(layout.version()))
        .schema()
        .names();
  }

  @Override
  public Schema schema() {
    return layout.schema();
  }

  @Override
  public int timeColumn() {
    return layout.timeColumn();
  }

  public Schema schemaWithOffset() {
    return schema().plus(List.of(new Column(OFFSET, DataType.BIGINT, false)));
  }
}
