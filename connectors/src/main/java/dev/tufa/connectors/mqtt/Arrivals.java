package dev.tufa.connectors.mqtt;

import dev.tufa.connectors.mqtt.Protocol.Arrival;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Passes messages from a network thread to the one that stores them, in batches. */
final class Arrivals {
  private static final int MOST_BYTES = 32 << 20;

  /**
   * Well below the window of MQTT 5. Mosquitto may overrun one that is full, for which the library
   * ends the connection, and all that was not acknowledged would come twice.
   */
  private static final int MOST_MESSAGES = 24_000;

  private static final int BATCH_BYTES = 2 << 20;
  private static final int MESSAGE_OVERHEAD_BYTES = 200;

  /** A larger batch shows a busy feed, and a broker that lets many await acknowledgement. */
  private static final int BUSY_MESSAGES = 40;

  private static final int MOST_GATHER_MILLIS = 10;

  private final Queue<Arrival> waiting = new ArrayDeque<>();
  private long bytes;
  private boolean busy;
  private boolean closed;

  private static long weight(Arrival arrival) {
    return (long) arrival.payload().length + MESSAGE_OVERHEAD_BYTES;
  }

  /** While this waits for room, nothing more is read from the broker. */
  synchronized void add(Arrival arrival) throws InterruptedException {
    while ((bytes >= MOST_BYTES || waiting.size() >= MOST_MESSAGES) && !closed) {
      wait();
    }
    if (!closed) {
      if (waiting.isEmpty()) {
        notifyAll();
      }
      waiting.add(arrival);
      bytes += weight(arrival);
    }
  }

  /** The oldest messages, or none if none comes within this time. */
  @SuppressWarnings("WaitNotInLoop") // Waking early only makes for a smaller batch.
  synchronized List<Arrival> take(long waitMillis) throws InterruptedException {
    if (waiting.isEmpty()) {
      wait(waitMillis);
    }
    // While messages keep coming, a moment's wait saves many small commits.
    int seen = 0;
    for (int i = 0;
        busy && i < MOST_GATHER_MILLIS && waiting.size() > seen && bytes < BATCH_BYTES;
        i++) {
      seen = waiting.size();
      wait(1);
    }
    List<Arrival> batch = new ArrayList<>();
    for (long left = bytes - BATCH_BYTES; bytes > left && !waiting.isEmpty(); ) {
      Arrival next = waiting.remove();
      batch.add(next);
      bytes -= weight(next);
    }
    busy = batch.size() > BUSY_MESSAGES;
    notifyAll();
    return batch;
  }

  synchronized boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** What comes from now on is dropped, and so stays with the broker. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }
}
