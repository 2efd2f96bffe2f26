package dev.tufa.adapter.rule;

import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a rule reads: {@code ON name [PARTITION BY column, ...]}.
 *
 * @param keys spelt as the source spells them
 */
public record RuleSource(
    Relation relation, Column time, List<Column> keys, SourceLocation position) {
  public static RuleSource read(Creation creation) {
    SqlReader reader = creation.reader();
    reader.expect("ON");
    SourceLocation position = reader.position();
    Relation relation = creation.scope().relation(reader.objectName(), position);
    if (relation instanceof RowsRelation) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          relation.name() + " is a table. A rule reads a stream, a view of one, or another rule.");
    }
    int time = relation.timeColumn();
    if (time < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          relation.name() + " has no TIMESTAMP or DATE column, and a rule needs one.");
    }
    Set<Column> seen = new HashSet<>(Set.of(relation.schema().column(time)));
    List<Column> keys =
        !reader.accept("PARTITION", "BY")
            ? List.of()
            : reader.list(
                () -> {
                  SourceLocation at = reader.position();
                  Column key = column(relation, reader.name(), at);
                  if (!seen.add(key)) {
                    throw at.error(
                        ErrorCode.INVALID_QUERY,
                        key.name() + " is the time column, or a key already. Leave it out.");
                  }
                  return key;
                });
    return new RuleSource(relation, relation.schema().column(time), keys, position);
  }

  /** The column with a name that the user wrote at {@code position}. */
  public static Column column(Relation relation, String name, SourceLocation position) {
    int index = relation.schema().indexOf(name);
    if (index < 0) {
      throw position.error(
          ErrorCode.INVALID_QUERY,
          "Column '" + name + "' not found. " + Analyzer.columnsOf(relation));
    }
    return relation.schema().column(index);
  }

  public List<String> keyNames() {
    return keys.stream().map(Column::name).toList();
  }

  /** The time column, the keys and then {@code more}, whose names the others must not have. */
  public Schema output(List<Column> more) {
    Schema own =
        Schema.of(
                new Column(
                    time.name(),
                    time.type().kind() == DataType.Kind.DATE ? DataType.DATE : DataType.TIMESTAMP))
            .plus(keys);
    refuseClashWith(more);
    return own.plus(more);
  }

  public void refuseClashWith(List<Column> more) {
    Schema own = Schema.of(time).plus(keys);
    for (Column column : more) {
      if (own.indexOf(column.name()) >= 0) {
        throw position.error(
            ErrorCode.DUPLICATE_OBJECT,
            "The output has a column "
                + column.name()
                + " of its own, so neither a key nor the time column can have that name. Rename it in a view.");
      }
    }
  }
}
