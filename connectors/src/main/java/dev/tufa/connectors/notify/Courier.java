package dev.tufa.connectors.notify;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.worker.Refusal;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends notices in order, and tells a bad notice from a target that takes none. Both get the same
 * answer, so a refused notice is given up only if the target takes a later one and then refuses it
 * again. Until then it is kept, with all behind it. Not thread-safe.
 */
final class Courier {
  /** How many later notices one attempt tries, so that a broken target is not flooded. */
  private static final int MOST_PROBES = 50;

  private final Channel channel;

  /** The ids of those that were tried and refused since the target last took one. */
  private final Set<String> probed = new HashSet<>();

  /** {@code row} has stored values. One that is not in the log has no offset. */
  record Item(Notice notice, String id, @Nullable Object[] row, boolean isInLog) {}

  interface Outcomes {
    /** The item is given up. It is also {@link #finished}. */
    void rejected(Item item, String cause);

    /** The next items need not be sent again. */
    void finished(List<Item> message);
  }

  Courier(Channel channel) {
    this.channel = channel;
  }

  void carry(List<Item> items, Outcomes outcomes) throws IOException, InterruptedException {
    List<Notice> notices = items.stream().map(Item::notice).toList();
    int most = items.size();
    for (int next = 0; next < items.size(); ) {
      int count = Math.min(most, channel.fit(notices.subList(next, items.size())));
      List<Item> message = items.subList(next, next + count);
      Refusal refusal = send(message, outcomes);
      if (refusal == null) {
        outcomes.finished(message);
        next += count;
        most = items.size();
      } else if (count > 1) {
        most = count / 2;
      } else {
        next += passRefused(items.subList(next, items.size()), refusal, outcomes);
        most = items.size();
      }
    }
  }

  /** Deals with the first item, which was refused, and says how many are then finished. */
  private int passRefused(List<Item> items, Refusal refusal, Outcomes outcomes)
      throws IOException, InterruptedException {
    int taken = firstTaken(items, outcomes);
    if (taken < 0) {
      throw refusal;
    }
    for (int i = 0; i < taken; i++) {
      Refusal again = send(items.subList(i, i + 1), outcomes);
      if (again != null) {
        outcomes.rejected(items.get(i), String.valueOf(again.getMessage()));
      }
      outcomes.finished(items.subList(i, i + 1));
      if (again == null) {
        // The target was mended meanwhile. The later one goes again, to come in its turn.
        return i + 1;
      }
    }
    outcomes.finished(items.subList(taken, taken + 1));
    return taken + 1;
  }

  /** Tries those behind the first that are new, and the last one always. -1 if none is taken. */
  private int firstTaken(List<Item> items, Outcomes outcomes)
      throws IOException, InterruptedException {
    int left = MOST_PROBES;
    for (int i = 1; i < items.size(); i++) {
      if (i == items.size() - 1 || (left > 0 && !probed.contains(items.get(i).id))) {
        if (send(items.subList(i, i + 1), outcomes) == null) {
          return i;
        }
        probed.add(items.get(i).id);
        left--;
      }
    }
    return -1;
  }

  /** Null if the message was taken. A failure that its content did not cause is thrown. */
  private @Nullable Refusal send(List<Item> message, Outcomes outcomes)
      throws IOException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Item first = message.get(0);
    // A group that has grown since the last attempt is another message.
    String id =
        message.size() == 1
            ? first.id
            : Notice.digest(String.join(" ", message.stream().map(Item::id).toList()));
    try {
      channel.send(message.stream().map(Item::notice).toList(), id);
    } catch (Refusal.OfContent e) {
      return e;
    } catch (Channel.PartlyDelivered e) {
      outcomes.rejected(first, String.valueOf(e.getMessage()));
    }
    probed.clear();
    return null;
  }
}
