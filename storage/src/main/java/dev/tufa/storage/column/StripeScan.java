package dev.tufa.storage.column;

import dev.tufa.storage.column.ScanRequest.Kind;
import dev.tufa.storage.column.ScanRequest.Reading;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Digest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link FileScan} wants of one stripe. Any thread may read it. */
public final class StripeScan {
  /** So many rows of a few columns stay in a core's own cache. */
  private static final int PIECE_ROWS = 16_384;

  /** Decoding a row costs about so many tests of a row that is at hand. */
  private static final int DECODING_COST = 10;

  private final Candidates candidates;
  private final Stripe stripe;
  private final ScanRequest request;

  /** Takes rows that are lent. It must not read a column file itself. */
  public interface Taker {
    /** {@code offsets} gives each row's, while the call lasts. */
    void accept(Batch rows, Supplier<long[]> offsets);
  }

  /** The vectors that one reader of one scan is lent again and again. */
  public static final class Room {
    private @Nullable Vector[] columns = {};
    private final @Nullable Vector[] offsets = new Vector[1];
  }

  StripeScan(Candidates candidates, ScanRequest request) {
    this.candidates = candidates;
    this.request = request;
    stripe = candidates.stripe;
  }

  public long firstOffset() {
    return stripe.firstOffset();
  }

  /** At most so many rows are read. */
  public int rows() {
    return candidates.rows();
  }

  /** Whether every row of the stripe is wanted. */
  public boolean isWhole() {
    return candidates.tests.isEmpty() && candidates.bounds == null;
  }

  /** Of a column in all the stripe's rows, or with -1 of the rows themselves. */
  public Digest digest(int column) {
    if (column < 0) {
      return new Digest(stripe.rowCount(), 0, 0, 0, 0);
    }
    StoredColumn stored = stripe.column(column);
    if (stored == null) {
      return Digest.NONE;
    }
    Chunk chunk = stored.chunk;
    return new Digest(
        (long) stripe.rowCount() - chunk.nulls(),
        chunk.min(),
        chunk.max(),
        chunk.high(),
        chunk.low());
  }

  /** In order of arrival, in batches that never change. */
  public List<Batch> read(int batchRows) {
    if (isTestedWhole()) {
      WholeColumns whole = whole(batchRows);
      if (candidates.tests.isEmpty()) {
        return whole.read();
      }
      return whole.areKept()
          ? passing(whole.read())
          : decode(Picks.of(candidates, request), batchRows);
    }
    Picks picks = Picks.of(candidates, request);
    WholeColumns whole =
        !request.summarises() && isMuch(picks.rowsToDecode()) ? whole(batchRows) : null;
    if (whole == null || !whole.areKept()) {
      return decode(picks, batchRows);
    }
    int[] numbers = Placement.arrivalsOf(picks);
    return numbered(whole.read(), numbers);
  }

  private WholeColumns whole(int batchRows) {
    return new WholeColumns(stripe, request.readings(), cuts(stripe.rowCount(), batchRows));
  }

  private List<Batch> decode(Picks picks, int batchRows) {
    return picks.count() == 0
        ? List.of()
        : new ChunkDecoder(Placement.byArrival(picks))
            .read(request.readings(), cuts(picks.count(), batchRows));
  }

  private static int[] cuts(int rows, int batchRows) {
    int[] cuts = new int[(rows - 1) / batchRows + 2];
    Arrays.setAll(cuts, i -> (int) Math.min(rows, (long) i * batchRows));
    return cuts;
  }

  /** Whether whole columns that are at hand would be quicker than decoding so many rows. */
  private boolean isMuch(int rows) {
    return rows > stripe.rowCount() / DECODING_COST;
  }

  private boolean isTestedWhole() {
    return candidates.bounds == null
        && !request.summarises()
        && candidates.tests.stream()
            .allMatch(test -> test.column() != stripe.arrivals && placeOf(test) >= 0)
        && isMuch(rows());
  }

  private int placeOf(RunTest test) {
    return request.readings().stream()
        .map(reading -> stripe.column(reading.column()))
        .toList()
        .indexOf(test.column());
  }

  private List<Batch> passing(List<Batch> all) {
    List<Batch> passed = new ArrayList<>();
    for (Batch rows : all) {
      int[] chosen = Scratch.ofThread().picks(rows.size());
      int count = -1;
      for (RunTest test : candidates.tests) {
        Vector column = rows.column(placeOf(test));
        count =
            count < 0
                ? test.select(column, rows.size(), chosen)
                : test.narrow(column, count, chosen);
      }
      add(rows, chosen, count, passed);
    }
    return passed;
  }

  /** The rows with these numbers of arrival, which ascend. */
  private static List<Batch> numbered(List<Batch> all, int[] numbers) {
    List<Batch> found = new ArrayList<>();
    int[] chosen = new int[numbers.length];
    int first = 0;
    int next = 0;
    for (Batch rows : all) {
      int count = 0;
      while (next < numbers.length && numbers[next] < first + rows.size()) {
        chosen[count++] = numbers[next++] - first;
      }
      add(rows, chosen, count, found);
      first += rows.size();
    }
    return found;
  }

  private static void add(Batch rows, int[] chosen, int count, List<Batch> target) {
    if (count > 0) {
      target.add(new Batch(new RowSelector().select(rows, chosen, count).columns(), count));
    }
  }

  /** Without the runs in which a column of text or longs has one value that is not wanted. */
  public StripeScan withRunsOf(int column, Predicate<Object> isWanted) {
    StoredColumn stored = stripe.column(column);
    if (stored == null) {
      return this;
    }
    RunIndex index = stored.index();
    String[] texts =
        stored.type.storage() == DataType.Storage.TEXT ? stored.dictionary().strings() : null;
    int[] runs =
        Arrays.stream(candidates.runs)
            .filter(
                run ->
                    !index.isConstant(run)
                        || isWanted.test(
                            texts == null
                                ? (Object) index.minima[run]
                                : texts[(int) index.minima[run]]))
            .toArray();
    return new StripeScan(candidates.only(runs), request);
  }

  /** Series by series, which is several times cheaper. */
  public void readAsStored(Room room, Taker taker) {
    if (room.columns.length == 0) {
      room.columns = new Vector[request.readings().size()];
    }
    List<Reading> offset = List.of(new Reading(stripe.schema.size(), Kind.VALUE));
    int[] runs = candidates.runs;
    int[] starts = stripe.runStarts();
    for (int from = 0, to = 0; from < runs.length; from = to) {
      for (int rows = 0; to < runs.length && rows < PIECE_ROWS; to++) {
        rows += request.summarises() ? 1 : starts[runs[to] + 1] - starts[runs[to]];
      }
      Picks picks = Picks.of(candidates.only(Arrays.copyOfRange(runs, from, to)), request);
      if (picks.count() > 0) {
        ChunkDecoder decoder = new ChunkDecoder(Placement.asStored(picks));
        taker.accept(
            decoder.read(request.readings(), room.columns),
            () -> decoder.read(offset, room.offsets).longs(0).values);
      }
    }
  }
}
