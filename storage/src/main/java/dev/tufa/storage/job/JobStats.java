package dev.tufa.storage.job;

import org.jspecify.annotations.Nullable;

/**
 * A job's figures at one moment.
 *
 * @param lateCount late and stray rows
 * @param snapshotOffset the first source row that the newest snapshot lacks; null if there is none
 */
public record JobStats(
    JobStatus health,
    long keyCount,
    long rowCount,
    long lateCount,
    long failedCount,
    long outputCount,
    @Nullable Long snapshotOffset,
    long memoryBytes) {
  public JobStats withOutputCount(long count) {
    return new JobStats(
        health, keyCount, rowCount, lateCount, failedCount, count, snapshotOffset, memoryBytes);
  }

  public String status() {
    return health.word();
  }

  public @Nullable String lastError() {
    return health.cause();
  }
}
