package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import java.util.ArrayDeque;
import java.util.Queue;

/** The messages of one partition that have been fetched and wait for their turn, in order. */
final class PartitionQueue {
  /** What a waiting message costs beside its own bytes. */
  private static final int MESSAGE_OVERHEAD_BYTES = 64;

  private final Queue<Fetched> fetches = new ArrayDeque<>();
  private final Timeline timeline = new Timeline();
  private int head;
  private int count;
  private long bytes;
  private long turn;

  void add(Fetched fetched) {
    fetches.add(fetched);
    count += fetched.count();
    bytes += bytesPerMessage(fetched) * fetched.count();
    timeline.add(fetched.offsets(), fetched.times(), fetched.sentMillis());
    turn = timeline.turnOf(headOffset());
  }

  private static long bytesPerMessage(Fetched fetched) {
    return fetched.bytes() / fetched.count() + MESSAGE_OVERHEAD_BYTES;
  }

  int count() {
    return count;
  }

  long bytes() {
    return bytes;
  }

  /** The offset of the oldest message, if there is one. */
  long headOffset() {
    return fetches.element().offsets()[head];
  }

  /** The oldest message's place in the merge. */
  long turn() {
    return turn;
  }

  /**
   * Hands over the oldest message, and some of those after it whose turn and offset are below the
   * limits, while more than {@code keptBytes} are left.
   */
  void give(Intake intake, long turnLimit, long offsetLimit, long keptBytes) {
    Fetched fetched = fetches.element();
    long[] offsets = fetched.offsets();
    long each = bytesPerMessage(fetched);
    int from = head;
    do {
      timeline.pass(offsets[head++]);
      bytes -= each;
    } while (head < offsets.length
        && bytes >= keptBytes
        && offsets[head] < offsetLimit
        && timeline.turnOf(offsets[head]) < turnLimit);
    intake.rows().addRows(fetched.rows(), fetched.rowStart(from), fetched.rowStart(head));
    Queue<Fetched.Rejection> rejections = fetched.rejections();
    while (!rejections.isEmpty() && rejections.element().message() < head) {
      Fetched.Rejection rejection = rejections.remove();
      intake.reject(rejection.text(), rejection.cause());
    }
    count -= head - from;
    if (head == offsets.length) {
      fetches.remove();
      head = 0;
    }
    turn = count == 0 ? Timeline.AT_ONCE : timeline.turnOf(headOffset());
  }
}
