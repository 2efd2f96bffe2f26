package dev.tufa.streaming.join;

import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The sides of a join and how they are matched. Joined columns are numbered left first.
 *
 * @param isTested which joined columns the condition reads
 * @param isRead which columns of the result anything reads
 */
public record JoinShape(
    Schema left,
    Schema right,
    JoinKind kind,
    List<JoinKey> keys,
    List<JoinBand> bands,
    IntPredicate isTested,
    IntPredicate isRead) {

  public List<Integer> keysOf(boolean ofLeft) {
    return keys.stream().map(key -> ofLeft ? key.left() : key.right()).toList();
  }

  /** The band by which a side's rows can be searched, if there is one. */
  public @Nullable JoinBand bandOf(boolean ofLeft) {
    return bands.stream().filter(band -> band.ofLeft() == ofLeft).findFirst().orElse(null);
  }

  /** The columns of one side that the join needs. */
  public ColumnSubset needed(boolean ofLeft) {
    List<Integer> keyColumns = keysOf(ofLeft);
    int first = ofLeft ? 0 : left.size();
    return new ColumnSubset(
        ofLeft ? left : right,
        column ->
            keyColumns.contains(column)
                || bands.stream()
                    .flatMapToInt(band -> band.columnsOf(ofLeft))
                    .anyMatch(used -> used == column)
                || isTested.test(first + column)
                || ((ofLeft || kind != JoinKind.MARK) && isRead.test(first + column)));
  }
}
