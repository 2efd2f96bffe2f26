package dev.tufa.storage.job;

import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.StreamLog;

/**
 * Where a job reads and writes.
 *
 * @param owner the id of its catalog entry
 * @param origin the point in the source at which this definition of the job began
 */
public record Wiring(long owner, StreamLog source, StreamLog output, LogPosition origin) {}
