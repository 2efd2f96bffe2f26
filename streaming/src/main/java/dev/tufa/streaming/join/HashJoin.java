package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;
import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.RowProblems;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A join on history, or to a table. One side is held, and batches of the other are looked up in it.
 * Joined rows come in the order of the rows looked up, and then of those held or of their {@link
 * JoinBand}, in pieces of bounded size and cost, which are lent. Not thread-safe.
 */
public final class HashJoin {
  private static final int PIECE = Batch.PREFERRED_ROWS;

  /** What must hold of a pair of rows beside their keys. */
  public interface Condition {
    /** Lists the rows for which it is true, and returns their number. */
    int select(Batch pairs, int[] selected, RowProblems problems);
  }

  private final JoinShape shape;
  private final @Nullable Condition condition;
  private final ColumnSubset heldColumns;
  private final List<Integer> heldKeys;
  private final List<Integer> probingKeys;

  /** What the held rows are sorted by. */
  private final @Nullable JoinBand band;

  /** Present if the held rows are the ranges of the other side's band. */
  private final @Nullable JoinBand heldRanges;

  private final boolean keepsHeld;
  private final boolean keepsProbing;
  private final Pairs candidates;
  private final Pairs matches;
  private final LongVector marks = new LongVector(new long[0]);

  private Batch table;
  private HeldIndex index;
  private @Nullable RangeIndex ranges;

  /** By row of the table, whether any row has been joined to it. */
  private boolean[] matched = {};

  private int firstUnlisted;

  private @Nullable Batch rows;

  /** By row that is looked up, the next row of the table to try. */
  private int[] next = {};

  /** Beside {@link #next}, the row that follows the last to try. Only a band has them. */
  private int[] stops = {};

  private int firstUntried;
  private int firstUnanswered;
  private int triesPerRow;
  private int[] passed = {};

  /** A {@link JoinKind#MARK} join holds its right side. */
  public HashJoin(JoinShape shape, boolean holdsLeft, @Nullable Condition condition) {
    this.shape = shape;
    this.condition = condition;
    heldColumns = shape.needed(holdsLeft);
    heldKeys = shape.keysOf(holdsLeft).stream().map(heldColumns::placeOf).toList();
    probingKeys = shape.keysOf(!holdsLeft);
    heldRanges = shape.bandOf(holdsLeft) == null ? shape.bandOf(!holdsLeft) : null;
    band = heldRanges == null ? shape.bandOf(holdsLeft) : heldRanges.lastStart();
    keepsHeld = holdsLeft ? shape.kind().keepsLeft() : shape.kind().keepsRight();
    keepsProbing = holdsLeft ? shape.kind().keepsRight() : shape.kind().keepsLeft();
    candidates = new Pairs(shape, holdsLeft, shape.isTested());
    matches = new Pairs(shape, holdsLeft, shape.isRead());
    table = Batch.empty(heldColumns.schema());
    index = indexOf(table);
  }

  public ColumnSubset heldColumns() {
    return heldColumns;
  }

  /** Replaces the side that is held by these rows of its {@link #heldColumns}, and keeps them. */
  public void hold(Batch held) {
    JoinIndex own = indexOf(held);
    hold(held, own);
    if (heldRanges != null) {
      JoinBand.Edge end = requireNonNull(heldRanges.high());
      Vector ends = held.column(heldColumns.placeOf(end.column()));
      ranges = new RangeIndex(requireNonNull(own.sorted), ends, end.shift(), held.size());
    }
  }

  /** The same for rows that have an index already. */
  public void hold(Batch held, HeldIndex heldIndex) {
    table = held;
    index = heldIndex;
    matched = new boolean[keepsHeld ? held.size() : 0];
    firstUnlisted = 0;
  }

  public Batch held() {
    return table;
  }

  /** Counts as matched the rows that another join, of the same {@link #held} rows, has matched. */
  public void addMatchesOf(HashJoin other) {
    for (int row = 0; row < matched.length; row++) {
      matched[row] |= other.matched[row];
    }
  }

  private JoinIndex indexOf(Batch held) {
    return new JoinIndex(
        columnsOf(held, heldKeys),
        shape.keys(),
        held.size(),
        band,
        band == null ? null : held.column(heldColumns.placeOf(band.column())));
  }

  private static List<Vector> columnsOf(Batch batch, List<Integer> columns) {
    return columns.stream().map(batch::column).toList();
  }

  /** What is held beside the rows themselves. */
  public long indexBytes() {
    return index.memoryBytes() + matched.length + (ranges == null ? 0 : ranges.memoryBytes());
  }

  /** Starts on rows of the other side, which must stay valid until {@link #next} gives null. */
  public void lookUp(Batch batch) {
    rows = batch;
    next = IntArrays.grow(next, batch.size(), 0);
    index.find(columnsOf(batch, probingKeys), batch.size(), next);
    BandIndex sorted = index instanceof JoinIndex own ? own.sorted : null;
    if (sorted != null && index.isUnique()) {
      sorted.findNearest(batch, next);
    } else if (sorted != null) {
      stops = IntArrays.grow(stops, batch.size(), 0);
      sorted.findBetween(batch, next, stops);
    }
    if (ranges != null) {
      ranges.findFirst(batch.column(requireNonNull(heldRanges).column()), batch.size(), next);
    }
    firstUntried = 0;
    firstUnanswered = 0;
    triesPerRow = 1;
  }

