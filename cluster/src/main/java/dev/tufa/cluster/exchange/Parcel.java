package dev.tufa.cluster.exchange;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.List;

/**
 * What one task sends another: some rows, or news of its progress.
 *
 * <p>A source stamps each batch that it reads, and whatever follows from a batch keeps its stamp.
 * Every task takes rows by stamp, then origin, then the place of their cause in that batch. So all
 * see one order, as the rules on one machine do in their log.
 *
 * @param route the place of its route among the sender's
 * @param key a key that Flink delivers to the copy it is meant for
 * @param stamp microseconds since 1970. As news, all rows up to this stamp have been sent
 * @param settledMillis as news, all that Kafka held at this time has been sent
 * @param rows an encoded batch with the causes as its last column; empty for news
 */
public record Parcel(
    int route, int key, int sender, long stamp, int origin, long settledMillis, byte[] rows) {
  public static final long STAMPS_PER_MILLI = 1000;

  /** The origin of rows that a timer made, which come after the others of their stamp. */
  public static final int TIMER = Integer.MAX_VALUE;

  static Schema withCauses(Schema rows) {
    return rows.plus(List.of(new Column("_cause", DataType.BIGINT)));
  }

  /** The rows, which have these columns, and then their causes. */
  public Batch decode(Schema columns) {
    return BatchCodec.decode(withCauses(columns), rows);
  }

  boolean isNews() {
    return rows.length == 0;
  }
}
