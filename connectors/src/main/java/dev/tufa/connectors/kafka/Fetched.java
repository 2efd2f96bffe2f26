package dev.tufa.connectors.kafka;

import dev.tufa.streaming.batch.Batch;
import java.util.Queue;

/**
 * The decoded messages that one poll brought from one partition. The arrays go by message.
 *
 * @param rowEnds where each message's rows end
 * @param times see {@link Timeline#add}
 * @param bytes the size of all the messages
 */
record Fetched(
    Batch rows,
    long[] offsets,
    int[] rowEnds,
    long[] times,
    long[] sentMillis,
    long bytes,
    Queue<Rejection> rejections) {

  /** It is listed only when its message has its turn, so that a restart does not list it again. */
  record Rejection(int message, String text, String cause) {}

  int count() {
    return offsets.length;
  }

  int rowStart(int message) {
    return message == 0 ? 0 : rowEnds[message - 1];
  }
}
