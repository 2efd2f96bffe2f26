package dev.tufa.storage.job;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.streaming.operator.ColdTier;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one run holds, on the heap and in the {@link ColdTier}s of its states. */
final class RunMemory implements StateLimits.Usage, AutoCloseable {
  private static final int MIN_STEP_ROWS = 16;

  /** If each row has a new key of about a kilobyte, a step takes an eighth of the rules' budget. */
  private static final long MAX_STEP_ROWS =
      Math.max(Batch.PREFERRED_ROWS, MemoryBudget.RULES.bytes() / 8 / 1024);

  private final Pipeline pipeline;
  private final List<ColdTier> tiers;
  private long stepRows = MAX_STEP_ROWS;

  RunMemory(Pipeline pipeline, @Nullable Path folder) {
    this.pipeline = pipeline;
    tiers =
        pipeline.states().stream()
            .map(state -> state.openColdTier(folder))
            .filter(Objects::nonNull)
            .toList();
  }

  @Override
  public long bytes() {
    return pipeline.memoryBytes();
  }

  @Override
  public long movableBytes() {
    long bytes = 0;
    for (ColdTier tier : tiers) {
      bytes += tier.movableBytes();
    }
    return bytes;
  }

  long keyCount() {
    long keys = 0;
    for (KeyedState<?> state : pipeline.states()) {
      keys = Math.max(keys, state.knownKeyCount());
    }
    return keys;
  }

  /**
   * If more than this could move, moves keys to disk until a quarter of it is free, and says so.
   */
  boolean shrinkTo(long allowance) {
    if (allowance == Long.MAX_VALUE || movableBytes() <= allowance) {
      return false;
    }
    long bytesPerKey = tiers.stream().mapToLong(ColdTier::bytesPerKey).sum();
    stepRows =
        Math.min(MAX_STEP_ROWS, Math.max(MIN_STEP_ROWS, allowance / 4 / Math.max(1, bytesPerKey)));
    long before = Long.MAX_VALUE;
    for (long bytes = movableBytes();
        bytes > allowance / 8 * 7 && bytes < before;
        bytes = movableBytes()) {
      before = bytes;
      double share = 1 - 0.75 * (double) allowance / (double) bytes;
      tiers.forEach(tier -> tier.moveOut(share));
    }
    return true;
  }

  /** Each row of a step may add a key, or bring one back, so this is how many it may have. */
  long stepRows() {
    return stepRows;
  }

  boolean hasOverdueKeys() {
    for (ColdTier tier : tiers) {
      if (tier.hasOverdueKeys()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    tiers.forEach(ColdTier::close);
  }
}
