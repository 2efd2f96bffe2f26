package dev.tufa.connectors.kafka;

import com.google.common.base.Throwables;
import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.RowBytes;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.formats.text.Format;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Writes one message a row, in transactions. Each also commits our offset, as a consumer group's,
 * so after a crash Kafka itself says what it holds.
 */
public final class KafkaSink implements Sink {
  private static final int BATCH_BYTES = 128 << 10;
  private static final int DEFAULT_MAX_REQUEST_BYTES = 1 << 20;
  private static final int RECORD_OVERHEAD_BYTES = 128;

  private final KafkaOptions kafka;
  private final String name;
  private final Schema schema;
  private final RowKeys keys;
  private final RowWriter.Factory format;
  private final TopicPartition ledger;
  private final SizeLimit clientLimit;
  private final boolean createsTopic;

  public KafkaSink(SinkSetup setup) {
    Settings options = setup.options();
    kafka = KafkaOptions.of(options, setup.libraries());
    name = options.text("id_prefix", "tufa-") + setup.id();
    schema = setup.schema();
    keys = new RowKeys(schema, setup.columns("key", setup.keyColumns()));
    format = RowWriter.factory(Format.of(options, Format.JSON), options);
    ledger = new TopicPartition(kafka.topic(), 0);
    createsTopic = options.flag("create_topic", false);
    clientLimit =
        SizeLimit.of(
            options.number(
                "kafka.max.request.size", DEFAULT_MAX_REQUEST_BYTES, 1024, Integer.MAX_VALUE),
            "the option 'kafka.max.request.size'");
  }

  /** The most bytes of key and value in a message, and why one with more is not sent. */
  private record SizeLimit(long bytes, String cause) {
    static SizeLimit of(long bytes, String origin) {
      return new SizeLimit(
          bytes - RECORD_OVERHEAD_BYTES,
          "The message is larger than %s allows, which is %d bytes.".formatted(origin, bytes));
    }
  }

  @Override
  public void check() {
    ClientSettings.checkForSink(kafka.settings().keySet());
  }

  @Override
  public String address() {
    return kafka.address();
  }

  @Override
  public Delivery connect(Progress progress) throws IOException, InterruptedException {
    RowBytes values = new RowBytes(format, schema);
    SizeLimit limit = sizeLimit();
    KafkaProducer<byte[], byte[]> producer =
        kafka.open(() -> new KafkaProducer<>(producerSettings(limit)));
    try {
      // This also settles the transaction that a crash left open.
      producer.initTransactions();
      return new Transactions(producer, resume(progress), values, limit, progress);
    } catch (TimeoutException e) {
      producer.close(Duration.ZERO);
      throw new TufaException(
          ErrorCode.CONNECTION,
          "Cannot write '%s' at %s: no broker answers, or the brokers cannot run transactions. %s"
              .formatted(kafka.topic(), kafka.brokers(), e.getMessage()),
          e);
    } catch (RuntimeException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
  }

  /** Fails if the topic does not exist and is not to be made, before a producer can make it. */
  private SizeLimit sizeLimit() throws InterruptedException {
    try (TopicAdmin admin = new TopicAdmin(kafka, "write")) {
      try {
        admin.await(admin.describe());
      } catch (TufaException e) {
        if (!createsTopic || !TopicAdmin.saysAbsent(e)) {
          throw e;
        }
        admin.await(admin.create());
      }
      // The topic's limit is on compressed bytes, which only the broker's answer tells.
      if (!kafka
          .settings()
          .getOrDefault(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none")
          .equals("none")) {
        return clientLimit;
      }
      SizeLimit topicLimit =
          SizeLimit.of(
              admin.maxMessageBytes().orElse(Integer.MAX_VALUE), "the topic's max.message.bytes");
      return topicLimit.bytes < clientLimit.bytes ? topicLimit : clientLimit;
    }
  }

  private Map<String, Object> producerSettings(SizeLimit limit) {
    Map<String, Object> settings = kafka.client();
    settings.putIfAbsent(
        ProducerConfig.BATCH_SIZE_CONFIG, (int) Math.max(0, Math.min(BATCH_BYTES, limit.bytes)));
    settings.putIfAbsent(ProducerConfig.MAX_BLOCK_MS_CONFIG, KafkaOptions.TIMEOUT.toMillis());
    settings.putIfAbsent(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 20);
    settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, name);
    settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, ByteArraySerializer.class);
    return settings;
  }

  private ConsumerGroupMetadata resume(Progress progress) {
    Map<String, Object> settings = kafka.consumer();
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, name);
    KafkaConsumer<byte[], byte[]> consumer = kafka.open(() -> new KafkaConsumer<>(settings));
    try {
      OffsetAndMetadata committed =
          consumer.committed(Set.of(ledger), KafkaOptions.TIMEOUT).get(ledger);
      if (committed != null && committed.offset() > progress.offset()) {
        progress.save(committed.offset(), "");
      }
      return consumer.groupMetadata();
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  private final class Transactions implements Delivery {
    private final KafkaProducer<byte[], byte[]> producer;
    private final ConsumerGroupMetadata group;
    private final RowBytes values;
    private final SizeLimit knownLimit;
    private final Progress progress;
    private long largestSent;

    Transactions(
        KafkaProducer<byte[], byte[]> producer,
        ConsumerGroupMetadata group,
        RowBytes values,
        SizeLimit knownLimit,
        Progress progress) {
      this.producer = producer;
      this.group = group;
      this.values = values;
      this.knownLimit = knownLimit;
      this.progress = progress;
    }

    /** A limit that could not be known is found by leaving out the largest messages. */
    @Override
    public void deliver(Batch rows) throws IOException {
      SizeLimit limit = knownLimit;
      while (true) {
        try {
          send(rows, limit);
          return;
        } catch (KafkaException e) {
          if (!(Throwables.getRootCause(e) instanceof RecordTooLargeException answer)) {
            throw e;
          }
          producer.abortTransaction();
          limit =
              new SizeLimit(
                  largestSent - 1,
                  "The message is larger than the topic's max.message.bytes allows. "
                      + answer.getMessage());
        }
      }
    }

    // A send that fails makes the commit fail.
    @SuppressWarnings("FutureReturnValueIgnored")
    private void send(Batch rows, SizeLimit limit) throws IOException {
      long next = progress.offsetAfter(rows);
      List<Integer> tooLarge = new ArrayList<>();
      largestSent = 0;
      producer.beginTransaction();
      for (int row = 0; row < rows.size(); row++) {
        byte[] key = keys.of(rows, row);
        byte[] value = values.of(rows, row);
        long size = value.length + (long) key.length;
        if (size > limit.bytes) {
          tooLarge.add(row);
        } else {
          largestSent = Math.max(largestSent, size);
          producer.send(new ProducerRecord<>(kafka.topic(), key, value));
        }
      }
      if (rows.size() > 0 && tooLarge.size() == rows.size()) {
        producer.abortTransaction();
        throw new Refusal(limit.cause);
      }
      producer.sendOffsetsToTransaction(Map.of(ledger, new OffsetAndMetadata(next)), group);
      producer.commitTransaction();
      tooLarge.forEach(row -> progress.reject(rows, row, limit.cause));
      progress.save(next, "");
    }

    @Override
    public void close() {
      producer.close(Duration.ZERO);
    }
  }
}
