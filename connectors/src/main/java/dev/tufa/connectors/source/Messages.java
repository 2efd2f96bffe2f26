package dev.tufa.connectors.source;

import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import java.time.Instant;
import java.util.function.Supplier;

/** How a source's messages are read: the options that every type of source shares. */
public final class Messages {
  private static final int DEFAULT_MAX_BYTES = 1 << 20;
  private static final int LARGEST_MAX_BYTES = 16 << 20;

  private final Schema schema;
  private final Supplier<MessageDecoder> decoders;
  private final int maxBytes;
  private final int timeColumn;
  private final int stampedColumn;

  public Messages(Schema stream, int timeColumn, MessageDecoder.Fields fields, Settings options) {
    schema = stream;
    this.timeColumn = timeColumn;
    decoders = MessageDecoder.factory(stream, timeColumn, fields, options);
    maxBytes = (int) options.number("max_bytes", DEFAULT_MAX_BYTES, 16, LARGEST_MAX_BYTES);
    stampedColumn =
        options.flag("stamp_arrival", MessageDecoder.expectsStamps(options)) ? timeColumn : -1;
  }

  public MessageDecoder newDecoder() {
    return decoders.get();
  }

  /** The stream's time column, or -1. */
  public int timeColumn() {
    return timeColumn;
  }

  /** The size of the longest line or message. */
  public int maxBytes() {
    return maxBytes;
  }

  /** The column that an option names, or -1 without the option. */
  public int column(Settings options, String option) {
    String name = options.find(option);
    if (name != null && schema.indexOf(name) < 0) {
      throw options.invalid(option, "one of the columns " + String.join(", ", schema.names()));
    }
    return name == null ? -1 : schema.indexOf(name);
  }

  public NameParts nameParts(String pattern) {
    return new NameParts(pattern, schema);
  }

  /** Gives the time of their arrival to the next rows that bring none, if the user asked for it. */
  public void stamp(MessageDecoder decoder, long arrivalMillis) {
    if (stampedColumn >= 0) {
      decoder.setFallback(stampedColumn, Instant.ofEpochMilli(arrivalMillis).toString());
    }
  }

  /** Decodes a message that stands on its own: a datagram, or one from a broker. */
  public void decode(
      MessageDecoder decoder,
      byte[] bytes,
      int length,
      BatchBuilder rows,
      MessageDecoder.Rejections rejections) {
    if (length > maxBytes) {
      rejections.reject(MessageDecoder.excerpt(bytes, 0, length), tooLong());
    } else {
      decoder.reset();
      decoder.decode(bytes, 0, length, rows, rejections);
    }
  }

  String tooLong() {
    return "The message is longer than %d bytes. The option max_bytes raises the limit."
        .formatted(maxBytes);
  }
}
