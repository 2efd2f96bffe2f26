package dev.tufa.storage.log;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.operator.Outage;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message for a job, recorded in its source log so that a replay meets it at the same point.
 *
 * <pre>
 * signal = logs:4 logId:8* command mark:4 [since:8 end:8 lostMillis:8 isRestart:1]
 * </pre>
 *
 * The mark is 0 without an outage, and minus its depth before one. A positive mark is the depth of
 * a restart whose length is not known.
 *
 * @param route the ids of derived logs, each the source of the next; the job of each passes the
 *     tick on to its output, and other jobs do not
 * @param command what the last job on the route is to do; null for a mere tick
 * @param outage news that has no route and is for every job
 */
public record Signal(List<Long> route, @Nullable String command, @Nullable Outage outage) {
  static Signal of(Outage outage) {
    return new Signal(List.of(), null, outage);
  }

  public boolean isFor(StreamLog output) {
    return outage != null || route.get(0) == output.id();
  }

  /** What is left for the next job, or null at the route's end. */
  public @Nullable Signal onward() {
    if (outage != null) {
      return of(outage.deeper());
    }
    return route.size() == 1 ? null : new Signal(route.subList(1, route.size()), command, null);
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(route.size());
    for (long logId : route) {
      out.writeLong(logId);
    }
    ValueCodec.write(out, DataType.VARCHAR, command);
    out.writeInt(outage == null ? 0 : -outage.depth());
    if (outage != null) {
      out.writeLong(outage.since());
      out.writeLong(outage.end());
      out.writeLong(outage.lostMillis());
      out.writeBoolean(outage.isRestart());
    }
  }

  /** {@code clock} is that of the signal's entry. */
  static Signal read(DataInput in, long clock) throws IOException {
    List<Long> route = new ArrayList<>();
    for (int i = in.readInt(); i > 0; i--) {
      route.add(in.readLong());
    }
    String command = (String) ValueCodec.read(in, DataType.VARCHAR);
    int mark = in.readInt();
    if (mark == 0) {
      return new Signal(route, command, null);
    }
    return of(
        mark > 0
            ? new Outage(clock, clock, 0, true, mark)
            : new Outage(in.readLong(), in.readLong(), in.readLong(), in.readBoolean(), -mark));
  }
}
