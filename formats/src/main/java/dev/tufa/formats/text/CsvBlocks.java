package dev.tufa.formats.text;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.tufa.formats.rows.BatchReader;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.work.Workers;
import java.io.CharArrayReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a CSV file on all cores, in blocks of whole lines. At anything that a block cannot settle
 * alone, be it a fault or a quoted value that runs on into the next, the file is left to a plain
 * reader, which starts again and passes over the rows already given.
 */
final class CsvBlocks implements BatchReader {
  private static final int BLOCK_CHARS = 1 << 18;
  private static final int MOST_AHEAD = Math.min(2 * Workers.CORES, 16);

  private final TextFile file;
  private final OpenFile open;
  private final Reader text;
  private final Source source;
  private final Queue<Block> coming = new ArrayDeque<>();
  private final Queue<Block> spare = new ArrayDeque<>();
  private final BatchBuilder rows;
  private char[] leftOver = {};
  private boolean isAllRead;
  private CsvRecords.@Nullable State state;
  private Batch current;
  private int taken;
  private @Nullable BatchReader plain;
  private long given;
  private long toSkip;
  private double progress;

  /** What reads the file's text. Each decoder is used by one thread at a time. */
  record Source(
      Schema schema,
      CsvLayout layout,
      @Nullable Boolean skipNotes,
      Supplier<RowDecoder> decoders,
      Supplier<BatchReader> plain) {}

  CsvBlocks(TextFile file, OpenFile open, Source source) throws IOException {
    this.file = file;
    this.open = open;
    this.source = source;
    text = open.textFrom(source.layout.start());
    rows = new BatchBuilder(source.schema);
    current = Batch.empty(source.schema);
  }

  /** A block's rows, and the states that it was read from and that it left. */
  private record Decoded(CsvRecords.@Nullable State before, Batch rows, CsvRecords.State after) {}

  private final class Block {
    final char[] chars = new char[BLOCK_CHARS];
    final RowDecoder decoder = source.decoders.get();
    final BatchBuilder builder = new BatchBuilder(source.schema);
    int length;
    @Nullable FutureTask<Decoded> task;

    Decoded decode(CsvRecords.@Nullable State before) throws IOException {
      CsvRecords records =
          new CsvRecords(
              new CharArrayReader(chars, 0, length), source.layout, source.skipNotes, before);
      for (Cells cells = records.next(); cells != null; cells = records.next()) {
        decoder.decode(cells, builder);
      }
      return new Decoded(before, builder.build(), records.state());
    }
  }

  @Override
  public @Nullable Batch next() {
    while (plain == null && !rows.isFull() && (taken < current.size() || takeBlock())) {
      int end = Math.min(current.size(), taken + Batch.PREFERRED_ROWS - rows.size());
      rows.addRows(current, taken, end);
      given += end - taken;
      taken = end;
    }
    if (rows.size() > 0) {
      return rows.build();
    }
    return plain == null ? null : nextOf(plain);
  }

  private boolean takeBlock() {
    try {
      // Only the first block can say what state the others are likely to start from.
      while (!isAllRead && coming.size() < (state == null ? 1 : MOST_AHEAD)) {
        coming.add(readBlock());
      }
      Block block = coming.poll();
      progress = block == null ? 1 : open.progress();
      if (block == null) {
        return false;
      }
      FutureTask<Decoded> task = requireNonNull(block.task);
      task.run(); // Here, unless a worker has begun it: a busy machine may have none to spare.
      Decoded decoded = requireNonNull(Futures.getUnchecked(task));
      decoded = Objects.equals(decoded.before, state) ? decoded : block.decode(state);
      spare.add(block);
      state = decoded.after;
      current = decoded.rows;
      taken = 0;
      open.report("Reading", given);
      return true;
    } catch (IOException | RuntimeException e) {
      close();
      toSkip = given;
      plain = source.plain.get();
      return false;
    }
  }

  private Block readBlock() throws IOException {
    Block block = spare.isEmpty() ? new Block() : spare.remove();
    char[] chars = block.chars;
    System.arraycopy(leftOver, 0, chars, 0, leftOver.length);
    int filled = leftOver.length;
    while (filled < chars.length && !isAllRead) {
      int read = text.read(chars, filled, chars.length - filled);
      isAllRead = read < 0;
      filled += Math.max(0, read);
    }
    int end = filled;
    while (!isAllRead && chars[end - 1] != '\n') {
      if (--end == 0) {
        throw new IOException("A line is longer than a block");
      }
    }
    leftOver = Arrays.copyOfRange(chars, end, filled);
    block.length = end;
    CsvRecords.State likely = state;
    block.task = new FutureTask<>(() -> block.decode(likely));
    if (likely != null) {
      Workers.forQueries(block.task);
    }
    return block;
  }

  private @Nullable Batch nextOf(BatchReader reader) {
    for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
      int skipped = (int) Math.min(toSkip, batch.size());
      toSkip -= skipped;
      if (skipped < batch.size()) {
        return skipped == 0 ? batch : batch.copy(skipped, batch.size());
      }
    }
    return null;
  }

  @Override
  public double progress() {
    return plain == null ? progress : Math.max(progress, plain.progress());
  }

  @Override
  public void close() {
    coming.forEach(block -> requireNonNull(block.task).cancel(false));
    coming.clear();
    spare.clear();
    if (plain != null) {
      plain.close();
    }
    try {
      open.close();
    } catch (IOException e) {
      throw file.fault(e);
    }
  }
}
