package dev.tufa.connectors.kafka;

import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.NameParts;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.LongVector;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Turns Kafka's messages into rows, and finds the time of each. Not thread-safe. */
final class RecordDecoder implements MessageDecoder.Rejections {
  /** Schema Registry's serializers write a zero and the schema's id before the value. */
  private static final int REGISTRY_PREFIX_BYTES = 5;

  private final Messages messages;
  private final MessageDecoder decoder;
  private final int keyColumn;
  private final @Nullable NameParts keyParts;
  private Queue<Fetched.Rejection> rejections = new ArrayDeque<>();
  private int message;

  RecordDecoder(Messages messages, int keyColumn, @Nullable NameParts keyParts) {
    this.keyParts = keyParts;
    this.messages = messages;
    this.keyColumn = keyColumn;
    decoder = messages.newDecoder();
  }

  /** {@code rows} is empty before and after. A message's time is that of its first row. */
  Fetched decode(List<ConsumerRecord<byte[], byte[]>> records, BatchBuilder rows) {
    int count = records.size();
    long[] offsets = new long[count];
    int[] rowEnds = new int[count];
    long[] times = new long[count];
    long[] sent = new long[count];
    long bytes = 0;
    long now = System.currentTimeMillis();
    rejections = new ArrayDeque<>();
    message = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      int start = rows.size();
      decode(record, rows);
      offsets[message] = record.offset();
      rowEnds[message] = rows.size();
      sent[message] = record.timestamp();
      times[message] =
          rows.size() == start
              ? Timeline.AT_ONCE
              : Timeline.sortable(timeOf(record, rows, start), now);
      bytes += Math.max(0, record.serializedValueSize()) + Math.max(0, record.serializedKeySize());
      message++;
    }
    return new Fetched(rows.build(), offsets, rowEnds, times, sent, bytes, rejections);
  }

  private long timeOf(ConsumerRecord<byte[], byte[]> record, BatchBuilder rows, int row) {
    int column = messages.timeColumn();
    return column < 0 ? record.timestamp() : ((LongVector) rows.column(column)).values[row];
  }

  private void decode(ConsumerRecord<byte[], byte[]> record, BatchBuilder rows) {
    byte[] value = record.value();
    if (value == null) {
      return;
    }
    if (value.length > REGISTRY_PREFIX_BYTES && value[0] == 0) {
      int schemaId = ByteBuffer.wrap(value).getInt(1);
      value = Arrays.copyOfRange(value, REGISTRY_PREFIX_BYTES, value.length);
      if (value[0] != '{' && value[0] != '[') {
        reject(
            MessageDecoder.excerpt(value, 0, value.length),
            "The message has Schema Registry's prefix, for the schema %d, and is not JSON. Avro and Protobuf cannot be read: use the JSON Schema serializer."
                .formatted(schemaId));
        return;
      }
    }
    if (!takeKey(record.key())) {
      reject(
          MessageDecoder.excerpt(value, 0, value.length),
          "The message's key does not match the option key_pattern.");
      return;
    }
    messages.stamp(decoder, record.timestamp());
    messages.decode(decoder, value, value.length, rows, this);
  }

  private boolean takeKey(byte @Nullable [] bytes) {
    boolean isUsed = bytes != null && (keyColumn >= 0 || keyParts != null);
    String key = isUsed ? new String(bytes, StandardCharsets.UTF_8) : null;
    if (keyColumn >= 0) {
      decoder.setFallback(keyColumn, key);
    }
    return keyParts == null || (key != null && keyParts.fill(decoder, key));
  }

  @Override
  public void reject(String text, String cause) {
    rejections.add(new Fetched.Rejection(message, text, cause));
  }
}
