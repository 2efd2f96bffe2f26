package dev.tufa.streaming.memory;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file of what does not fit in memory. The operating system removes it when it is
 * closed, or when the process dies. All such files together take at most half of their disk's free
 * space.
 */
public final class SpillFile implements AutoCloseable {
  private static final long CHECK_EVERY_BYTES = 16 << 20;
  private static final AtomicLong ALL_BYTES = new AtomicLong();
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 18);

  record Block(long position, int length) {}

  private final Path folder;
  private final String complaint;
  private @Nullable FileChannel channel;
  private long length;
  private long nextCheck;

  /** Without a data folder, it lies in the system's temporary one. */
  public SpillFile(@Nullable Path dataFolder) {
    this(
        dataFolder,
        "Rows that do not fit in memory cannot be kept in %s: %s. The statement changed nothing.");
  }

  private SpillFile(@Nullable Path dataFolder, String complaint) {
    folder = dataFolder != null ? dataFolder : Path.of(System.getProperty("java.io.tmpdir"));
    this.complaint = complaint;
  }

  public static SpillFile forKeys(@Nullable Path dataFolder) {
    return new SpillFile(dataFolder, "Keys that do not fit in memory cannot be kept in %s: %s.");
  }

  Block write(Schema schema, Batch rows) {
    return append(ByteBuffer.wrap(BatchCodec.encode(schema, rows)));
  }

  /** Adds zeros and maps them. They are written, so that a full disk shows here and not later. */
  synchronized ByteBuffer mapMore(int bytes) {
    long start = length;
    while (length < start + bytes) {
      append(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), start + bytes - length)));
    }
    try {
      return requireNonNull(channel)
          .map(FileChannel.MapMode.READ_WRITE, start, bytes)
          .order(ByteOrder.nativeOrder());
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private synchronized Block append(ByteBuffer bytes) {
    try {
      if (channel == null) {
        channel =
            FileChannel.open(
                Files.createTempFile(folder, "spill-", null), READ, WRITE, DELETE_ON_CLOSE);
      }
      if (length >= nextCheck) {
        nextCheck = length + CHECK_EVERY_BYTES;
        if (Files.getFileStore(folder).getUsableSpace() < ALL_BYTES.get() + CHECK_EVERY_BYTES) {
          throw new IOException("such files may take half of the free space, and have");
        }
      }
      Block block = new Block(length, bytes.remaining());
      while (bytes.hasRemaining()) {
        channel.write(bytes, length + bytes.position());
      }
      length += block.length;
      ALL_BYTES.addAndGet(block.length);
      return block;
    } catch (IOException e) {
      throw failed(e);
    }
  }

  synchronized Batch read(Schema schema, Block block) {
    ByteBuffer bytes = ByteBuffer.allocate(block.length);
    try {
      while (bytes.hasRemaining()) {
        if (requireNonNull(channel).read(bytes, block.position + bytes.position()) < 0) {
          throw new EOFException("the file is cut short");
        }
      }
    } catch (IOException e) {
      throw failed(e);
    }
    return BatchCodec.decode(schema, bytes.array());
  }

  private TufaException failed(IOException cause) {
    return new TufaException(
        ErrorCode.STORAGE, complaint.formatted(folder, cause.getMessage()), cause);
  }

  @Override
  public synchronized void close() {
    ALL_BYTES.addAndGet(-length);
    length = 0;
    try (FileChannel open = channel) {
      if (open != null) {
        open.truncate(0); // A mapping would keep the space until it is collected.
      }
    } catch (IOException e) {
      // The file has served its purpose, and its statement stands or falls without it.
    }
  }
}
