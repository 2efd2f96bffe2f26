package dev.tufa.storage.disk;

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
 * temporary file, which goes with the process. A closed folder keeps a small spare file instead, so
 * that it opens on a full disk. Thread-safe.
 */
final class Reserve {
  private static final Logger LOG = LoggerFactory.getLogger(Reserve.class);
  private static final String SPARE_NAME = "tufa.spare";
  private static final int SPARE_BYTES = 256 << 10;
  private static final int STEP_BYTES = 128 << 10;
  private static final long MIN_BYTES = 1 << 20;
  private static final long MAX_BYTES = 32 << 20;

  private final Path folder;
  private @Nullable FileChannel file;
  private long bytes;
  private volatile boolean isSpent;

  Reserve(Path folder) throws IOException {
    this.folder = folder;
    isSpent = Files.deleteIfExists(folder.resolve(SPARE_NAME));
  }

  /** Whether it was given up, and the disk has had no room for it since. */
  boolean isSpent() {
    return isSpent;
  }

  /** Holds about so much, or what a quarter of the free space allows. */
  synchronized void growTo(long wanted) {
    try {
      while (bytes < Math.min(MAX_BYTES, Math.max(MIN_BYTES, wanted))
          && folder.toFile().getUsableSpace() >= 3 * (bytes + STEP_BYTES)) {
        if (file == null) {
          file =
              FileChannel.open(
                  Files.createTempFile(folder, "reserve-", null), WRITE, DELETE_ON_CLOSE);
        }
        for (ByteBuffer noise = noise(STEP_BYTES); noise.hasRemaining(); ) {
          file.write(noise, bytes + noise.position());
        }
        bytes += STEP_BYTES;
        isSpent &= bytes <= SPARE_BYTES;
      }
    } catch (IOException e) {
      LOG.debug("Could not hold space in {}", folder, e);
      if (file != null && !file.isOpen()) { // An interrupt has closed it.
        file = null;
        bytes = 0;
      }
    }
  }

  /** Zeros would take no room where the file system compresses. */
  private static ByteBuffer noise(int bytes) {
    ByteBuffer noise = ByteBuffer.allocate(bytes);
    while (noise.hasRemaining()) {
      noise.putLong(ThreadLocalRandom.current().nextLong());
    }
    return noise.flip();
  }

  /** A folder that has next to nothing to free keeps no spare. */
  void close(long storedBytes) {
    release();
    try {
      if (storedBytes > MIN_BYTES) {
        Files.write(folder.resolve(SPARE_NAME), noise(SPARE_BYTES).array());
      }
    } catch (IOException e) {
      LOG.debug("Could not leave spare space in {}", folder, e);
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
