package dev.tufa.connectors.kafka;

import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The options that Kafka sources and sinks share.
 *
 * @param settings for Kafka's clients: each option that starts with "kafka."
 * @param libraries where the classes are that the settings name
 */
record KafkaOptions(
    String brokers, String topic, Map<String, String> settings, ClassLoader libraries) {
  /** How long the brokers may take to answer before they count as down. */
  static final Duration TIMEOUT = Duration.ofSeconds(10);

  static KafkaOptions of(Settings options, ClassLoader libraries) {
    String brokers = options.required("bootstrap_servers");
    if (!brokers.matches(" *[^,@ ]+:\\d{1,5} *(, *[^,@ ]+:\\d{1,5} *)*")) {
      throw options.invalid("bootstrap_servers", "a list such as 'kafka1:9092,kafka2:9092'");
    }
    String topic = options.required("topic");
    if (!topic.matches("[\\w.-]{1,249}")) {
      throw options.invalid("topic", "made of letters, digits, '.', '_' and '-'");
    }
    return new KafkaOptions(brokers, topic, options.withPrefix("kafka."), libraries);
  }

  /** Makes a client. Kafka looks for its plug-ins through the thread's context loader. */
  <T> T open(Supplier<T> client) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(libraries);
    try {
      return client.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** The user's settings over our defaults, in a map that the caller may add to. */
  Map<String, Object> client() {
    Map<String, Object> all = new HashMap<>();
    all.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
    all.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    all.putAll(settings);
    all.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, brokers);
    return all;
  }

  Map<String, Object> consumer() {
    Map<String, Object> all = client();
    all.putIfAbsent(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Batch.PREFERRED_ROWS);
    all.putIfAbsent(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    all.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    all.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    all.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    return all;
  }

  String address() {
    return brokers + " " + topic;
  }
}
