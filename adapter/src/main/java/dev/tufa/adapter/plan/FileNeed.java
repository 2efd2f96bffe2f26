package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.formats.rows.Need;
import dev.tufa.storage.column.ScanRequest.Between;
import dev.tufa.storage.column.ScanRequest.Condition;
import dev.tufa.storage.column.ScanRequest.OneOf;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.function.Sortable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rex.RexBuilder;

/** The columns that a plan reads of a file, and conditions that the rows which it keeps meet. */
record FileNeed(IntPredicate isRead, List<Condition> conditions) implements Need {
  /** The feed of a {@link Plan.Rows} that can be told a need. */
  record Source(RowsRelation.Selective rows) implements Function<Execution, Feed> {
    @Override
    public Feed apply(Execution execution) {
      return rows.get();
    }
  }

  static Need of(Program program, Plan.Rows file, RexBuilder builder, Bindings bindings) {
    List<Plan> readers =
        program.parts().stream().filter(part -> part.inputs().contains(file)).toList();
    int[] columns = IntStream.range(0, file.schema().size()).toArray();
    return new FileNeed(
        program.isRead(file),
        readers.size() == 1 && readers.get(0) instanceof Plan.Filter filter
            ? ScanTerm.conjunctions(builder, filter.condition()).stream()
                .map(node -> ScanTerm.of(builder, node, columns))
                .map(term -> term == null ? null : term.bind(bindings))
                .filter(Objects::nonNull)
                .toList()
            : List.of());
  }

  @Override
  public boolean reads(int column) {
    return isRead.test(column);
  }

  @Override
  public boolean mayMatch(int column, Object least, Object greatest) {
    return conditions.stream()
        .allMatch(
            condition -> condition.column() != column || overlaps(condition, least, greatest));
  }

  private static boolean overlaps(Condition condition, Object least, Object greatest) {
    return condition instanceof Between range
        ? sortable(least) <= range.high() && range.low() <= sortable(greatest)
        : ((OneOf) condition)
            .texts().stream()
                .anyMatch(
                    text ->
                        Values.compare(least, text) <= 0 && Values.compare(text, greatest) <= 0);
  }

  private static long sortable(Object number) {
    return number instanceof Double real ? Sortable.encode(real) : (Long) number;
  }
}
