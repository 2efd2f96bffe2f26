package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.objects.StoredStream;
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
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Map;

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
  public Blueprint design(Creation creation) {
    Clause clause = Clause.read(creation, "source", "INTO");
    if (!(clause.stream().object() instanceof StoredStream stream) || stream.relation().plays()) {
      throw clause
          .position()
          .error(
              ErrorCode.INVALID_QUERY,
              "A source cannot write to the %s. Name one made by CREATE STREAM."
                  .formatted(clause.stream().describe()));
    }
    StreamLog log = stream.relation().log();
    return clause.blueprint(
        environment,
        (options, secrets) -> {
          Source source = source(clause, options, log);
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
                    (text, cause) -> clause.store().reject(entry, text, cause));
            if (!creation.restoring()) {
              runner.openEarly(worker);
            }
            return new Running(clause, entry, runner, worker)
                .start(!creation.restoring() || source.mustOpenAtOnce());
          };
        });
  }

  private static Source source(Clause clause, Settings options, StreamLog log) {
    String type = options.choice("type", "tcp", "udp", "kafka", "mqtt");
    Messages messages = new Messages(log.schema(), log.timeColumn(), options);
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
