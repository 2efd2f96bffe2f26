package dev.tufa.cluster.script;

import com.google.errorprone.annotations.FormatMethod;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.connectors.catalog.Declared;
import dev.tufa.connectors.kafka.KafkaSink;
import dev.tufa.connectors.kafka.KafkaSource;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;

/** Refuses what cannot run on a cluster, or would give another answer there. */
final class Refusals {
  private Refusals() {}

  /** Before a statement runs. */
  static void checkStatement(String sql, CatalogScope scope) {
    SqlReader reader = new SqlReader(sql);
    if (reader.accept("ALTER")) {
      throw refusal(
          "ALTER cannot run on Flink. Put the options in CREATE, and shelve alerts where they are received.");
    } else if (reader.accept("INSERT", "INTO") || reader.accept("COPY")) {
      String target = reader.isAt("(") ? null : reader.objectName();
      if (target == null || reader.isAt("TO")) {
        throw refusal("A Flink job stores no rows to COPY out. Use CREATE SINK.");
      }
      if (scope.find(target).filter(found -> found.object() instanceof StoredStream).isPresent()) {
        throw rowsFor(target);
      }
    } else if (Stream.of("CREATE", "DROP", "UPSERT", "UPDATE", "DELETE", "TRUNCATE")
        .noneMatch(reader::isAt)) {
      throw refusal(
          "A Flink job has nowhere to print a result. Use CREATE SINK, and query its topic from a Tufa server.");
    } else if (Definitions.readsOffsets(sql)) {
      throw refusal(
          "On Flink a stream's rows have no common _offset. Use it only in ORDER BY, or send a number in a column of your own.");
    }
  }

  static TufaException rowsFor(String stream) {
    return refusal(
        "On Flink the stream %s takes rows only from Kafka. Send these to its topic.", stream);
  }

  /** Once the whole script has run. */
  static void checkObjects(CatalogScope scope) {
    if (scope.listings().stream().noneMatch(each -> each.object() instanceof Declared.Output)) {
      throw refusal("The script has no sink, and a Flink job stores nothing. Add CREATE SINK.");
    }
    for (Listing listing : scope.listings()) {
      CatalogObject object = listing.object();
      if (object instanceof Declared.Input input && !(input.source() instanceof KafkaSource)) {
        throw refusal(
            "The %s cannot be read again after a worker fails. Let a Tufa server pass its rows to Kafka, and read that topic here.",
            listing.describe());
      } else if (object instanceof StoredStream stream
          && !stream.relation().log().uniqueKey().isEmpty()) {
        throw refusal(
            "A Flink job stores no rows of the %s, so it cannot tell which repeat. Remove deduplicate_by, and let a Tufa server that has it pass the rows to Kafka.",
            listing.describe());
      } else if (object instanceof Derived rule) {
        checkRule(listing, rule, scope);
      } else if (object instanceof Declared.Output output
          && output.sinks().apply("") instanceof KafkaSink sink) {
        sink.check(); // Other sinks' checks look at this machine, where they will not run.
      }
    }
  }

  private static void checkRule(Listing listing, Derived rule, CatalogScope scope) {
    if (rule.factory().create(new HashMap<>()) == null) {
      throw refusal(
          "The windows of the %s start from its first row, and on Flink no row is first. Add WITH (origin = TIMESTAMP '2024-01-01 00:00:00'), or choose a STEP that divides a minute or an hour.",
          listing.describe());
    }
    RuleProgram.requireSaveable(rule.query().program());
    List<String> followed =
        rule.query().program().streams().stream().map(StreamRelation::name).toList();
    if (listing.dependencies().stream()
        .map(scope::relation)
        .anyMatch(read -> read instanceof StreamRelation && !followed.contains(read.name()))) {
      throw refusal(
          "The %s reads FEEDBACK, whose rows have no fixed order among the readings on Flink. Give WITH (compliance = ...) instead.",
          listing.describe());
    }
    if (!isRead(listing, scope)) {
      throw refusal(
          "No sink reads the %s, and a Flink job stores nothing. Add CREATE SINK ... FROM %s, or remove it.",
          listing.describe(), listing.name());
    }
  }

  private static boolean isRead(Listing listing, CatalogScope scope) {
    return listing.object() instanceof Declared.Output
        || scope.dependants(listing.name()).stream().anyMatch(reader -> isRead(reader, scope));
  }

  @FormatMethod
  static TufaException refusal(String message, Object... values) {
    return new TufaException(ErrorCode.UNSUPPORTED, String.format(message, values));
  }
}
