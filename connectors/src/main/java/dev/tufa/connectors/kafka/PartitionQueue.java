package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Intake;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayDeque;
import java.util.Arrays;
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

  void add(Fetched fetched) {
    fetches.add(fetched);
    count += fetched.count();
    bytes += bytesPerMessage(fetched) * fetched.count();
    timeline.add(fetched.times(), fetched.sentMillis());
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

  /** The place in the merge of the message that has so many before it. */
  long turn(int before) {
    return timeline.turn(before);
  }

  /**
   * How many messages lie before an offset, up to the one that leaves less than {@code keptBytes}.
   */
  int countBefore(long offset, long keptBytes) {
    long spare = bytes - keptBytes;
    int found = 0;
    int from = head;
    for (Fetched fetched : fetches) {
      int at = Arrays.binarySearch(fetched.offsets(), from, fetched.count(), offset);
      long each = bytesPerMessage(fetched);
      int taken = (int) Math.min((at < 0 ? -at - 1 : at) - from, spare < 0 ? 0 : spare / each + 1);
      found += taken;
      spare -= taken * each;
      if (from + taken < fetched.count()) {
        break;
      }
      from = 0;
    }
    return found;
  }

  /** Hands over the oldest messages, and notes where the rows of each end in the intake. */
  void give(int messages, Intake intake, IntList rowEnds) {
    timeline.pass(messages);
    count -= messages;
    for (int left = messages; left > 0; ) {
      Fetched fetched = fetches.element();
      int to = Math.min(fetched.count(), head + left);
      int shift = intake.rows().size() - fetched.rowStart(head);
      for (int message = head; message < to; message++) {
        rowEnds.add(fetched.rowEnds()[message] + shift);
      }
      intake.rows().addRows(fetched.rows(), fetched.rowStart(head), fetched.rowStart(to));
      Queue<Fetched.Rejection> rejections = fetched.rejections();
      while (!rejections.isEmpty() && rejections.element().message() < to) {
        Fetched.Rejection rejection = rejections.remove();
        intake.reject(rejection.text(), rejection.cause());
      }
      left -= to - head;
      bytes -= (to - head) * bytesPerMessage(fetched);
      head = to;
      if (head == fetched.count()) {
        fetches.remove();
        head = 0;
      }
    }
  }
}
