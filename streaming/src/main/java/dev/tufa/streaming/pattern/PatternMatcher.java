package dev.tufa.streaming.pattern;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Matches any number of patterns against one stream, each key by itself.
 *
 * <p>The method is that of Geng, Wang, Li and Zhang (2016): trees with buffers at their nodes,
 * shared between patterns, and a table from area and time of day to the leaves. A row that can
 * neither begin a match nor continue one of its key's only moves the key's clock. A row older than
 * the clock is late and takes no part.
 *
 * <p>The output has the columns of {@link MatcherSettings#output()} and then the pattern's number.
 * A pattern's rows, and their order, do not depend on which other patterns are here. One that
 * passes a limit stops, and the others go on. Not thread-safe.
 */
public final class PatternMatcher implements Operator {
  /** The most hits of scanned leaves to hold at once. */
  private static final int MAX_HITS = 1 << 22;

  private static final int MIN_SLICE_ROWS = 64;

  /** Fewer keys cannot be dealt evenly. */
  private static final int MIN_KEYS_PER_LANE = 8;

  /** Each lane looks through every row for its own, and has all the trees. */
  private static final int MAX_LANES = 8;

  /** So many patterns take longer than all else that reads their stream. */
  private static final int MANY_PATTERNS = 32;

  private final MatcherSettings settings;
  private final int cores;
  private final KeyedState<PatternKey> keys;
  private final Lanes lanes;
  private final Network network;
  private final RowSelector slicer = new RowSelector();

  /** A matcher that stays on the caller's thread. */
  public PatternMatcher(MatcherSettings settings) {
    this(settings, 1);
  }

  /** A matcher that deals the keys of large batches among up to so many cores. */
  public PatternMatcher(MatcherSettings settings, int cores) {
    this.settings = settings;
    this.cores = Math.min(cores, MAX_LANES);
    keys =
        new KeyedState<>(
            settings.input(), settings.keyColumns(), () -> new PatternKey(settings.input()));
    lanes = new Lanes(settings, keys);
    network = lanes.first().network;
  }

  /**
   * Refuses a pattern that makes no sense.
   *
   * @throws TufaException with the reason
   */
  public static void check(MatcherSettings settings, PatternDefinition definition) {
    new Network(settings.input(), settings.uncertainty()).add(new Member(0, definition));
  }

  /**
   * Adds a pattern that has been {@link #check checked}. If rows have been pushed already, follow
   * this by {@link #absorb}.
   */
  public void add(int number, PatternDefinition definition) {
    lanes.changeNetworks(
        each -> {
          each.tidy();
          each.add(new Member(number, definition));
        });
  }

  /** Takes over the partial matches of a matcher with equal settings that saw the same rows. */
  public void absorb(PatternMatcher other) {
    IntList slots = other.keys.slots();
    BatchBuilder builder = new BatchBuilder(settings.input());
    @Nullable Object[] row = new Object[settings.input().size()];
    for (int i = 0; i < slots.size(); i++) {
      List<@Nullable Object> key = other.keys.key(slots.getInt(i));
      for (int column = 0; column < key.size(); column++) {
        row[settings.keyColumns().get(column)] = key.get(column);
      }
      builder.addRow(row);
    }
    Batch keyRows = builder.build();
    for (int i = 0; i < slots.size(); i++) {
      int slot = keys.slotOf(keyRows, i);
      keys.get(slot).absorb(other.keys.get(slots.getInt(i)));
      keys.changed(slot);
    }
  }

  public void remove(int number) {
    lanes.changeNetworks(each -> each.remove(number));
  }

  /** Why a pattern has stopped, or null if it runs. */
  public @Nullable TufaException failure(int number) {
    return network.member(number).failure;
  }

  /** The numbers of the patterns that have stopped since the last call. */
  public IntList drainStopped() {
    IntList numbers = network.drainStopped();
    lanes.changeNetworks(Network::drainStopped);
    return numbers;
  }

  /** A pattern's tree, one node to a line, with the patterns that share each. */
  public String explain(int number) {
    Member pattern = network.member(number);
    StringBuilder out = new StringBuilder();
    requireNonNull(pattern.outline).print(pattern, 0, out);
    return out.toString();
  }

  /** The number of nodes in a pattern's tree, and how many of them other patterns use too. */
  public record Sharing(int nodes, int shared) {}

  public Sharing sharing(int number) {
    Member pattern = network.member(number);
    List<Node> nodes = requireNonNull(pattern.outline).nodes().distinct().toList();
    long shared =
        nodes.stream()
            .filter(node -> node.usage.uses.stream().anyMatch(use -> use.pattern() != pattern))
            .count();
    return new Sharing(nodes.size(), (int) shared);
  }

  @Override
  public KeyedState<?> state() {
    return keys;
  }

  @Override
  public void allowFor(Outage outage) {
    for (int slot : keys.slots().toIntArray()) {
      if (keys.get(slot).standStillFor(outage)) {
        keys.changed(slot);
      }
    }
  }

  @Override
  public Batch process(Batch rows, Step step) {
    lanes.changeNetworks(Network::tidy);
    if (rows.size() > 0 && network.isRunning()) {
      if (isWorthSpreading(rows)) {
        lanes.spread(cores);
      }
      pushInSlices(rows, step);
    }
    if (step.kind() != Step.Kind.ROWS) {
      wake(step.kind() == Step.Kind.TICK ? keys.due(step.clock()) : holding(), rows.size(), step);
    }
    return lanes.finish();
  }

  /**
   * Dealing a row costs as much as skimming it. And where many rules read a stream, they keep the
   * cores busy as it is.
   */
  private boolean isWorthSpreading(Batch rows) {
    return rows.size() >= Lanes.MIN_PARALLEL_ROWS
        && keys.keyCount() >= MIN_KEYS_PER_LANE * cores
        && (network.runningCount() >= MANY_PATTERNS
            || (lanes.first().isDense && !Findings.areShared(rows)));
  }

  int laneCount() {
    return lanes.count();
  }

  private void pushInSlices(Batch rows, Step step) {
    int scanned = lanes.first().mapping.scannedCount();
    int most = Math.max(MIN_SLICE_ROWS, MAX_HITS / Math.max(1, scanned));
    if (rows.size() <= most) {
      lanes.push(rows, 0, step);
      return;
    }
    for (int from = 0; from < rows.size(); from += most) {
      int[] slice = IntStream.range(from, Math.min(from + most, rows.size())).toArray();
      lanes.push(slicer.select(rows, slice, slice.length), from, step);
    }
  }

  private IntList holding() {
    IntList slots = keys.slots();
    slots.removeIf((int slot) -> keys.get(slot).alternatives == null);
    slots.sort(keys::compareKeys);
    return slots;
  }

  private void wake(IntList slots, int firstTurn, Step step) {
    for (int i = 0; i < slots.size(); i++) {
      int slot = slots.getInt(i);
      Lane lane = lanes.of(slot);
      lane.writer.turn = firstTurn + i;
      if (lane.timeline.wake(lane.ready(slot), step)) {
        keys.changed(slot);
      } else {
        keys.remove(slot);
      }
      lanes.limitOutput();
    }
  }
}
