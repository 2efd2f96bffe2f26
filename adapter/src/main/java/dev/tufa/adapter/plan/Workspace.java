package dev.tufa.adapter.plan;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.memory.MemoryPool;
import dev.tufa.streaming.memory.SpillFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The memory and the files of one run of a query, all of which are freed when it ends. */
final class Workspace implements AutoCloseable {
  /**
   * Says that an operator may not grow further. Whoever made the reservation catches it, and goes
   * another way or fails with {@link #tooLarge}.
   */
  static final class OverBudget extends RuntimeException {
    private static final long serialVersionUID = 1;

    OverBudget() {
      super(null, null, false, false);
    }
  }

  private final MemoryPool pool;
  private final @Nullable Path folder;
  private final List<Runnable> releases = new ArrayList<>();

  Workspace(MemoryPool pool, @Nullable Path folder) {
    this.pool = pool;
    this.folder = folder;
  }

  MemoryPool.Reservation reserve() {
    MemoryPool.Reservation reservation = pool.reserve();
    releases.add(reservation::close);
    return reservation;
  }

  void closeAtEnd(Runnable release) {
    releases.add(release);
  }

  static void require(MemoryPool.Reservation reservation, long bytes) {
    if (!reservation.resize(bytes)) {
      throw new OverBudget();
    }
  }

  SpillFile newFile() {
    SpillFile file = new SpillFile(folder);
    releases.add(file::close);
    return file;
  }

  /** {@code what} could not be spread over the disk, and {@code remedy} is a sentence's start. */
  TufaException tooLarge(String what, String remedy) {
    return new TufaException(
        ErrorCode.LIMIT_EXCEEDED,
        "The query needs more memory than queries may use (%d MiB for all of them), for %s. %s, or give Java more memory (-Xmx)."
            .formatted(pool.capacity() >> 20, what, remedy));
  }

  @Override
  public void close() {
    releases.forEach(Runnable::run);
    releases.clear();
  }
}
