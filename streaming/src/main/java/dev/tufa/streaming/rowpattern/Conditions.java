package dev.tufa.streaming.rowpattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Summary;
import dev.tufa.streaming.operator.RowProblems;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of the variables' conditions that look at more of a match than the row at hand. They
 * are tested for one path at a time, on a row of their terms' values.
 */
public final class Conditions {
  private static final int MAX_TEXTS = 1024;

  /** Compiled code, which lists the rows that pass and returns their number. */
  public interface Test {
    int select(Batch terms, int[] passed, RowProblems problems);
  }

  /** A variable's test, and the numbers of the terms that it reads. */
  public record Condition(Test test, List<Integer> terms) {}

  /**
   * What the terms remember of a path. Paths at one place that agree on it have the same future. It
   * never changes.
   */
  static final class Memory {
    /** For FIRST, a count and then a row; for LAST, the latest rows, newest first; -1 for none. */
    private final long[] rows;

    private final Summary[] summaries;

    private Memory(long[] rows, Summary[] summaries) {
      this.rows = rows;
      this.summaries = summaries;
    }

    ByteBuffer identity() {
      return ByteBuffer.wrap(
          ValueCodec.toBytes(
              out -> {
                for (long row : rows) {
                  out.writeLong(row);
                }
                for (Summary summary : summaries) {
                  summary.write(out);
                }
              }));
    }
  }

  private final MatchTerm[] terms;
  private final @Nullable Test[] tests;
  private final int[][] termsByVariable;

  /** Where each term's part of a memory begins: among its rows, or its summaries. */
  private final int[] places;

  private final List<Calls> aggregates = new ArrayList<>();
  private final @Nullable Memory blank;
  private final int[] cause = {0};
  private final int[] passed = {0};
  private final Batch values;
  private final Batch oneRow;
  private final Vector[] result = new Vector[1];

  /** {@code byVariable} lacks the variables that have no such part. */
  public Conditions(Schema kept, List<MatchTerm> terms, Map<Integer, Condition> byVariable) {
    this.terms = terms.toArray(MatchTerm[]::new);
    tests = new Test[MatchClauses.MAX_VARIABLES];
    termsByVariable = new int[MatchClauses.MAX_VARIABLES][];
    byVariable.forEach(
        (variable, condition) -> {
          tests[variable] = condition.test;
          termsByVariable[variable] = condition.terms.stream().mapToInt(term -> term).toArray();
        });
    places = new int[terms.size()];
    int width = 0;
    for (int i = 0; i < places.length; i++) {
      MatchTerm term = terms.get(i);
      places[i] = term.aggregate() == null ? width : aggregates.size();
      if (term.aggregate() != null) {
        aggregates.add(Calls.ofGroup(List.of(term.aggregate())));
      }
      width +=
          term.kind() == MatchTerm.Kind.FIRST
              ? 2
              : term.kind() == MatchTerm.Kind.LAST ? term.offset() + 1 : 0;
    }
    long[] none = new long[width];
    Arrays.fill(none, -1);
    blank =
        width == 0 && aggregates.isEmpty()
            ? null
            : new Memory(
                none,
                aggregates.stream()
                    .map(calls -> calls.groups()[0].newSummary())
                    .toArray(Summary[]::new));
    values =
        new Batch(
            terms.stream().map(term -> Vector.of(term.type(), 1)).toArray(Vector[]::new), 1, cause);
    oneRow =
        new Batch(
            kept.columns().stream()
                .map(column -> Vector.forState(column.type(), 1))
                .toArray(Vector[]::new),
            1);
  }

  /** The memory of no rows; null if the terms need none. */
  @Nullable Memory blank() {
    return blank;
  }

  /** The memory once a row has been taken for a variable. */
  Memory after(Memory before, int variable, KeyRows key, long row) {
    long[] rows = before.rows;
    Summary[] summaries = before.summaries;
    for (int i = 0; i < terms.length; i++) {
      MatchTerm term = terms[i];
      int at = places[i];
      if (!term.counts(variable)) {
        continue;
      }
      if (term.kind() == MatchTerm.Kind.LAST) {
        rows = rows == before.rows ? rows.clone() : rows;
        System.arraycopy(before.rows, at, rows, at + 1, term.offset());
        rows[at] = row;
      } else if (term.kind() == MatchTerm.Kind.FIRST && rows[at + 1] < 0) {
        rows = rows == before.rows ? rows.clone() : rows;
        rows[at + 1] = ++rows[at] == term.offset() ? row : -1;
      } else if (term.kind() == MatchTerm.Kind.AGGREGATE) {
        summaries = summaries == before.summaries ? summaries.clone() : summaries;
        summaries[at] = with(aggregates.get(at), before.summaries[at], key, row);
      }
    }
    return rows == before.rows && summaries == before.summaries
        ? before
        : new Memory(rows, summaries);
  }

  private Summary with(Calls aggregate, Summary earlier, KeyRows key, long row) {
    for (int i = 0; i < key.columns.length; i++) {
      oneRow.column(i).setFrom(0, key.columns[i], key.indexOf(row));
    }
    aggregate.take(oneRow);
    CallGroup<?> group = aggregate.groups()[0];
    Summary summary = group.newSummary();
    summary.merge(earlier);
    summary.add(group.inputs(), 0, 1);
    return summary;
  }

  /** Whether a row may stand for a variable, given the memory that has it as one. */
  boolean allow(
      int variable,
      @Nullable Memory memory,
      KeyRows key,
      long row,
      int rowCause,
      RowProblems problems) {
    Test test = tests[variable];
    if (test == null) {
      return true;
    }
    cause[0] = rowCause;
    for (int term : termsByVariable[variable]) {
      Vector value = values.column(term);
      if (value instanceof TextVector text && text.dictionary.size() > MAX_TEXTS) {
        value.reset(1);
      }
      value.nulls = null;
      try {
        read(term, memory, key, row, value);
      } catch (TufaException e) {
        problems.failed(rowCause, e);
        return false;
      }
    }
    return test.select(values, passed, problems) > 0;
  }

  private void read(int number, @Nullable Memory memory, KeyRows key, long current, Vector value) {
    MatchTerm term = terms[number];
    int at = places[number];
    if (term.kind() == MatchTerm.Kind.MATCH_NUMBER) {
      value.set(0, key.matchCount + 1);
    } else if (term.kind() == MatchTerm.Kind.AGGREGATE) {
      result[0] = value;
      requireNonNull(memory).summaries[at].report(result, 0);
    } else {
      long row =
          term.kind() == MatchTerm.Kind.CURRENT
              ? current
              : requireNonNull(memory)
                  .rows[at + (term.kind() == MatchTerm.Kind.FIRST ? 1 : term.offset())];
      if (row < 0) {
        value.setNull(0);
      } else {
        value.setFrom(0, key.columns[term.column()], key.indexOf(row));
      }
    }
  }
}
