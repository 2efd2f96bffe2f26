package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Dictionary;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Sortable;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Decodes columns of the rows of a {@link Placement}, in its order. Not thread-safe. */
final class ChunkDecoder {
  private static final long NAN = Sortable.encode(Double.NaN);

  private final Placement placement;
  private final Picks picks;
  private final Stripe stripe;
  private final RunReader reader;

  ChunkDecoder(Placement placement) {
    this.placement = placement;
    picks = placement.picks;
    stripe = picks.stripe;
    reader = picks.scratch.reader;
  }

  /** Gives one batch, with arrays of its own, for the rows between each two cuts. */
  List<Batch> read(List<Reading> readings, int[] cuts) {
    return batches(
        readings.stream().map(reading -> read(reading, cuts)).toArray(Vector[][]::new), cuts);
  }

  Vector[] read(Reading reading, int[] cuts) {
    Vector whole = read(reading, inScratch(reading));
    Vector[] pieces = new Vector[cuts.length - 1];
    Arrays.setAll(pieces, piece -> copy(whole, cuts[piece], cuts[piece + 1]));
    return pieces;
  }

  /** {@code columns} are by column, and then by piece. */
  static List<Batch> batches(Vector[][] columns, int[] cuts) {
    Batch[] batches = new Batch[cuts.length - 1];
    for (int piece = 0; piece < batches.length; piece++) {
      Vector[] vectors = new Vector[columns.length];
      for (int i = 0; i < vectors.length; i++) {
        vectors[i] = columns[i][piece];
      }
      batches[piece] = new Batch(vectors, cuts[piece + 1] - cuts[piece]);
    }
    return List.of(batches);
  }

  /** Gives one batch, in vectors that the caller lends. Those that are missing are made. */
  Batch read(List<Reading> readings, @Nullable Vector[] room) {
    Vector[] columns = new Vector[readings.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = read(readings.get(i), room[i]);
      room[i] = columns[i];
    }
    return new Batch(columns, picks.count());
  }

  private static Vector copy(Vector whole, int from, int to) {
    Vector piece;
    if (whole instanceof DoubleVector doubles) {
      piece = new DoubleVector(Arrays.copyOfRange(doubles.values, from, to));
    } else if (whole instanceof LongVector longs) {
      piece = new LongVector(Arrays.copyOfRange(longs.values, from, to));
    } else if (whole instanceof TextVector text) {
      piece = new TextVector(Arrays.copyOfRange(text.codes, from, to), text.dictionary);
    } else {
      piece = new ObjectVector(Arrays.copyOfRange(((ObjectVector) whole).values, from, to));
    }
    piece.nulls = whole.nulls == null ? null : Arrays.copyOfRange(whole.nulls, from, to);
    return piece;
  }

  private DataType typeOf(Reading reading) {
    return reading.kind() == Kind.COUNT || reading.column() == stripe.schema.size()
        ? DataType.BIGINT
        : stripe.schema.type(reading.column());
  }

  private Vector read(Reading reading, @Nullable Vector room) {
    int count = picks.count();
    StoredColumn column = stripe.column(reading.column());
    if (column == null) {
      Vector absent = Vector.of(typeOf(reading), count);
      Arrays.fill(absent.writableNulls(), reading.kind() != Kind.COUNT);
      return absent;
    }
    Vector whole = room == null ? Vector.of(typeOf(reading), count) : room;
    whole.nulls = null;
    whole.ensureCapacity(count);
    if (whole instanceof TextVector text) {
      text.borrow(column.dictionary());
    }
    RunIndex index = column.index();
    int[] starts = stripe.runStarts();
    reader.begin();
    for (int at = 0; at < picks.runs.length; at++) {
      if (reading.kind() == Kind.COUNT) {
        countRows(column, index, at, ((LongVector) whole).values);
      } else if (!takeFromIndex(reading.kind(), index, at, whole)) {
        reader.read(column, index, starts, picks.runs, at);
        narrowToPicks(whole, at);
        scatter(whole, at);
      }
    }
    if (column == stripe.arrivals && reading.kind() != Kind.COUNT) {
      LongUnaryOperator offsets = stripe.offsets();
      long[] rows = ((LongVector) whole).values;
      for (int i = 0; i < count; i++) {
        rows[i] = offsets.applyAsLong(rows[i]);
      }
    }
    return whole;
  }

  private @Nullable Vector inScratch(Reading reading) {
    int count = picks.count();
    return switch (typeOf(reading).storage()) {
      case LONG -> new LongVector(picks.scratch.longs(count));
      case DOUBLE -> new DoubleVector(picks.scratch.doubles(count));
      case TEXT -> new TextVector(picks.scratch.codes(count), new Dictionary());
      case OBJECT -> null;
    };
  }

  private boolean[] nullsOf(Vector whole) {
    if (whole.nulls == null) {
      whole.nulls = new boolean[picks.count()];
    }
    return whole.nulls;
  }

