package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.Reliance;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Role;
import dev.tufa.connectors.kafka.KafkaSource;
import dev.tufa.connectors.mqtt.MqttBroker;
import dev.tufa.connectors.mqtt.MqttSource;
import dev.tufa.connectors.source.Messages;
import dev.tufa.connectors.source.Source;
import dev.tufa.connectors.source.SourceRunner;
import dev.tufa.connectors.source.TcpSource;
import dev.tufa.connectors.source.UdpSource;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.formats.text.MessageDecoder;
import dev.tufa.formats.text.Settings;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code CREATE SOURCE name INTO stream WITH (type = ..., ...)}. */
public final class SourceKind implements ObjectKind {
  private final Map<String, String> environment;
  private final boolean starts;

  public SourceKind() {
    this(System.getenv(), true);
  }

  SourceKind(Map<String, String> environment, boolean starts) {
    this.environment = environment;
    this.starts = starts;
  }

  @Override
  public String keyword() {
    return "SOURCE";
  }

  @Override
  public Role role() {
    return Role.ADMIN;
  }

  @Override
  public Reliance reliance() {
    return Reliance.LATEST_COLUMNS;
  }

  @Override
  public Blueprint design(Creation creation) {
    Clause clause = Clause.read(creation, "source", "INTO");
    if (!clause.stream().kind().equals("STREAM")
        || !(clause.stream().object().relation() instanceof StreamRelation stream)
        || stream.plays()) {
      throw clause
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "A source cannot write to the %s. Name one made by CREATE STREAM."
                  .formatted(clause.stream().describe()));
    }
    StreamLog log = stream.log();
    return clause.blueprint(
        environment,
        (options, secrets) -> {
          Source source = source(clause, options, stream);
          options.refuseUnread();
          if (!creation.restoring()) {
            MessageDecoder.refuseIgnored(options);
            source.check();
          }
          MqttSessions.refuseShared(clause, options, environment);
          if (!starts) {
            return entry -> new Declared.Input(clause.stream().name(), source, secrets);
          }
          return entry -> {
            Worker worker = new Worker(clause.toString(), secrets);
            SourceRunner runner =
                new SourceRunner(
                    creation.name(),
                    source,
                    log,
                    stream.layout(),
                    (text, cause) -> clause.store().reject(entry, text, cause));
            if (!creation.restoring()) {
              runner.openEarly(worker);
            }
            return new Running(clause, entry, runner, worker)
                .start(!creation.restoring() || source.mustOpenAtOnce());
          };
        });
  }

  /**
   * A sender of CSV does not know of a change. So its fields keep the places that they had when the
   * source was made, and those of later columns follow, and may be left out.
   */
  private static MessageDecoder.Fields fields(Clause clause, StreamRelation stream) {
    Layout now = stream.layout();
    Layout first = ((StreamRelation) clause.creation().scope().relation(stream.name())).layout();
    Set<Integer> ids = new LinkedHashSet<>();
    for (int version = first.version(); version < now.version(); version++) {
      ids.addAll(stream.log().layouts().get(version).ids());
    }
    ids.addAll(now.ids());
    List<String> names =
        ids.stream()
            .map(now.ids()::indexOf)
            .map(at -> at < 0 ? "_" : now.schema().column(at).name())
            .toList();
    return new MessageDecoder.Fields(names, first.ids().size());
  }

  private static Source source(Clause clause, Settings options, StreamRelation stream) {
    String type = options.choice("type", "tcp", "udp", "kafka", "mqtt");
    Messages messages =
        new Messages(stream.schema(), stream.timeColumn(), fields(clause, stream), options);
    return switch (type) {
      case "tcp" -> new TcpSource(options, messages);
      case "udp" -> new UdpSource(options, messages);
      case "kafka" ->
          new KafkaSource(
              options, messages, clause.creation().catalog().surroundings().libraries());
      default ->
          new MqttSource(
              new MqttBroker(clause.id(), options, clause.files()),
              MqttSessions.beganOnMqtt3(clause),
              options,
              messages);
    };
  }
}
