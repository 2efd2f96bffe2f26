package dev.tufa.storage.column;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/**
 * A file whose every page ends in a checksum, which is checked at every read. Positions count only
 * the content. Thread-safe.
 *
 * <pre>
 * page = content:4092 (crc32c + the page's number):4        (the last page may be shorter)
 * </pre>
 */
final class Pages {
  static final int PAGE = 4096;
  static final int CONTENT = PAGE - Integer.BYTES;

  private static final int PAGES_AT_ONCE = 32;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(PAGES_AT_ONCE * PAGE));

  final Path path;
  final long fileBytes;

  // One reader's interrupt would close a FileChannel for all, and a mapped file keeps its disk
  // space.
  private final AsynchronousFileChannel channel;
  private final Cleaner.Cleanable closer;

  Pages(Path path) {
    this.path = path;
    try {
      channel =
          AsynchronousFileChannel.open(path, Set.of(StandardOpenOption.READ), new SameThread());
      closer = CLEANER.register(this, closing(channel, path));
      fileBytes = channel.size();
    } catch (NoSuchFileException e) {
      throw damaged("it is missing");
    } catch (IOException e) {
      throw failed(path, e);
    }
  }

  private static Runnable closing(AsynchronousFileChannel channel, Path path) {
    return () -> {
      try {
        channel.close();
      } catch (IOException e) {
        throw failed(path, e);
      }
    };
  }

  long length() {
    return fileBytes - (fileBytes + PAGE - 1) / PAGE * Integer.BYTES;
  }

  static int checksum(byte[] content, int from, int length, long page) {
    CRC32C crc = new CRC32C();
    crc.update(content, from, length);
    return (int) (crc.getValue() + page);
  }

  Input read(long position, int length) {
    Input in = new Input(ByteArrays.EMPTY_ARRAY);
    read(position, length, in);
    return in;
  }

  /** Fills an input, and sets it at the position. Returns where what was read with it ends. */
  long read(long position, int length, Input in) {
    if (position < 0 || length < 0 || position + length > length()) {
      throw damaged("it is cut short");
    }
    long page = position / CONTENT;
    long end = (position + length + CONTENT - 1) / CONTENT;
    in.bytes = ByteArrays.grow(in.bytes, (int) (end - page) * CONTENT + Input.PADDING, 0);
    in.at = (int) (position % CONTENT);
    for (int at = 0; page < end; ) {
      ByteBuffer buffer = fetch(page * PAGE, Math.min(end, page + PAGES_AT_ONCE) * PAGE);
      for (; buffer.hasRemaining(); page++, at += CONTENT) {
        int size = Math.min(CONTENT, buffer.remaining() - Integer.BYTES);
        if (size <= 0
            || buffer.get(in.bytes, at, size).getInt() != checksum(in.bytes, at, size, page)) {
          throw damaged("the checksum of the page at byte " + page * PAGE + " does not match");
        }
      }
    }
    return end * CONTENT;
  }

  private ByteBuffer fetch(long from, long to) {
    ByteBuffer buffer = BUFFER.get().clear().limit((int) (Math.min(to, fileBytes) - from));
    try {
      while (buffer.hasRemaining()) {
        if (channel.read(buffer, from + buffer.position()).get() < 0) {
          throw damaged("it is cut short");
        }
      }
      return buffer.flip();
    } catch (ExecutionException e) {
      throw failed(path, e.getCause() instanceof IOException cause ? cause : e);
    } catch (InterruptedException e) {
      throw new IllegalStateException("A read on this thread is never waited for", e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  void close() {
    closer.clean();
  }

  TufaException damaged(String why) {
    return new TufaException(
        ErrorCode.DAMAGED_DATA,
        "The data folder is damaged: of the file %s, %s. Restore it from a backup."
            .formatted(path, why));
  }

  static TufaException failed(Path path, Exception cause) {
    return new TufaException(
        ErrorCode.STORAGE,
        "Cannot use the file %s: %s. Check that its disk has space and is writable."
            .formatted(path, cause),
        cause);
  }

  private static final class SameThread extends AbstractExecutorService {
    @Override
    public void execute(Runnable task) {
      task.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
