package dev.tufa.streaming.storage;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Disk space that is held while a folder is open, since giving space back takes some. It is a
 * temporary file, which goes with the process. Thread-safe.
 */
final class Reserve {
  private static final Logger LOG = LoggerFactory.getLogger(Reserve.class);
  private static final int STEP_BYTES = 1 << 20;
  private static final long MAX_BYTES = 32 << 20;

  private final Path folder;
  private @Nullable FileChannel file;
  private long bytes;
  private volatile boolean isSpent;

  Reserve(Path folder) {
    this.folder = folder;
  }

  /** Whether it was given up, and the disk has had no room for it since. */
  boolean isSpent() {
    return isSpent;
  }

  /** Holds about so much, or what a quarter of the free space allows. */
  synchronized void growTo(long wanted) {
    try {
      while (bytes < Math.min(MAX_BYTES, Math.max(STEP_BYTES, wanted))
          && folder.toFile().getUsableSpace() >= 3 * (bytes + STEP_BYTES)) {
        if (file == null) {
          file =
              FileChannel.open(
                  Files.createTempFile(folder, "reserve-", null), WRITE, DELETE_ON_CLOSE);
        }
        // Zeros would take no room where the file system compresses.
        ByteBuffer noise = ByteBuffer.allocate(STEP_BYTES);
        while (noise.hasRemaining()) {
          noise.putLong(ThreadLocalRandom.current().nextLong());
        }
        for (noise.flip(); noise.hasRemaining(); ) {
          file.write(noise, bytes + noise.position());
        }
        bytes += STEP_BYTES;
        isSpent = false;
      }
    } catch (IOException e) {
      LOG.debug("Could not hold space in {}", folder, e);
      if (file != null && !file.isOpen()) { // An interrupt has closed it.
        file = null;
        bytes = 0;
      }
    }
  }

  /** Says whether there was any to give up. */
  synchronized boolean release() {
    if (file == null) {
      return false;
    }
    try {
      file.close();
    } catch (IOException e) {
      LOG.debug("Could not release the space held in {}", folder, e);
    }
    file = null;
    bytes = 0;
    isSpent = true;
    return true;
  }
}
