package dev.tufa.cluster.exchange;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;

/** Sends one copy of a task's rows and news along its routes, a parcel for each receiver. */
public final class Dispatcher {
  /** The least progress that is worth a parcel to every receiver. */
  public static final long NEWS_EVERY_MILLIS = 20;

  private final Schema schema;
  private final Map<Integer, Route> routes = new TreeMap<>();
  private final int sender;
  private final Consumer<Parcel> out;
  private final LongVector causes = new LongVector(new long[0]);
  private final RowSelector selector = new RowSelector();
  private int[] receivers = {};
  private int[] order = {};
  private int[] picked = {};
  private long batchesSent;
  private long announced;

  /** It serves those of a task's routes that {@code takes} accepts. */
  public Dispatcher(
      Schema rows, List<Route> all, Predicate<Route> takes, int sender, Consumer<Parcel> out) {
    schema = Parcel.withCauses(rows);
    all.stream().filter(takes).forEach(route -> routes.put(all.indexOf(route), route));
    this.sender = sender;
    this.out = out;
  }

  /** {@code causeOf} gives a row's place in the batch that its origin stamped. */
  public void send(long stamp, int origin, Batch rows, IntToLongFunction causeOf) {
    if (rows.size() == 0 || routes.isEmpty()) {
      return;
    }
    causes.reset(rows.size());
    for (int row = 0; row < rows.size(); row++) {
      causes.values[row] = causeOf.applyAsLong(row);
    }
    batchesSent++;
    Batch whole = rows.plus(causes);
    routes.forEach(
        (number, route) ->
            share(
                whole,
                route,
                (part, receiver) ->
                    out.accept(
                        new Parcel(
                            number,
                            KeyGroups.flinkKeyFor(receiver, route.receivers()),
                            sender,
                            stamp,
                            origin,
                            0,
                            BatchCodec.encode(schema, part)))));
  }

  private void share(Batch rows, Route route, ObjIntConsumer<Batch> taker) {
    int count = route.receivers();
    if (count == 1 || route.columns().isEmpty()) {
      taker.accept(rows, (int) ((sender + batchesSent) % count));
      return;
    }
    int size = rows.size();
    receivers = IntArrays.grow(receivers, size, 0);
    order = IntArrays.grow(order, size, 0);
    picked = IntArrays.grow(picked, size, 0);
    KeyGroups.of(rows, route.columns(), receivers);
    int[] ends = new int[count + 1];
    for (int row = 0; row < size; row++) {
      receivers[row] = KeyGroups.receiverOf(receivers[row], count);
      ends[receivers[row] + 1]++;
    }
    for (int receiver = 0; receiver < count; receiver++) {
      ends[receiver + 1] += ends[receiver];
    }
    for (int row = 0; row < size; row++) {
      order[ends[receivers[row]]++] = row;
    }
    for (int receiver = 0, start = 0; receiver < count; start = ends[receiver++]) {
      int length = ends[receiver] - start;
      if (length > 0) {
        System.arraycopy(order, start, picked, 0, length);
        taker.accept(selector.select(rows, picked, length), receiver);
      }
    }
  }

  /** See {@link Parcel} for what the two readings promise. */
  public void announce(long through, long settledMillis) {
    if (through < announced + NEWS_EVERY_MILLIS * Parcel.STAMPS_PER_MILLI) {
      return;
    }
    announced = through;
    routes.forEach(
        (number, route) -> {
          for (int i = 0; route.purpose() == Route.Purpose.RULE && i < route.receivers(); i++) {
            int key = KeyGroups.flinkKeyFor(i, route.receivers());
            out.accept(
                new Parcel(
                    number, key, sender, through, sender, settledMillis, ByteArrays.EMPTY_ARRAY));
          }
        });
  }
}
