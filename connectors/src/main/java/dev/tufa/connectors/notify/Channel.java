package dev.tufa.connectors.notify;

import dev.tufa.adapter.notice.Notice;
import java.io.IOException;
import java.util.List;

/**
 * A way to reach people, or the service that pages them. Making one only checks its options. One
 * thread uses it, except that {@link #test} may come from any.
 */
public interface Channel {
  /** What the receiver makes of what it gets. */
  enum Receiver {
    /** A program that takes rows. */
    ROWS,
    /** A service that should know every incident that is open. */
    INCIDENTS,
    /** People, who should also be spared a message for each incident of a storm. */
    PEOPLE,
    /** A service that forgets an incident unless it is {@linkplain #refresh refreshed}. */
    FORGETFUL
  }

  /** A message has reached some of its addressees, and will never reach the others. */
  final class PartlyDelivered extends IOException {
    private static final long serialVersionUID = 1L;

    public PartlyDelivered(String answer) {
      super(answer);
    }
  }

  /** Fit to be shown. */
  String address();

  /** Differs between two channels if what one has sent is not known to the other's receiver. */
  String identity();

  Receiver receiver();

  /** How many of these, from the first on, go into one message. */
  default int fit(List<Notice> notices) {
    return 1;
  }

  /** Sends one message, and returns the answer. A repeat has the same {@code id}. */
  String send(List<Notice> notices, String id) throws IOException, InterruptedException;

  default String test(Notice sample, String id) throws IOException, InterruptedException {
    return send(List.of(sample), id);
  }

  /** Says again what is open, to a forgetful receiver. It precedes all else on a connection. */
  default void refresh(List<Notice> open) throws IOException, InterruptedException {}

  /** Ends what is open at a forgetful receiver, which will hear no more. */
  default void withdraw(List<Notice> open) throws IOException, InterruptedException {}

  /** Closes the connections that are not in use. */
  default void disconnect() {}
}
