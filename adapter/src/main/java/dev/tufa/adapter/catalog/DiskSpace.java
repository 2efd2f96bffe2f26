package dev.tufa.adapter.catalog;

import java.io.File;
import java.nio.file.Path;
import java.util.Optional;

/** Warns of a data folder's disk while there is still room to store the warning. */
final class DiskSpace {
  private static final double LEAST_SHARE = 0.1;
  private static final long AMPLE_BYTES = 5_000_000_000L;

  /** Free space must rise this far above the limit, so that a disk at the limit does not flap. */
  private static final double CLEARANCE = 1.2;

  private boolean isLow;

  Optional<Trouble> check(Path folder) {
    File disk = folder.toFile();
    return check(disk.getUsableSpace(), disk.getTotalSpace());
  }

  synchronized Optional<Trouble> check(long freeBytes, long totalBytes) {
    double least = Math.min(LEAST_SHARE * (double) totalBytes, (double) AMPLE_BYTES);
    isLow = freeBytes < least * (isLow ? CLEARANCE : 1);
    return isLow
        ? Optional.of(
            new Trouble(
                "disk",
                "data",
                "nearly full",
                "%s MB of %s MB are free. Free some space, or give streams a retention."
                    .formatted(freeBytes / 1_000_000, totalBytes / 1_000_000)))
        : Optional.empty();
  }
}
