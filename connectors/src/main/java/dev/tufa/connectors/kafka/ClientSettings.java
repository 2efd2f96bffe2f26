package dev.tufa.connectors.kafka;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;

/** Refuses the {@code kafka.*} options that Kafka's clients would pass over in silence. */
final class ClientSettings {
  private static final int MOST_TYPING_ERRORS = 3;

  /** A plug-in is given all settings, and may have names of its own. */
  private static final Pattern LOADS_PLUG_IN =
      Pattern.compile(".*\\.(class|classes|reporters|providers)");

  private static final String BY_FORMAT = "the option format says how messages are written";
  private static final String OWN_OFFSETS = "Tufa keeps its own offsets, and joins no group";
  private static final Map<String, String> OURS =
      Map.of(
          "bootstrap.servers", "use the option bootstrap_servers",
          "auto.offset.reset", "use the option start",
          "allow.auto.create.topics", "a sink takes the option create_topic",
          "enable.auto.commit", OWN_OFFSETS,
          "group.id", OWN_OFFSETS,
          "transactional.id", "a sink takes the option id_prefix",
          "key.serializer", BY_FORMAT,
          "value.serializer", BY_FORMAT,
          "key.deserializer", BY_FORMAT,
          "value.deserializer", BY_FORMAT);

  private ClientSettings() {}

  static void checkForSource(Set<String> given) {
    check(given, ConsumerConfig.configNames(), "consumer");
  }

  static void checkForSink(Set<String> given) {
    check(given, ProducerConfig.configNames(), "producer");
  }

  private static void check(Set<String> given, Set<String> ofClient, String client) {
    Set<String> known = new HashSet<>(ofClient);
    known.addAll(AdminClientConfig.configNames());
    boolean plugIns =
        given.stream()
            .anyMatch(name -> known.contains(name) && LOADS_PLUG_IN.matcher(name).matches());
    for (String name : given) {
      if (OURS.containsKey(name)) {
        throw refusal(
            "The option kafka.%s would have no effect: %s.".formatted(name, OURS.get(name)));
      }
      if (!known.contains(name)) {
        String guess = didYouMean(name, known);
        if (!plugIns || !guess.isEmpty()) {
          throw refusal("Kafka's %s has no setting '%s'.%s".formatted(client, name, guess));
        }
      }
    }
  }

  /** A sentence that suggests the nearest of the names, or nothing if none is near. */
  static String didYouMean(String wrong, Collection<String> names) {
    LevenshteinDistance distance = new LevenshteinDistance(MOST_TYPING_ERRORS);
    return names.stream()
        .filter(name -> distance.apply(wrong, name) >= 0)
        .min(
            Comparator.comparing((String name) -> distance.apply(wrong, name))
                .thenComparing(name -> name))
        .map(name -> " Did you mean '" + name + "'?")
        .orElse("");
  }

  private static TufaException refusal(String message) {
    return new TufaException(ErrorCode.INVALID_PARAMETER, message);
  }
}
