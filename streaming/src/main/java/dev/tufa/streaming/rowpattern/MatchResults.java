package dev.tufa.streaming.rowpattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Summary;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.RowProblems;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one step's matches into rows: the keys, and then each measure's term. The matches' rows are
 * first put side by side, so that aggregates get their inputs many matches at a time.
 */
final class MatchResults {
  private final MatchClauses clauses;
  private final Automaton automaton;
  private final List<MatchTerm> terms;
  private final @Nullable Calls[] aggregates;
  private final KeyedState<?> keys;
  private final int keyCount;
  private final Vector[] columns;
  private final IntArrayList slots = new IntArrayList();
  private final IntArrayList causes = new IntArrayList();
  private RowProblems problems = RowProblems.STRICT;

  // Where keys are taken one by one: the input row of each result, and their order by those.
  private final IntArrayList inputRows = new IntArrayList();
  private final RowSelector selector = new RowSelector();
  private int[] starts = {};
  private int[] order = {};

  // The matches whose terms are still to be computed. An empty one has its row, at place START.
  private final Vector[] rows;
  private int[] places = {};
  private int rowCount;
  private final IntArrayList ends = new IntArrayList();
  private final LongArrayList numbers = new LongArrayList();
  private int computed;
  private int[] counted = {};

  MatchResults(
      Schema keySchema,
      KeyedState<?> keys,
      KeyRows.Layout layout,
      Automaton automaton,
      List<MatchTerm> terms) {
    this.clauses = layout.clauses();
    this.automaton = automaton;
    this.terms = terms;
    this.keys = keys;
    keyCount = keySchema.size();
    aggregates =
        terms.stream()
            .map(MatchTerm::aggregate)
            .map(call -> call == null ? null : Calls.ofGroup(List.of(call)))
            .toArray(Calls[]::new);
    columns =
        Stream.concat(
                keySchema.columns().stream().map(Column::type), terms.stream().map(MatchTerm::type))
            .map(type -> Vector.of(type, 0))
            .toArray(Vector[]::new);
    rows =
        layout.kept().columns().stream()
            .map(column -> Vector.forState(column.type(), 0))
            .toArray(Vector[]::new);
  }

  void begin(RowProblems listener) {
    problems = listener;
    slots.clear();
    causes.clear();
    inputRows.clear();
    computed = 0;
    for (Vector column : columns) {
      column.reset(0);
    }
  }

