package dev.tufa.formats.text;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import dev.tufa.streaming.work.Workers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Splits a file into records on another thread, a block ahead of the one that decodes them. The two
 * halves of the work are about equal. A failure is thrown when its record's turn comes.
 */
final class RecordsAhead implements Records {
  private static final int BLOCK_RECORDS = 2048;
  private static final int BLOCK_BYTES = 4 << 20;

  private final Records source;
  private final List<String> names;
  private Block block = new Block();
  private FutureTask<Block> coming = new FutureTask<>(new Block()::fill);
  private Cells current = new Cells();
  private int next;
  private long line;

  /** The source must fill its record anew each time. The names stay those that it has now. */
  RecordsAhead(Records source) {
    this.source = source;
    names = List.copyOf(source.names());
  }

  private final class Block {
    final List<Cells> records = new ArrayList<>();

    /** Of each record, and then of the end or the failure. */
    final long[] lines = new long[BLOCK_RECORDS + 1];

    boolean isLast;
    @Nullable Throwable failure;

    Block fill() {
      int count = 0;
      try {
        for (long bytes = 0; count < BLOCK_RECORDS && bytes < BLOCK_BYTES; count++) {
          Cells cells = source.next();
          if (cells == null) {
            isLast = true;
            break;
          }
          if (count == records.size()) {
            records.add(new Cells());
          }
          bytes += cells.memoryBytes();
          records.get(count).take(cells);
          lines[count] = source.line();
        }
      } catch (IOException | RuntimeException | Error e) {
        isLast = true;
        failure = e;
      }
      lines[count] = source.line();
      records.subList(count, records.size()).clear();
      return this;
    }
  }

  @Override
  public @Nullable Cells next() throws IOException {
    if (next == block.records.size() && !block.isLast) {
      Block used = block;
      coming.run(); // Here, unless a worker has begun it: a busy machine may have none to spare.
      block = Objects.requireNonNull(Futures.getUnchecked(coming));
      if (!block.isLast) {
        coming = new FutureTask<>(used::fill);
        Workers.forQueries(coming);
      }
      next = 0;
    }
    line = block.lines[next];
    if (next < block.records.size()) {
      current = block.records.get(next++);
      return current;
    }
    if (block.failure != null) {
      Throwables.throwIfUnchecked(block.failure);
      throw (IOException) block.failure;
    }
    return null;
  }

  @Override
  public Cells current() {
    return current;
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public List<String> names() {
    return names;
  }
}
