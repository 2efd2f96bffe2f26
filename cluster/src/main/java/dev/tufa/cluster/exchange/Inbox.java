package dev.tufa.cluster.exchange;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Puts the parcels of several senders in the order that {@link Parcel} describes. Rows wait until
 * every sender is past their stamp, or until a checkpoint: its barrier comes after the same batches
 * everywhere, so all may then be taken, and an inbox has nothing to save.
 */
public final class Inbox {
  private final Schema schema;
  private final Function<Parcel, Batch> decoder;
  private final Map<Integer, Long> through = new HashMap<>();
  private final Map<Integer, Long> settled = new HashMap<>();

  /** News counts for timers only once the rows before it have been taken. */
  private final Queue<Parcel> news = new PriorityQueue<>(Comparator.comparingLong(Parcel::stamp));

  private final int senderCount;
  private final NavigableMap<Turn, List<Parcel>> waiting =
      new TreeMap<>(Comparator.comparingLong(Turn::stamp).thenComparingInt(Turn::origin));

  private record Turn(long stamp, int origin) {}

  /** The rows that followed from one batch of a source, and the place there of each one's cause. */
  public record Arrival(long stamp, int origin, Batch rows, long[] causes) {}

  public Inbox(Schema rows, int senderCount) {
    this(rows, senderCount, parcel -> parcel.decode(rows));
  }

  /** {@code decoder} gives a parcel's rows with these columns, and then their causes. */
  public Inbox(Schema rows, int senderCount, Function<Parcel, Batch> decoder) {
    this.decoder = decoder;
    schema = Parcel.withCauses(rows);
    this.senderCount = senderCount;
  }

  /** Returns whether it was news, after which more rows may be due. */
  @CanIgnoreReturnValue
  public boolean add(Parcel parcel) {
    if (parcel.isNews()) {
      through.put(parcel.sender(), parcel.stamp());
      news.add(parcel);
    } else {
      waiting
          .computeIfAbsent(new Turn(parcel.stamp(), parcel.origin()), turn -> new ArrayList<>(1))
          .add(parcel);
    }
    return parcel.isNews();
  }

  /** The stamp up to which every sender has sent all its rows. */
  public long through() {
    return least(through);
  }

  /** All that Kafka held at this time has been handed over. */
  public long settledMillis() {
    return least(settled);
  }

  private long least(Map<Integer, Long> bySender) {
    return bySender.size() < senderCount ? 0 : Collections.min(bySender.values());
  }

  /** Hands over the rows up to a stamp. */
  public void release(long stamp, Consumer<Arrival> taker) {
    while (!news.isEmpty() && news.element().stamp() <= stamp) {
      Parcel next = news.remove();
      settled.put(next.sender(), next.settledMillis());
    }
    while (!waiting.isEmpty() && waiting.firstKey().stamp <= stamp) {
      Map.Entry<Turn, List<Parcel>> next = waiting.pollFirstEntry();
      Batch whole = merge(next.getValue());
      int width = whole.width() - 1;
      Vector[] columns = new Vector[width];
      Arrays.setAll(columns, whole::column);
      Batch rows = new Batch(columns, whole.size());
      taker.accept(
          new Arrival(next.getKey().stamp, next.getKey().origin, rows, whole.longs(width).values));
    }
  }

  private Batch merge(List<Parcel> parcels) {
    if (parcels.size() == 1) {
      return decoder.apply(parcels.get(0));
    }
    parcels.sort(Comparator.comparingInt(Parcel::sender));
    BatchBuilder builder = new BatchBuilder(schema);
    for (Parcel parcel : parcels) {
      Batch rows = decoder.apply(parcel);
      builder.addRows(rows, 0, rows.size());
    }
    Batch all = builder.build();
    long[] causes = all.longs(all.width() - 1).values;
    int[] order = IntStream.range(0, all.size()).toArray();
    IntArrays.mergeSort(order, (a, b) -> Long.compare(causes[a], causes[b]));
    return new RowSelector().select(all, order, order.length);
  }
}
