package dev.tufa.adapter.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DiskSpaceTest {
  private static final long GB = 1_000_000_000;

  @Test
  void aDiskIsNearlyFullUntilItIsWellAboveTheLimitAgain() {
    DiskSpace disk = new DiskSpace();
    assertThat(disk.check(2 * GB + 1, 20 * GB)).isEmpty();
    assertThat(disk.check(GB, 20 * GB).orElseThrow().cause()).startsWith("1000 MB of 20000 MB");
    assertThat(disk.check(2 * GB + 1, 20 * GB)).isPresent();
    assertThat(disk.check(3 * GB, 20 * GB)).isEmpty();
  }

  @Test
  void aLargeDiskNeedsNoTenthAndOneOfUnknownSizeIsLeftAlone() {
    assertThat(new DiskSpace().check(6 * GB, 4000 * GB)).isEmpty();
    assertThat(new DiskSpace().check(4 * GB, 4000 * GB)).isPresent();
    assertThat(new DiskSpace().check(0, 0)).isEmpty();
  }
}