  /** The next piece, which may be empty; or null if there is no more. */
  public @Nullable Batch next(RowProblems problems) {
    Batch batch = rows;
    return batch == null ? null : advance(batch, problems, false);
  }

  /** All that {@link #lookUp} and {@link #next} would give, in one batch. */
  public Batch joinAll(Batch batch, RowProblems problems) {
    lookUp(batch);
    return advance(batch, problems, true);
  }

  private Batch advance(Batch batch, RowProblems problems, boolean toTheEnd) {
    if (shape.kind() == JoinKind.MARK) {
      Batch marked;
      do {
        marked = mark(batch, problems);
      } while (toTheEnd && rows != null);
      return marked;
    } else if (condition == null && index.isUnique()) {
      rows = null;
      return joinEachOnce(batch);
    }
    matches.size = 0;
    do {
      match(batch, problems);
    } while (toTheEnd && rows != null);
    return matches.join(batch, table);
  }

  private Batch joinEachOnce(Batch batch) {
    int size = batch.size();
    int signs = 0;
    for (int row = 0; row < size; row++) {
      signs |= next[row];
    }
    for (int row = 0; keepsHeld && row < size; row++) {
      if (next[row] != NONE) {
        matched[next[row]] = true;
      }
    }
    if (signs >= 0 || keepsProbing) {
      return matches.beside(batch, table, next, size);
    }
    matches.reserve(size);
    int count = 0;
    for (int row = 0; row < size; row++) {
      matches.probing[count] = row;
      matches.held[count] = next[row];
      count += ~next[row] >>> 31;
    }
    matches.size = count;
    return matches.join(batch, table);
  }

  private void match(Batch batch, RowProblems problems) {
    candidates.size = 0;
    while (firstUntried < batch.size() && candidates.size < PIECE) {
      addCandidates(firstUntried, PIECE - candidates.size);
      firstUntried += next[firstUntried] == NONE ? 1 : 0;
    }
    int count = test(batch, problems);
    for (int i = 0; i < count; i++) {
      int pair = condition == null ? i : passed[i];
      answerUpTo(candidates.probing[pair]);
      matches.add(candidates.probing[pair], candidates.held[pair]);
      firstUnanswered = candidates.probing[pair] + 1;
      if (keepsHeld) {
        matched[candidates.held[pair]] = true;
      }
    }
    answerUpTo(firstUntried);
    rows = firstUntried == batch.size() ? null : batch;
  }

  private void addCandidates(int row, int most) {
    int candidate = next[row];
    int stop = band == null || ranges != null || candidate == NONE ? NONE : stops[row];
    int first = candidates.size;
    for (int left = most; left > 0 && candidate != stop; left--) {
      candidates.add(row, candidate);
      candidate = ranges == null ? index.following(candidate) : ranges.following(candidate, row);
    }
    if (ranges != null && candidates.size > first + 1) {
      Arrays.sort(candidates.held, first, candidates.size);
    }
    next[row] = candidate == stop ? NONE : candidate;
  }

  private int test(Batch batch, RowProblems problems) {
    if (condition == null || candidates.size == 0) {
      return candidates.size;
    }
    passed = IntArrays.grow(passed, candidates.size, 0);
    return condition.select(candidates.join(batch, table), passed, problems);
  }

  private void answerUpTo(int row) {
    for (; keepsProbing && firstUnanswered < row; firstUnanswered++) {
      matches.add(firstUnanswered, NONE);
    }
  }

  /** Each round tries twice as many candidates for a row, so that an early match costs little. */
  private Batch mark(Batch batch, RowProblems problems) {
    int size = batch.size();
    if (triesPerRow == 1 && firstUntried == 0) {
      marks.reset(size);
      for (int row = 0; row < size; row++) {
        marks.values[row] = condition == null ? ~next[row] >>> 31 : 0;
      }
    }
    boolean isDone = condition == null;
    if (!isDone) {
      candidates.size = 0;
      boolean startsRound = firstUntried == 0;
      while (firstUntried < size && candidates.size < PIECE) {
        addCandidates(firstUntried++, triesPerRow);
      }
      for (int i = 0, count = test(batch, problems); i < count; i++) {
        marks.values[candidates.probing[passed[i]]] = 1;
        next[candidates.probing[passed[i]]] = NONE;
      }
      isDone = startsRound && candidates.size == 0;
      if (firstUntried == size) {
        firstUntried = 0;
        triesPerRow = Math.min(PIECE, triesPerRow * 2);
      }
    }
    rows = isDone ? null : batch;
    return batch.plus(marks).head(isDone ? size : 0);
  }

  /** After all look-ups: the next piece of the held rows that nothing matched, or null. */
  public @Nullable Batch nextUnmatched() {
    matches.size = 0;
    for (; firstUnlisted < matched.length && matches.size < PIECE; firstUnlisted++) {
      if (!matched[firstUnlisted]) {
        matches.add(0, firstUnlisted);
      }
    }
    return matches.size == 0 ? null : matches.beside(null, table, matches.held, matches.size);
  }
}