  /** Takes the key's best match. */
  void add(KeyRows key, int slot, Path match, int cause) {
    int length = (int) Math.max(1, key.bestEnd - key.bestStart);
    for (int i = 0; i < rows.length; i++) {
      rows[i].copy(key.columns[i], key.indexOf(key.bestStart), rowCount, length);
    }
    places = IntArrays.grow(places, rowCount + length);
    boolean showsAllRows = clauses.showsAllRows();
    int shown = 0;
    Path path = match;
    for (int at = rowCount + length - 1; at >= rowCount; at--) {
      places[at] = requireNonNull(path).place;
      shown += showsAllRows && !automaton.isExcluded(path.place) ? 1 : 0;
      path = path.before;
    }
    rowCount += length;
    ends.add(rowCount);
    numbers.add(key.matchCount);
    for (int left = showsAllRows ? shown : 1; left > 0; left--) {
      slots.add(slot);
      causes.add(cause);
    }
    if (causes.size() > Operator.DEFAULT_MAX_FRAME_ROWS
        && clauses.showsAllRows()
        && clauses.skip() != MatchClauses.Skip.PAST_LAST_ROW) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "Overlapping matches gave over "
              + Operator.DEFAULT_MAX_FRAME_ROWS
              + " rows at once. Use ONE ROW PER MATCH, or SKIP PAST LAST ROW.");
    }
    if (rowCount >= Batch.PREFERRED_ROWS) {
      compute();
    }
  }

  /** Says which input row gave the results since the last call. */
  void noteRow(int row) {
    while (inputRows.size() < causes.size()) {
      inputRows.add(row);
    }
  }

  /** Has the results so far come in the order of their input rows, which a count sorts. */
  void orderByRow(int inputSize) {
    starts = IntArrays.grow(starts, inputSize + 1, 0);
    order = IntArrays.grow(order, inputRows.size(), 0);
    Arrays.fill(starts, 0, inputSize + 1, 0);
    for (int i = 0; i < inputRows.size(); i++) {
      starts[inputRows.getInt(i) + 1]++;
    }
    for (int row = 0; row < inputSize; row++) {
      starts[row + 1] += starts[row];
    }
    for (int i = 0; i < inputRows.size(); i++) {
      order[starts[inputRows.getInt(i)]++] = i;
    }
  }

  Batch finish() {
    compute();
    for (int key = 0; key < keyCount && !slots.isEmpty(); key++) {
      Vector stored = keys.allKeys().column(key);
      columns[key].ensureCapacity(slots.size());
      for (int i = 0; i < slots.size(); i++) {
        columns[key].setFrom(i, stored, slots.getInt(i));
      }
    }
    Batch found = new Batch(columns, causes.size(), causes.elements());
    if (inputRows.isEmpty()) {
      return found;
    }
    order = IntArrays.grow(order, found.size());
    for (int i = inputRows.size(); i < found.size(); i++) {
      order[i] = i;
    }
    return selector.select(found, order, found.size());
  }

  private void compute() {
    counted = IntArrays.grow(counted, rowCount, 0);
    for (int i = 0; i < terms.size() && rowCount > 0; i++) {
      columns[keyCount + i].ensureCapacity(causes.size());
      Calls aggregate = aggregates[i];
      if (aggregate != null) {
        aggregate.take(new Batch(rows, rowCount));
        aggregate(terms.get(i), aggregate.groups()[0], columns[keyCount + i]);
      } else {
        pick(terms.get(i), columns[keyCount + i]);
      }
    }
    computed = causes.size();
    rowCount = 0;
    ends.clear();
    numbers.clear();
  }

  private boolean counts(MatchTerm term, int row) {
    return places[row] != Automaton.START && term.counts(automaton.variableOf(places[row]));
  }

  private int firstShown(int start, int end) {
    return clauses.showsAllRows() ? start : end - 1;
  }

  private boolean isShown(int row) {
    return !clauses.showsAllRows() || !automaton.isExcluded(places[row]);
  }

  private void pick(MatchTerm term, Vector values) {
    int at = computed;
    for (int match = 0, start = 0; match < ends.size(); start = ends.getInt(match++)) {
      int end = ends.getInt(match);
      int count = 0;
      for (int row = firstShown(start, end), seen = start; row < end; row++) {
        if (!isShown(row)) {
          continue;
        }
        for (int last = term.isFinal() ? end - 1 : row; seen <= last; seen++) {
          if (counts(term, seen)) {
            counted[count++] = seen;
          }
        }
        int source =
            term.kind() == MatchTerm.Kind.CURRENT
                ? row
                : term.offset() >= count
                    ? -1
                    : counted[
                        term.kind() == MatchTerm.Kind.FIRST
                            ? term.offset()
                            : count - 1 - term.offset()];
        if (term.kind() == MatchTerm.Kind.MATCH_NUMBER) {
          values.set(at++, numbers.getLong(match));
        } else if (source < 0) {
          values.setNull(at++);
        } else if (term.kind() == MatchTerm.Kind.CLASSIFIER) {
          values.set(at++, clauses.variables().get(automaton.variableOf(places[source])));
        } else {
          values.setFrom(at++, rows[term.column()], source);
        }
      }
    }
  }

  private void aggregate(MatchTerm term, CallGroup<?> call, Vector values) {
    Summary summary = call.newSummary();
    Vector[] result = {values};
    int at = computed;
    for (int match = 0, start = 0; match < ends.size(); start = ends.getInt(match++)) {
      int end = ends.getInt(match);
      summary.clear();
      for (int row = firstShown(start, end), seen = start; row < end; row++) {
        if (!isShown(row)) {
          continue;
        }
        for (int last = term.isFinal() ? end - 1 : row; seen <= last; seen++) {
          if (counts(term, seen)) {
            summary.add(call.inputs(), seen, seen + 1);
          }
        }
        try {
          summary.report(result, at);
        } catch (TufaException e) {
          values.setNull(at);
          problems.failed(causes.getInt(at), e);
        }
        at++;
      }
    }
  }
}
