package dev.tufa.streaming.pattern;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.work.Workers;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** A matcher's lanes. It runs them, keeps their trees alike, and bounds their memory together. */
final class Lanes {
  /** Handing fewer rows to another thread costs more than they do. */
  static final int MIN_PARALLEL_ROWS = 1024;

  private final MatcherSettings settings;
  private final KeyedState<PatternKey> state;
  private final MatchOutput output;
  private final List<Lane> lanes = new ArrayList<>();
  private final List<MatchWriter> writers = new ArrayList<>();
  private int[] slots = {};

  Lanes(MatcherSettings settings, KeyedState<PatternKey> state) {
    this.settings = settings;
    this.state = state;
    output = new MatchOutput(settings);
    addLane();
  }

  private Lane addLane() {
    Lane lane = new Lane(settings, state, output);
    lanes.add(lane);
    writers.add(lane.writer);
    return lane;
  }

  /** Between steps, it knows all that any lane knows of the patterns. */
  Lane first() {
    return lanes.get(0);
  }

  int count() {
    return lanes.size();
  }

  Lane of(int slot) {
    return lanes.get(Lane.of(slot, lanes.size()));
  }

  void changeNetworks(Consumer<Network> change) {
    lanes.forEach(lane -> change.accept(lane.network));
  }

  /** Deals the keys among so many lanes. A key that moves has its buffers made anew. */
  void spread(int count) {
    while (lanes.size() < count) {
      addLane().network.addAll(first().network);
    }
  }

  /** Matches rows. Their matches take the turns from {@code firstTurn} on. */
  void push(Batch rows, int firstTurn, Step step) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    state.slotsOf(rows, slots);
    state.reserveSlots();
    int count = lanes.size();
    boolean parallel = count > 1 && rows.size() >= MIN_PARALLEL_ROWS;
    Step shared = parallel ? new Step(step.kind(), step.clock(), step.problems().locked()) : step;
    Lane.Load load = new Lane.Load(rows, slots, firstTurn, shared);
    Lane.Room firstShare = roomPerLane();
    run(
        parallel,
        number -> {
          lanes.get(number).begin(load, number, count);
          lanes.get(number).advance(firstShare);
        });
    while (!lanes.stream().allMatch(Lane::isDone)) {
      Lane.Room share = roomPerLane();
      run(parallel, number -> lanes.get(number).advance(share));
    }
  }

  private Lane.Room roomPerLane() {
    return new Lane.Room(
        first().network.isRunning() ? shareAfter(state.memoryBytes()) : Long.MAX_VALUE / 2,
        shareAfter(MatchWriter.bytesOf(writers)));
  }

  private long shareAfter(long usedBytes) {
    return Math.max(0, settings.maxBytes() - usedBytes) / lanes.size();
  }

  private void run(boolean parallel, IntConsumer work) {
    if (parallel) {
      Workers.shareOut(lanes.size(), work);
    } else {
      IntStream.range(0, lanes.size()).forEach(work);
    }
    for (Lane lane : lanes) {
      lane.touched.forEach(key -> state.changed(key.slot));
    }
    shareFailures();
    limitOutput();
    limitMemory();
  }

  /** Only the lanes together can tell which pattern has made the most matches. */
  void limitOutput() {
    if (MatchWriter.bytesOf(writers) > settings.maxBytes()) {
      shareFailures();
      MatchWriter.limit(writers);
    }
  }

  /** A pattern that has stopped in one lane stops in all. */
  private void shareFailures() {
    lanes.subList(1, lanes.size()).forEach(lane -> first().network.stopLike(lane.network));
    lanes.subList(1, lanes.size()).forEach(lane -> lane.network.stopLike(first().network));
  }

  /**
   * While the keys take too much memory, frees what patterns that have gone left behind, and
   * failing that stops the pattern that holds the most.
   */
  private void limitMemory() {
    Network network = first().network;
    while (state.memoryBytes() > settings.maxBytes() && network.isRunning()) {
      List<List<PatternKey>> keys =
          IntStream.range(0, lanes.size()).mapToObj(this::readyKeys).toList();
      shareFailures();
      if (!network.hasLeftovers) {
        Int2LongMap weights = new Int2LongOpenHashMap();
        for (int i = 0; i < lanes.size(); i++) {
          lanes.get(i).network.weigh(keys.get(i), weights);
        }
        network.stopHeaviest(weights, settings.maxBytes());
        shareFailures();
      }
      network.hasLeftovers = false;
      for (int i = 0; i < lanes.size(); i++) {
        for (PatternKey key : keys.get(i)) {
          lanes.get(i).timeline.dropUnused(key);
          state.changed(key.slot);
        }
      }
    }
  }

  /** Also the keys that have been silent since a restore, or since the trees or lanes changed. */
  private List<PatternKey> readyKeys(int lane) {
    return state
        .slots()
        .intStream()
        .filter(slot -> Lane.of(slot, lanes.size()) == lane)
        .mapToObj(lanes.get(lane)::ready)
        .toList();
  }

  /** Ends a step, and returns its matches. */
  Batch finish() {
    shareFailures();
    lanes.forEach(lane -> lane.writer.flush());
    return output.take();
  }
}
