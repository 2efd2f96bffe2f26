package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The panes of rows that come in any order, which are all kept until the input ends. */
final class LoosePanes {
  private final Panes.Layout layout;
  private final OpenSummaries summaries;
  private final List<Key> keys = new ArrayList<>();
  private long paneCount;
  private @Nullable Summaries newest;

  /** One key's panes by step, and the times that the one last used takes. */
  private static final class Key {
    final Long2ObjectMap<Summaries> panes = new Long2ObjectOpenHashMap<>(2);
    long start = Long.MAX_VALUE;
    long end = Long.MIN_VALUE;
  }

  LoosePanes(Panes.Layout layout, OpenSummaries summaries) {
    this.layout = layout;
    this.summaries = summaries;
  }

  void take(Batch rows, LongVector times, long millisPerUnit) {
    int[] slots = summaries.begin(rows);
    for (int row = 0; row < rows.size(); row++) {
      if (slots[row] == keys.size()) {
        keys.add(new Key());
      }
      Key key = keys.get(slots[row]);
      long time = times.values[row] * millisPerUnit;
      if (times.isNull(row)) {
        summaries.skip(row);
      } else if (time < key.start || time >= key.end) {
        long step = layout.grid().stepOf(time);
        key.start = layout.grid().startOf(step);
        key.end = layout.grid().startOf(step + 1);
        summaries.addUpTo(row);
        paneCount -= key.panes.size();
        newest = key.panes.computeIfAbsent(step, absent -> new Summaries(layout.groups()));
        paneCount += key.panes.size();
        summaries.open(slots[row], newest);
      }
    }
    summaries.addUpTo(rows.size());
  }

  /** The panes are judged by the one that was last added to. */
  long memoryBytes() {
    long each = newest == null ? 0 : newest.memoryBytes();
    return 160L * keys.size() + paneCount * (each + 32 + 32L * layout.stepsPerWindow());
  }

  int keyCount() {
    return keys.size();
  }

  /** Closes all of a key's windows, and lets go of its panes. */
  void close(int slot, Panes.Sink sink) {
    Long2ObjectMap<Summaries> loose = keys.set(slot, new Key()).panes;
    long[] steps = loose.keySet().toLongArray();
    Arrays.sort(steps);
    Panes panes = new Panes(layout);
    for (long step : steps) {
      panes.open(step, sink);
      panes.add(loose.get(step));
    }
    panes.closeAll(sink);
  }
}