  private void countRows(StoredColumn column, RunIndex index, int at, long[] counts) {
    int run = picks.runs[at];
    int first = picks.firsts[at];
    if (picks.isSummary[run]) {
      counts[placement.target(at, 0)] = (long) picks.length(run) - index.nulls[run];
      return;
    }
    boolean hasNulls = index.nulls[run] > 0;
    if (hasNulls) {
      reader.read(column, index, stripe.runStarts(), picks.runs, at);
    }
    boolean hasAll = picks.hasAll(at);
    for (int i = 0; i < picks.firsts[at + 1] - first; i++) {
      counts[placement.target(at, i)] =
          hasNulls ? 1 - reader.nulls[hasAll ? i : picks.rows[first + i]] : 1;
    }
  }

  /** Sets a run's only pick, if the statistics have its value. They keep no NaN's payload. */
  private boolean takeFromIndex(Kind kind, RunIndex index, int at, Vector whole) {
    int run = picks.runs[at];
    boolean isSummary = picks.isSummary[run];
    if (!isSummary
        && (!picks.hasOnlyLast(at)
            || index.nulls[run] > 0
            || index.lasts[run] == NAN
            || whole instanceof ObjectVector)) {
      return false;
    }
    int target = placement.target(at, 0);
    long value = (!isSummary ? index.lasts : kind == Kind.MAX ? index.maxima : index.minima)[run];
    if (index.nulls[run] == picks.length(run)) {
      nullsOf(whole)[target] = true;
    }
    set(whole, target, value);
    return true;
  }

  /** Sets a row from a statistic. */
  private static void set(Vector whole, int target, long value) {
    if (whole instanceof DoubleVector doubles) {
      doubles.values[target] = Sortable.decode(value);
    } else if (whole instanceof LongVector longs) {
      longs.values[target] = value;
    } else if (whole instanceof TextVector text) {
      text.codes[target] = (int) value;
    }
  }

  /** Moves the picked rows of the run just read to the front. */
  private void narrowToPicks(Vector whole, int at) {
    if (picks.hasAll(at)) {
      return;
    }
    int first = picks.firsts[at];
    int count = picks.firsts[at + 1] - first;
    for (int i = 0; i < count; i++) {
      int row = picks.rows[first + i];
      if (whole instanceof DoubleVector) {
        reader.reals[i] = reader.reals[row];
      } else if (whole instanceof ObjectVector) {
        reader.objects[i] = reader.objects[row];
      } else {
        reader.numbers[i] = reader.numbers[row];
      }
    }
    for (int i = 0; reader.hasNulls && i < count; i++) {
      reader.nulls[i] = reader.nulls[picks.rows[first + i]];
    }
  }

  private void scatter(Vector whole, int at) {
    int first = picks.firsts[at];
    int count = picks.firsts[at + 1] - first;
    if (whole instanceof DoubleVector vector) {
      scatter(reader.reals, count, first, placement.strides[at], vector.values);
    } else if (whole instanceof LongVector vector) {
      scatter(reader.numbers, count, first, placement.strides[at], vector.values);
    } else if (whole instanceof TextVector vector) {
      scatter(reader.numbers, count, first, placement.strides[at], vector.codes);
    } else {
      for (int i = 0; i < count; i++) {
        Object value = reader.objects[i];
        if (value != null && !(reader.hasNulls && reader.nulls[i] != 0)) {
          ((ObjectVector) whole).values[placement.target(at, i)] = value;
        }
      }
    }
    if (reader.hasNulls) {
      boolean[] nulls = nullsOf(whole);
      for (int i = 0; i < count; i++) {
        nulls[placement.target(at, i)] = reader.nulls[i] != 0;
      }
    }
  }

  private void scatter(double[] run, int count, int first, int stride, double[] whole) {
    int[] targets = placement.targets;
    if (stride == 1) {
      System.arraycopy(run, 0, whole, targets[first], count);
    } else if (stride > 0) {
      for (int i = 0, target = targets[first]; i < count; i++, target += stride) {
        whole[target] = run[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        whole[targets[first + i]] = run[i];
      }
    }
  }

  private void scatter(long[] run, int count, int first, int stride, long[] whole) {
    int[] targets = placement.targets;
    if (stride == 1) {
      System.arraycopy(run, 0, whole, targets[first], count);
    } else if (stride > 0) {
      for (int i = 0, target = targets[first]; i < count; i++, target += stride) {
        whole[target] = run[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        whole[targets[first + i]] = run[i];
      }
    }
  }

  private void scatter(long[] run, int count, int first, int stride, int[] whole) {
    int[] targets = placement.targets;
    if (stride > 0) {
      for (int i = 0, target = targets[first]; i < count; i++, target += stride) {
        whole[target] = (int) run[i];
      }
    } else {
      for (int i = 0; i < count; i++) {
        whole[targets[first + i]] = (int) run[i];
      }
    }
  }
}
